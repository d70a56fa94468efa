"""Builds the plugin's parts, joins them up, and takes them apart."""

import time
from typing import TYPE_CHECKING, Any

from supybot import world

from .agent.runner import Runner
from .alerts.notifier import Notifier
from .core.log import Log
from .core.status import Board
from .intake.backlog import Backlogs
from .intake.botcommands import Adapter, BotCommands
from .intake.intake import Intake
from .intake.listener import Listener
from .intake.recovery import report_unfinished
from .intake.switch import Switch
from .intake.view import IrcView
from .irc.mainthread import MainThread
from .irc.roster import Roster
from .irc.routes import is_connected
from .output.alerter import Alerter
from .output.indicator import Indicator
from .output.outbox import Outbox
from .output.output import IrcOutput
from .output.pager import Pager
from .output.wire import Wire
from .settings import values
from .store.state import Store

if TYPE_CHECKING:
    from .pages.server import PageServer


class Parts:
    def __init__(self, plugin: Any) -> None:
        self.log = log = Log(plugin.log)
        self.store = store = Store(values.data_directory(), log)
        self.board = Board()
        self.main = MainThread(log)
        self.roster = Roster()
        self.backlogs = Backlogs(store.optouts)
        wire = Wire(self.roster)
        self.outbox = Outbox(self.main, self.roster, wire)
        self.pager = Pager(self.outbox)
        self._notifier = Notifier(plugin.log)
        output = IrcOutput(self.main, self.outbox, self.pager, Alerter(self.outbox, self._notifier))
        self.runner = Runner(output, log, lambda: agent_parts)
        self.intake = Intake(
            plugin, log, store, self.board, self.roster, self.backlogs, output, self.runner
        )
        self.switch = Switch(
            self.backlogs, self.outbox, self.pager, self.runner, self.main, store.announcements
        )
        self.listener = Listener(self.intake, self.outbox, self.pager, wire)
        agent_parts = {
            "directory": values.data_directory(),
            "store": store,
            "board": self.board,
            "view": IrcView(self.main, self.intake),
            "commands": Adapter(self.main, BotCommands(store.optouts)),
            "probe_webhook": self._notifier.probe,
        }
        plugin.copilot._connect(
            main=self.main,
            intake=self.intake,
            backlogs=self.backlogs,
            switch=self.switch,
            runner=self.runner,
            board=self.board,
            store=store,
            outbox=self.outbox,
            pager=self.pager,
            log=log,
        )
        store.eraser.register(lambda each: self.main.call(self.backlogs.erase, each))
        if store.conversations.doomed():
            self.main.call(self.runner.start)
        self.outbox.on_sent = lambda conversation: self.intake.loops.answered(
            conversation, time.monotonic()
        )
        self.main.each_turn(self.outbox.pump, self.outbox.is_busy)
        self.main.each_turn(Indicator(self.board, self.outbox, wire).update, self.board.any_busy)
        self._pages: PageServer | None = None
        self.reloading = False
        self._closed = False

    def review(self) -> None:
        """Takes up the settings that do not wait for a request."""
        self.switch.review()
        self.store.prune()
        for irc in world.ircs:
            if is_connected(irc):
                report_unfinished(irc, self.store.tasks, self.roster, self.outbox)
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
        self._notifier.close()
        if self._pages:
            self._pages.stop()
        self.store.database.close()
