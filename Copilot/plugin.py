"""Joins the plugin to Limnoria. A mention's way: intake/listener.py, intake/intake.py, then
agent/conversation.py, agent/task.py and agent/speaker.py, then output/outbox.py.
"""

import atexit
import sys
from functools import partial
from typing import Any

from supybot import callbacks, schedule, world
from supybot.i18n import internationalizeDocstring

from .commands.approvers import Approvers
from .commands.everyone import Everyone
from .commands.ops import Ops
from .commands.owner import Owner
from .commands.reports import Reports
from .core.i18n import _  # noqa: F401  (internationalizeDocstring looks for it here)
from .intake.identity import keys_of
from .irc.names import fold
from .output.mutes import REFUSALS
from .wiring import Parts

# Settings change without a command when bot.conf is read again.
_REVIEW_SECONDS = 60


@internationalizeDocstring
class Copilot(callbacks.Plugin):
    """Makes GitHub Copilot an agent on IRC. To set it up, say 'copilot login' to the bot in
    private, or set plugins.Copilot.provider, its apiKey and plugins.Copilot.model; then check with
    'copilot doctor'. An op switches it on in a channel with 'copilot enable', and from then on it
    answers when the bot is mentioned."""

    class copilot(Everyone, Ops, Approvers, Reports, Owner):
        """Nested, so that no command collides with another plugin's."""

    def __init__(self, irc: Any) -> None:
        super().__init__(irc)
        self._parts = parts = Parts(self)
        parts.review()
        self._review = f"Copilot {id(self)}"
        schedule.addPeriodicEvent(parts.review, _REVIEW_SECONDS, self._review, now=False)
        callbacks.Commands.pre_command_callbacks.append(self._before_command)
        # Limnoria does not call die() on SIGTERM.
        self._at_exit = partial(parts.close, connected=False)
        atexit.register(self._at_exit)
        _live.append(self)

    def die(self) -> None:
        if self not in _live:
            return
        _live.remove(self)
        atexit.unregister(self._at_exit)
        callbacks.Commands.pre_command_callbacks.remove(self._before_command)
        schedule.removeEvent(self._review)
        self._parts.close(connected=not world.dying)
        super().die()

    def _before_command(self, plugin: Any, *call: object, **options: object) -> bool:
        if plugin.name() == "Config":
            self._parts.main.call(self._parts.review)
        return False

    def inFilter(self, irc: Any, msg: Any) -> Any:
        if msg.command == "PRIVMSG":
            self._parts.listener.claim(irc, msg)
        elif msg.command == "BATCH":
            self._parts.listener.claim_batch(irc, msg)
        return msg

    def __call__(self, irc: Any, msg: Any) -> None:
        # The base class looks up ignores for every line, which would be most of the plugin's cost
        # in a busy channel. They are looked up when a line is about to be used.
        if msg.command == "PRIVMSG":
            self._parts.listener.hear(irc, msg)
        elif msg.command in REFUSALS:
            self._parts.mutes.refused(irc, msg)
        elif handler := self.dispatchCommand(msg.command, msg.args):
            handler(irc, msg)

    def doBatch(self, irc: Any, msg: Any) -> None:
        self._parts.listener.hear_batch(irc, msg)

    def do001(self, irc: Any, msg: Any) -> None:
        self._parts.listener.arrive(irc, msg)

    def do376(self, irc: Any, msg: Any) -> None:
        self._parts.main.call(self._parts.review)

    do422 = do376

    def doJoin(self, irc: Any, msg: Any) -> None:
        if msg.nick == irc.nick:
            self._parts.listener.arrive(irc, msg)
            for channel in msg.args[0].split(","):
                self._parts.switch.review_channel(irc, channel)

    def doPart(self, irc: Any, msg: Any) -> None:
        if msg.nick == irc.nick:
            for channel in msg.args[0].split(","):
                self._parts.switch.switch_off(irc, channel)

    def doKick(self, irc: Any, msg: Any) -> None:
        if fold(irc, irc.nick) in fold(irc, msg.args[1]).split(","):
            self._parts.switch.switch_off(irc, msg.args[0])

    def doNick(self, irc: Any, msg: Any) -> None:
        parts, new = self._parts, msg.args[0]
        parts.roster.rename(irc, msg.prefix, new)
        if new == irc.nick:
            parts.review()
        elif parts.store.optouts.covers(keys := keys_of(irc.network, msg.prefix, "")):
            parts.store.optouts.add(keys, fold(irc, new))

    def doQuit(self, irc: Any, msg: Any) -> None:
        self._parts.roster.leave(irc, msg.nick)

    def doChghost(self, irc: Any, msg: Any) -> None:
        self._parts.roster.rehost(irc, msg.nick, *msg.args[:2])

    def doPong(self, irc: Any, msg: Any) -> None:
        self._parts.outbox.pong(irc.network, msg.args[-1])

    def do401(self, irc: Any, msg: Any) -> None:
        self._parts.outbox.bounced(irc.network, msg.args[1])

    def doMode(self, irc: Any, msg: Any) -> None:
        self._parts.quiets.hear(irc, msg)
        self._parts.mutes.review(irc, msg.args[0])
        self._parts.switch.review_modes(irc, msg.args[0])

    def do324(self, irc: Any, msg: Any) -> None:
        self._parts.switch.review_modes(irc, msg.args[1])

    def do728(self, irc: Any, msg: Any) -> None:
        self._parts.quiets.hear(irc, msg)

    do729 = do728

    def do352(self, irc: Any, msg: Any) -> None:
        self._parts.roster.who_reply(irc, msg.args[5], *msg.args[2:4])

    def do315(self, irc: Any, msg: Any) -> None:
        self._parts.roster.who_end(irc, msg.args[1])


Class = Copilot

_live: list[Copilot] = []


def reload() -> None:
    """Owner calls this first on a reload. Limnoria would otherwise keep the old modules."""
    for plugin in _live:
        plugin._parts.runner.stop_importing()
    for name in [name for name in sys.modules if name.partition(".")[0] == __package__]:
        del sys.modules[name]
    for plugin in _live:
        plugin._parts.reloading = True
        # If the new code does not compile, Limnoria drops this instance without calling die().
        plugin._parts.main.call(_die_if_dropped, plugin)


def _die_if_dropped(plugin: Copilot) -> None:
    if not any(plugin in irc.callbacks for irc in world.ircs):
        plugin.die()
