"""Tells a command of the bot's from a sentence that happens to start like one."""

import re
from functools import partial
from typing import Any

from supybot import callbacks, conf, ircutils, world

from ..irc.names import shares_channel
from . import syntax
from .english import GRAMMAR, is_ordinary
from .passwords import may_hold_password

# Names of commands and plugins, stock or likely, that also open ordinary sentences.
_EVERYDAY = """
    a action add alert alias all am an and announce answer any apply are ask at author ban base
    binary bold build calculate call can capability capitalize caps change channel channels check
    choose clear close code collect color command commands compare concat config connect continue
    convert could count create cut cycle date debug decode default define delete describe did
    disable disconnect do does draw driver dump edit enable encode eval explain export fetch field
    filter find fit fix flush forget format generate get give go good grab headers hello help hey
    hi how i if ignore in info insert install internet invite is it join keep key kick last later
    learn let limit list load location lock look lower make match math may me mode moderate more
    most my name net network new news next nick no note notes notice now ok old op open part
    password path pick ping plan play please plugin plugins poll praise private profile quit quote
    random rank re react read reconnect redo refresh reload remember remind remove rename reorder
    repeat replace reply restore results reverse review run sample save say search seconds secure
    send server set shell should show shrink shuffle since size so sort source spell start stats
    status stop string success summarize swap synonym take tell test thanks that the this threads
    time timezone title todo topic translate try undo units unix unload unlock until update upper
    url use user username verify version voice vote we web what when where which who why will
    would write yes you
"""
EVERYDAY = frozenset(_EVERYDAY.split())


def resolve(irc: Any, words: list[str]) -> list[str]:
    """The longest command that `words` start with."""
    names = [callbacks.canonicalName(word) for word in words[:6]]
    if not names:
        return []
    found = [cb.getCommand(names) for cb in irc.callbacks if hasattr(cb, "getCommand")]
    return max(found, key=len, default=[])


def is_command(irc: Any, channel: str, text: str) -> bool:
    """In doubt it is not: a wrong prompt is harmless, and a wrong command may not be."""
    words = text.split()
    command = resolve(irc, words)
    if not command or command[0] == "copilot":
        return False
    rest = words[len(command) :]
    # In private, `user set secure ...` and the like must never be taken for prose.
    if not rest or (len(command) > 1 and not channel) or re.match(r"--\w", rest[0]):
        return True
    wanted = _parameters(irc, command)
    if EVERYDAY.issuperset(command):
        # Only arguments that are plainly what the command wants outweigh its everyday meaning.
        is_plainly = partial(_is_plainly, irc, new=command[-1] == "nick")
        return _fits(irc, channel, command, rest) or any(
            syntax.fits(rest, each, is_plainly, text=False) for each in wanted
        )
    is_sentence = text.endswith("?") or any(_bare(word) in GRAMMAR for word in rest)
    return (
        not is_sentence
        or any(syntax.fits(rest, each, partial(_may_be, irc), text=True) for each in wanted)
        or may_hold_password(text)
    )


def _parameters(irc: Any, command: list[str]) -> list[list[syntax.Parameter]]:
    """For each plugin that has the command."""
    return [
        syntax.parameters((plugin.getCommandMethod(command).__doc__ or "").partition("\n\n")[0])
        for plugin in irc.callbacks
        if hasattr(plugin, "getCommand") and plugin.getCommand(command) == command
    ]


def _bare(word: str) -> str:
    return word.lower().strip(",.?!:;")


def _may_be(irc: Any, kind: str, word: str) -> bool:
    if kind.endswith("channel"):
        return bool(irc.isChannel(word))
    return _bare(word) not in GRAMMAR


def _is_plainly(irc: Any, kind: str, word: str, *, new: bool) -> bool:
    """A nick is that of someone whom the bot can see, unless it is to be a `new` one."""
    match kind.lstrip("#").rpartition(" ")[2]:
        case "channel":
            return bool(irc.isChannel(word))
        case "nick":
            common = is_ordinary(word.lower()) or word.lower() in EVERYDAY
            known = ircutils.isNick(word, strictRfc=True) if new else shares_channel(irc, word)
            return bool(known) and not common
        case "network":
            return world.getIrc(word) is not None
        case "hostmask":
            return bool(ircutils.isUserHostmask(word))
        case "id" | "number":
            return word.isdecimal()
    return False


def _fits(irc: Any, channel: str, command: list[str], rest: list[str]) -> bool:
    first = rest[0]
    if irc.isChannel(first) and len(rest) <= 2:
        return True
    if command[-1] == "help":
        return len(resolve(irc, rest)) == len(rest) or (len(rest) == 1 and _is_plugin(irc, first))
    if command[0] == "config":
        dotted = any(re.fullmatch(r"\w+\.\S*\w", word) for word in rest[:3])
        return dotted or len(rest) == 1 or hasattr(conf.supybot, first)
    if command[-1] == "connect":
        return any(re.fullmatch(r"\S+:\+?\d+", word) for word in rest)
    state = irc.state.channels.get(channel) if channel else None
    is_member = bool(state and first in state.users and first.lower() not in EVERYDAY)
    if len(command) > 1:
        return len(rest) == 1 or is_member
    if len(rest) > 1:
        return False
    if command[0] in ("list", "load", "unload", "reload"):
        return command[0] == "load" or _is_plugin(irc, first)
    return is_member or ircutils.isUserHostmask(first)


def _is_plugin(irc: Any, name: str) -> bool:
    return irc.getCallback(name) is not None
