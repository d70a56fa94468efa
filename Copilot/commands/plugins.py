"""Tells the owner which of other plugins' tools are left out, when they have changed the set."""

import re
from functools import partial
from typing import Any

from supybot import callbacks, ircdb

from ..agent.runner import Runner
from ..irc.mainthread import MainThread
from ..settings.values import node, value

_LOADED = re.compile(r"(?:\b|(?<=\bre))load (?:--\w+ )?(\w+)")


def review(runner: Runner, main: MainThread, irc: Any, msg: Any) -> None:
    """Comes after a command that may have set `tools.plugins`, or loaded a plugin that it names."""
    line, irc = msg.args[-1].lower(), irc.getRealIrc()
    below = (each() for _name, each in node("tools.plugins").getValues(getChildren=True))
    here = (value("tools.plugins", irc.network, channel) for channel in ("", *irc.state.channels))
    lists = [names for names in dict.fromkeys(map(tuple, (*here, *below))) if names]
    if "copilot.tools.plugins" not in line:
        loaded = set(_LOADED.findall(line))
        lists = [names for names in lists if loaded.intersection(map(str.lower, names))]
    if lists and ircdb.checkCapability(msg.prefix, "owner"):
        tell = partial(main.call, callbacks.ReplyIrcProxy(irc, msg).reply, private=True)
        runner.post(lambda agent: agent.plugins.review(lists, tell))
