"""Nicks, channels and hostmasks, as a network compares them."""

import string
from fnmatch import fnmatchcase
from typing import Any

# ASCII letters only: to a server, #Éire and #éire are two channels.
_ASCII = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_CASE_MAPPINGS = {
    "rfc1459": _ASCII | str.maketrans("[]\\~", "{}|^"),
    "strict-rfc1459": _ASCII | str.maketrans("[]\\", "{}|"),
}


def case_mapping(irc: Any) -> str:
    return str(irc.state.supported.get("casemapping") or "rfc1459")


def fold(irc: Any, name: str) -> str:
    """One spelling for all that the network treats as the same nick or channel."""
    return name.translate(_CASE_MAPPINGS.get(case_mapping(irc), _ASCII))


def matches(irc: Any, pattern: str, name: str) -> bool:
    # Not ircutils.hostmaskPatternEqual, which can take minutes over a mask with many stars.
    return fnmatchcase(fold(irc, name), fold(irc, pattern).replace("[", "[[]"))


def nick_of(hostmask: str) -> str:
    return hostmask.partition("!")[0]


def userhost(hostmask: str) -> str:
    return hostmask.partition("!")[2].lower()


def shares_channel(irc: Any, nick: str) -> bool:
    return any(nick in channel.users for channel in irc.state.channels.values())
