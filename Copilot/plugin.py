"""Joins the plugin to Limnoria. A mention's way: intake/listener.py, intake/intake.py, then
agent/conversation.py, agent/task.py and agent/speaker.py, then output/outbox.py.
"""

import atexit
import sys
from functools import partial
from typing import Any

from supybot import callbacks, ircdb, schedule, world
from supybot.i18n import internationalizeDocstring

from .commands import plugins
from .commands.approvers import Approvers
from .commands.changes import Changes
from .commands.consent import Privacy
from .commands.everyone import Everyone
from .commands.jobs import Jobs
from .commands.login import Account
from .commands.notes import Notes
from .commands.ops import Ops
from .commands.owner import Owner
from .commands.problems import of_settings
from .commands.reminders import Reminders
from .commands.reports import Reports
from .core import late
from .core.i18n import _  # noqa: F401  (internationalizeDocstring looks for it here)
from .irc.names import fold, userhost
from .output.mutes import REFUSALS
from .wiring import Wiring

# Settings change without a command when bot.conf is read again.
_REVIEW_SECONDS = 60


@internationalizeDocstring
class Copilot(callbacks.Plugin):
    """Makes GitHub Copilot an agent on IRC. To set it up, say 'copilot login' to the bot in
    private, or set plugins.Copilot.provider, its apiKey and plugins.Copilot.model; then check with
    'copilot doctor'. An op switches it on in a channel with 'copilot enable', and from then on it
    answers when the bot is mentioned."""

    class copilot(
        Everyone, Notes, Reminders, Privacy, Ops, Approvers, Jobs, Changes, Reports, Owner, Account
    ):
        """Nested, so that no command collides with another plugin's."""

    def __init__(self, irc: Any) -> None:
        super().__init__(irc)
        self._wiring = wiring = Wiring(self)
        wiring.review()
        self._review = f"Copilot {id(self)}"
        schedule.addPeriodicEvent(wiring.each_minute, _REVIEW_SECONDS, self._review, now=False)
        callbacks.Commands.pre_command_callbacks.append(self._before_command)
        # Limnoria does not call die() on SIGTERM.
        self._at_exit = partial(wiring.close, connected=False)
        atexit.register(self._at_exit)
        _live.append(self)

    def die(self) -> None:
        if self not in _live:
            return
        _live.remove(self)
        atexit.unregister(self._at_exit)
        callbacks.Commands.pre_command_callbacks.remove(self._before_command)
        schedule.removeEvent(self._review)
        self._wiring.identities.review()
        self._wiring.close(connected=not world.dying)
        super().die()

    def _before_command(
        self, plugin: Any, _words: object, irc: Any, msg: Any, *rest: object, **options: object
    ) -> bool:
        wiring = self._wiring
        if plugin.name() in ("Config", "User"):
            # Before it too, since several commands can run in one turn of the main loop.
            if world.isMainThread():
                wiring.identities.review()
            wiring.main.call(wiring.identities.review)
        if plugin.name() == "Config":
            wiring.main.call(self._after_config, irc, msg)
        if plugin.name() in ("Config", "Owner"):
            wiring.main.call(plugins.review, wiring.runner, wiring.main, irc, msg)
        return False

    def _after_config(self, irc: Any, msg: Any) -> None:
        self._wiring.review()
        if not ircdb.checkCapability(msg.prefix, "owner"):
            return
        irc = irc.getRealIrc()
        for setting, problem in of_settings(irc, self._wiring.identities.approvers).items():
            if f"copilot.{setting}".lower() in msg.args[-1].lower():
                callbacks.ReplyIrcProxy(irc, msg).reply(problem, private=True)

    def inFilter(self, irc: Any, msg: Any) -> Any:
        if msg.command == "PRIVMSG":
            self._wiring.listener.claim(irc, msg)
        elif msg.command == "BATCH":
            self._wiring.listener.claim_batch(irc, msg)
        return msg

    def __call__(self, irc: Any, msg: Any) -> None:
        # The base class looks up ignores for every line, which would be most of the plugin's cost
        # in a busy channel. They are looked up when a line is about to be used.
        if msg.command == "PRIVMSG":
            self._wiring.listener.hear(irc, msg)
        elif msg.command in REFUSALS:
            self._wiring.mutes.refused(irc, msg)
        elif handler := self.dispatchCommand(msg.command, msg.args):
            handler(irc, msg)

    def doBatch(self, irc: Any, msg: Any) -> None:
        self._wiring.listener.hear_batch(irc, msg)

    def do001(self, irc: Any, msg: Any) -> None:
        self._wiring.listener.arrive(irc, msg)

    def do376(self, irc: Any, msg: Any) -> None:
        self._wiring.main.call(self._wiring.review)

    do422 = do376

    def doJoin(self, irc: Any, msg: Any) -> None:
        if msg.nick == irc.nick:
            self._wiring.listener.arrive(irc, msg)
            for channel in msg.args[0].split(","):
                self._wiring.switch.review_channel(irc, channel)
        else:
            self._wiring.tracker.join(irc, msg)
            self._wiring.courier.join(irc, msg)

    def doPart(self, irc: Any, msg: Any) -> None:
        if msg.nick == irc.nick:
            for channel in msg.args[0].split(","):
                self._wiring.switch.switch_off(irc, channel)
        self._wiring.backlogs.leave(irc, msg, msg.args[0].split(","), msg.nick)

    def doKick(self, irc: Any, msg: Any) -> None:
        if fold(irc, irc.nick) in fold(irc, msg.args[1]).split(","):
            self._wiring.switch.switch_off(irc, msg.args[0])
        for nick in msg.args[1].split(","):
            self._wiring.backlogs.leave(irc, msg, msg.args[:1], nick)

    def doNick(self, irc: Any, msg: Any) -> None:
        new = f"{msg.args[0]}!{userhost(msg.prefix)}"
        self._wiring.tracker.move(irc, msg, new)
        self._wiring.courier.rename(irc, msg.prefix, new)
        if msg.args[0] == irc.nick:
            self._wiring.review()

    def doQuit(self, irc: Any, msg: Any) -> None:
        self._wiring.tracker.quit(irc, msg)
        self._wiring.backlogs.leave(irc, msg, msg.tagged("channels") or (), msg.nick)

    def doChghost(self, irc: Any, msg: Any) -> None:
        self._wiring.tracker.move(irc, msg, f"{msg.nick}!{msg.args[0]}@{msg.args[1]}")

    def doAccount(self, irc: Any, msg: Any) -> None:
        self._wiring.tracker.login(irc, msg)

    def doPong(self, irc: Any, msg: Any) -> None:
        self._wiring.outbox.pong(irc.network, msg.args[-1])

    def do401(self, irc: Any, msg: Any) -> None:
        self._wiring.outbox.bounced(irc.network, msg.args[1])

    def doMode(self, irc: Any, msg: Any) -> None:
        self._wiring.quiets.hear(irc, msg)
        self._wiring.mutes.review(irc, msg.args[0])
        self._wiring.switch.review_modes(irc, msg.args[0])
        self._wiring.courier.retry()

    def do324(self, irc: Any, msg: Any) -> None:
        self._wiring.switch.review_modes(irc, msg.args[1])

    def do728(self, irc: Any, msg: Any) -> None:
        self._wiring.quiets.hear(irc, msg)

    do729 = do728

    def do352(self, irc: Any, msg: Any) -> None:
        self._wiring.roster.who_reply(irc, msg.args[5], *msg.args[2:4])

    def do315(self, irc: Any, msg: Any) -> None:
        self._wiring.roster.who_end(irc, msg.args[1])
        # This ends a join, and only then do the channel's modes count.
        self._wiring.switch.review_modes(irc, msg.args[1])
        self._wiring.courier.arrive(irc, msg.args[1])


Class = Copilot

_live: list[Copilot] = []


def reload() -> None:
    """Owner calls this first on a reload. Limnoria would otherwise keep the old modules."""
    late.stop()
    for name in [name for name in sys.modules if name.partition(".")[0] == __package__]:
        del sys.modules[name]
    for plugin in _live:
        plugin._wiring.reloading = True
        # If the new code does not compile, Limnoria drops this instance without calling die().
        plugin._wiring.main.call(_die_if_dropped, plugin)


def _die_if_dropped(plugin: Copilot) -> None:
    if not any(plugin in irc.callbacks for irc in world.ircs):
        plugin.die()
