"""Hostmasks for people who have no connection of their own, as a bridge speaks for them. Pure."""

import re
import string
from typing import NamedTuple
from urllib.parse import quote, unquote

from ..core.request import Seat
from .names import nick_of

_LONGEST_NICK = 32
_UNFIT = re.compile(r"""[\s!"#$%&()*+,/:;<=>?@~]+""")
# No server gives such a host. The parts are quoted, so that a mask for the bridge does not fit.
_STAND_IN = re.compile(r"[^!]+!\((.*),(.*)\)@\((.+)\)")


class Behind(NamedTuple):
    name: str
    # The service that the bridge names, such as "discord".
    origin: str
    bridge: str


def nick_for(name: str) -> str:
    """One word that is safe at the start of a line, where another bot may look for a command."""
    nick = _UNFIT.sub("_", "".join(filter(str.isprintable, name))).lstrip(string.punctuation)
    return nick[:_LONGEST_NICK].rstrip("_") or "someone"


def stand_in(nick: str, behind: Behind) -> str:
    return "{}!({},{})@({})".format(nick, *(quote(part, safe="") for part in behind))


def behind_of(hostmask: str) -> Behind | None:
    found = hostmask.endswith(")") and _STAND_IN.fullmatch(hostmask)
    return Behind(*map(unquote, found.groups())) if found else None


def is_relayed(hostmask: str) -> bool:
    """RELAYMSG gives all of a bridge's people its own user@host, under nicks such as a/matrix."""
    return "/" in nick_of(hostmask) or behind_of(hostmask) is not None


def is_relayed_seat(seat: Seat) -> bool:
    return is_relayed(f"{seat.nick}!{seat.userhost}")


def powerless(nick: str) -> str:
    """A hostmask under which Limnoria finds no channel member, and nothing of a bridge's."""
    return f"relayed/{nick}!relayed@relayed.invalid"
