"""Reads the lines that a bridge passes on for people on another service. Pure."""

import re
from dataclasses import dataclass

from supybot import ircutils

# Bridges put these into names, so that nobody is highlighted by their own line.
_INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff"
_UNSEEN = dict.fromkeys(map(ord, _INVISIBLE))
# What such a line can start with, formatting included. Nearly all others are told by this alone.
OPENERS = frozenset(f"<[* \x02\x03\x04\x0f\x11\x16\x1d\x1e\x1f{_INVISIBLE}")
_GAP = rf"[\s{_INVISIBLE}]"
_LINE = re.compile(
    rf"{_GAP}*+(?:\[(?P<origin>[^\[\]]{{1,40}})\]{_GAP}*+)?"
    r"(?:<(?P<angled>.{1,100}?)>|\[(?P<square>.{1,100}?)\]|\* (?P<actor>\S{1,100}))"
    rf"{_GAP}*?:?\s[{_INVISIBLE}]*+(?P<text>(?s:\s*+.+))"
)
_INNER_ORIGIN = re.compile(r"^\[([^\[\]]+)\] (?=.)| \[([^\[\]]+)\]$")


@dataclass(frozen=True)
class Relayed:
    name: str
    text: str
    # The service that the bridge names, such as "discord".
    origin: str = ""
    action: bool = False


def parse(line: str) -> Relayed | None:
    """Who said what, if the line has a bridge's form. Anyone can type a line of that form."""
    found = _LINE.match(ircutils.stripFormatting(line)) if line[:1] in OPENERS else None
    if found is None:
        return None
    name = (found["angled"] or found["square"] or found["actor"]).translate(_UNSEEN)
    origin = found["origin"] or ""
    if inner := _INNER_ORIGIN.search(name):
        name, origin = name.replace(inner[0], "", 1), inner[1] or inner[2]
    # A bridge between IRC networks shows ranks, which come and go.
    name = " ".join(name.split()).lstrip("~&@%+") or name.strip()
    if not name:
        return None
    return Relayed(name, found["text"], origin.translate(_UNSEEN), bool(found["actor"]))
