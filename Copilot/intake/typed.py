"""Tells a command that a person typed from one that something else runs under their message.

Aka, MessageParser and Scheduler run words of their own, at any time, with the message that set them
off. So a line that Limnoria is about to dispatch to this plugin gets a ticket, good for one use.
"""

import re
from dataclasses import dataclass
from typing import Any

from supybot import callbacks, conf, ircmsgs

TICKET = "copilot.ticket"
# Limnoria ignores these characters in a command's name.
_OUR_NAME = re.compile("[-_]*".join("copilot"), re.IGNORECASE)


@dataclass
class _Ticket:
    """One object, since copies of a message share their tags' values."""

    network: str
    words: list[str] | None


def issue(irc: Any, msg: Any) -> None:
    """Before Limnoria dispatches the line."""
    line = msg.tagged("addressed")
    if not _OUR_NAME.search(line or msg.args[1]):
        return
    if line is None:
        # Limnoria caches its answer in the message, which another plugin may still rewrite.
        copy = ircmsgs.IrcMsg(msg=msg)
        copy.channel = msg.channel
        line = callbacks.addressed(irc, copy)
    try:
        words = callbacks.tokenize(line, channel=msg.channel, network=irc.network)
    except SyntaxError:
        return
    if words and all(isinstance(word, str) for word in words) and _is_ours(irc, words):
        msg.tag(TICKET, _Ticket(irc.network, words))


def expire(msg: Any) -> None:
    """After Limnoria has dispatched the line, unless it has left the command to a thread."""
    if (ticket := msg.tagged(TICKET)) and not conf.supybot.debug.threadAllCommands():
        ticket.words = None


def is_typed(irc: Any, msg: Any, words: list[str]) -> bool:
    """Whether `words` are the line that the person has just sent. It is true only once."""
    ticket = msg.tagged(TICKET)
    if not ticket or (ticket.network, ticket.words) != (irc.network, words):
        return False
    ticket.words = None
    return True


def _is_ours(irc: Any, words: list[str]) -> bool:
    """Limnoria runs the longest command that fits, which may be an alias with our words in it."""
    names = [callbacks.canonicalName(word) for word in words]
    if names[0] != "copilot":
        return False
    fits = {
        plugin.name(): len(plugin.getCommand(names))
        for plugin in irc.callbacks
        if hasattr(plugin, "getCommand")
    }
    return fits.pop("Copilot", 0) > max(fits.values(), default=0)
