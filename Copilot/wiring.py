"""Builds the plugin's parts, joins them up, and takes them apart."""

import time
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from supybot import world

from .agent.runner import Runner
from .alerts.notifier import Notifier
from .commands.desk import Desk
from .core.clock import Clock
from .core.log import Log
from .core.request import ConversationId
from .core.status import Board
from .intake.backlog import Backlogs
from .intake.botcommands import BotCommands
from .intake.consent import Consent
from .intake.courier import Courier
from .intake.identity import Identities
from .intake.intake import Intake
from .intake.listener import Listener
from .intake.parties import Parties
from .intake.plugintools import LoadedPlugins
from .intake.recorder import Recorder
from .intake.recovery import expire_jobs, report_jobs, report_unfinished
from .intake.reminding import Reminding
from .intake.switch import Switch
from .intake.tracker import Tracker
from .intake.view import IrcView
from .intake.volunteering import Volunteering
from .irc.mainthread import MainThread
from .irc.quiets import Quiets
from .irc.roster import Roster
from .irc.routes import is_connected
from .output.alerter import Alerter
from .output.announcer import Announcer
from .output.indicator import Indicator
from .output.link import Links
from .output.mutes import Mutes
from .output.outbox import Outbox
from .output.output import IrcOutput
from .output.pager import Pager
from .output.wire import Wire
from .settings import credentials, values
from .store.state import Store
from .workspace.scratch import sweep

if TYPE_CHECKING:
    from .agent.agent import Agent
    from .pages.server import PageServer

# What the extra [semantic] installs.
_SEMANTIC = ("onnxruntime", "tokenizers", "huggingface_hub", "numpy")


class Wiring:
    def __init__(self, plugin: Any) -> None:
        self.log = log = Log(plugin.log)
        self.store = store = Store(values.data_directory(), log)
        credentials.encrypt_stray_sign_in(log)
        sweep(values.data_directory())
        self.board = Board()
        self.main = MainThread(log)
        self.roster = Roster(store.connections)
        self.roster.on_move = store.follow
        self.quiets = Quiets()
        self.identities = Identities(self.roster, store.users)
        self.tracker = Tracker(self.identities, store.optouts)
        consent = Consent(store.optouts, self.identities, self.tracker)
        self.backlogs = Backlogs(consent)

        wire = Wire(self.roster)
        self._links = Links(self.roster, wire)
        self.outbox = Outbox(self._links.get, self.main.wake_in, time.monotonic)
        self.pager = Pager(self.outbox, store.remainders)
        self._notifier = Notifier(plugin.log)
        alerter = Alerter(self.outbox, self._notifier)
        self._output = output = IrcOutput(self.main, self.outbox, self.pager, alerter)
        self._directory = values.data_directory()
        self._private = values.private_paths()
        self.runner = Runner(output, log, self._new_agent)
        # A bot that is starting has loaded all of its plugins by the first turn of its loop.
        self.main.call(self.runner.release)
        self.mutes = Mutes(
            self.outbox, self.pager, self.board, self.quiets, alerter, log, time.monotonic
        )
        self.mutes.on_blocked = lambda address, where: self.runner.dismiss(where.__contains__)
        self.intake = Intake(
            plugin,
            log,
            store,
            self.board,
            self.roster,
            self.identities,
            self.backlogs,
            output,
            self.runner,
            self.mutes,
        )
        recorder = Recorder(
            store.recordings, self.backlogs, Announcer(self.outbox, self.mutes), self.runner
        )
        volunteering = Volunteering(
            self.intake,
            self.main,
            self.pager,
            Announcer(self.outbox, self.mutes),
            lambda *question: self.runner.post(lambda agent: agent.volunteer.consider(*question)),
        )
        self.switch = Switch(
            self.backlogs,
            self.pager,
            self.runner,
            self.main,
            self.outbox,
            Announcer(self.outbox, self.mutes),
            recorder,
            store,
            self.board,
            self.quiets,
            volunteering,
        )
        parties = Parties(self.intake, self.tracker)
        self.courier = Courier(self.intake, parties, self.outbox, self.main)
        self._reminding = Reminding(store.reminders, parties, self.courier, self.outbox)
        self.listener = Listener(
            self.intake,
            self.outbox,
            self.pager,
            wire,
            consent,
            recorder,
            volunteering,
            self.courier,
        )
        plugin.copilot._connect(
            main=self.main,
            intake=self.intake,
            roster=self.roster,
            backlogs=self.backlogs,
            switch=self.switch,
            runner=self.runner,
            board=self.board,
            store=store,
            outbox=self.outbox,
            pager=self.pager,
            desk=Desk(self.intake, self.runner),
            reminding=self._reminding,
            log=log,
        )
        store.eraser.register(self._erase_from_memory)
        self._start_if_needed()
        self.outbox.on_sent = self.listener.sent
        self.main.each_turn(self.courier.look, self.courier.is_due)
        self.main.each_turn(self.outbox.pump, self.outbox.is_busy)
        self.main.each_turn(self.quiets.fetch, self.quiets.any_unasked)
        self.main.each_turn(Indicator(self.board, self.outbox, wire).update, self.board.any_busy)
        self._pages: PageServer | None = None
        self.reloading = False
        self._closed = False

    def _new_agent(self, agent: "type[Agent]", clock: Clock) -> "Agent":
        commands = BotCommands(self.main, self.store.optouts)
        return agent(
            directory=self._directory,
            private=self._private,
            semantic=all(map(find_spec, _SEMANTIC)),
            store=self.store,
            board=self.board,
            output=self._output,
            view=IrcView(self.main, self.intake, self.quiets, self._reminding),
            commands=commands,
            plugins=LoadedPlugins(commands),
            probe_webhook=self._notifier.probe,
            clock=clock,
            log=self.log,
        )

    def _erase_from_memory(self, conversation: ConversationId) -> None:
        self.main.call(self.backlogs.erase, conversation)
        self.main.call(self.pager.erase, conversation)

    def _start_if_needed(self) -> None:
        store = self.store
        if store.threads.doomed() or store.erasures.pending() or store.recordings.days:
            self.main.call(self.runner.start)

    def each_minute(self) -> None:
        self.review()
        # What is stored expires even in a bot that nobody asks anything.
        if not self.runner.has_started:
            self.store.prune()
            self._start_if_needed()

    def review(self) -> None:
        """Takes up the settings that do not wait for a request."""
        self.identities.review()
        self.runner.want_docs(values.all_docs())
        for irc in world.ircs:
            if is_connected(irc):
                report_unfinished(irc, self.store.tasks, self.roster, self.outbox)
                report_jobs(irc, self.store.jobs, self.roster, self.outbox)
                self.pager.restore(irc)
        if expire_jobs(self.store.jobs, self.roster, self.outbox):
            self.runner.post(lambda agent: agent.jobs.copies.sweep())
        # After those, as a channel may have opened since they were stored.
        self.switch.review()
        self.courier.look()
        if values.value("pages"):
            if not self._pages:
                # Imported late: a bot that serves no pages need not load an HTTP server.
                from .pages.server import PageServer

                self._pages = PageServer(self.store.pages.get)
            self._pages.start()
        elif self._pages:
            self._pages.stop()

    def close(self, *, connected: bool) -> None:
        """Lines that cannot be handed to Limnoria now are reported at the next start."""
        if self._closed:
            return
        self._closed = True
        self.runner.close(wholly=not self.reloading)
        self.main.close()
        self.outbox.close(connected=connected)
        self._links.close()
        self.pager.save()
        self._notifier.close()
        if self._pages:
            self._pages.stop()
        self.store.database.close()
