"""Finds the plugins that offer tools, and holds a call to Limnoria's rules for a command."""

from collections.abc import Sequence
from typing import Any

from supybot import callbacks, ircdb, ircmsgs, world

from ..core.errors import Trouble
from ..core.plugins import Asker, Plugin
from ..core.request import Request
from ..irc.hop import on_main
from ..irc.standins import powerless
from .botcommands import BotCommands
from .users import named
from .view import irc_of


class LoadedPlugins:
    """The agent's Plugins. None of their own code runs here, on the main thread."""

    refusal: type[Exception] = callbacks.Error

    def __init__(self, commands: BotCommands) -> None:
        self.main = commands.main
        self._commands = commands

    @on_main
    def loaded(self, names: Sequence[str]) -> list[Plugin | None]:
        # All networks share one list of plugins.
        return [world.ircs[0].getCallback(name) for name in names]

    @on_main
    def admit(self, request: Request, plugin: Plugin, tool: str, words: list[str]) -> Asker:
        irc, person, channel = irc_of(request), request.asker, request.conversation.channel
        if plugin not in irc.callbacks:
            raise Trouble(f"Nothing was run, as {plugin.name()} was just unloaded or reloaded.")
        in_person = person.typed and not person.relayed
        hostmask = person.hostmask if in_person else powerless(person.nick)
        if not in_person and named(hostmask):
            raise Trouble("The bot would take the asker for one of its users.")
        if ircdb.checkIgnored(person.hostmask, channel):
            raise Trouble("The bot ignores the asker.")
        # Words that someone did not type have their limits, but not their rights.
        masks = {hostmask} if person.relayed else {hostmask, person.hostmask}
        if plugin.isDisabled(tool) or any(_lacks(each, channel, plugin, tool) for each in masks):
            raise Trouble("The bot's admins have turned that tool off for the asker.")
        self._commands.check_arguments(irc, request, words)
        return Asker(
            nick=person.nick,
            hostmask=hostmask,
            network=irc.network,
            channel=channel,
            user=person.user if in_person else "",
            typed=in_person,
            op=person.op,
            approver=person.approver,
            owner=person.owner,
        )

    @on_main
    def screen(self, request: Request, text: str) -> None:
        self._commands.check_names(irc_of(request), text)


def _lacks(hostmask: str, channel: str, plugin: Any, tool: str) -> bool:
    """Whether capabilities would keep them from a command of that name."""
    msg = ircmsgs.IrcMsg(prefix=hostmask, command="PRIVMSG", args=(channel or "*", tool))
    msg.channel = channel or None

    def verdicts(name: str) -> list[Any]:
        owner = plugin.canonicalName()
        names = (name, owner, f"{owner}.{name}")
        return [callbacks.checkCommandCapability(msg, plugin, each) for each in names]

    # Limnoria drops a command's underscores, but an admin is as likely to type them. A string
    # is an anticapability, and True only a capability that was not granted in that spelling.
    as_written = (isinstance(each, str) for each in verdicts(tool.lower()))
    return any(verdicts(callbacks.canonicalName(tool))) or any(as_written)
