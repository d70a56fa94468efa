"""Keeps an answer from highlighting a whole channel."""

import re
from collections.abc import Callable

from .styles import EXACT

_HIGHLIGHTS = 4
# The invisible space spoils code and addresses, so there it is the last resort.
_HIGHLIGHTS_IN_CODE = 10
_ZERO_WIDTH_SPACE = "\u200b"
# As invisible, and it outlasts the cleaning of the plugin's own lines.
_NON_JOINER = "\u200c"

# Brackets and the like may be part of a nick, or the punctuation around one.
_WORD = re.compile(r"[\w\[\]\\`^{|}-]+")
_PART = re.compile(r"[A-Za-z0-9_]+")
_ADDRESSEE = re.compile(r"\s*([^\s:,;]+)")


def muffled(text: str, is_nick: Callable[[str], bool]) -> str:
    """For words that are only quoted, and so are to highlight nobody."""
    return _WORD.sub(lambda word: word[0][0] + _NON_JOINER * is_nick(word[0]) + word[0][1:], text)


class Nicks:
    """Remembers whom an answer has highlighted so far."""

    def __init__(self, is_nick: Callable[[str], bool], named: frozenset[str] = frozenset()) -> None:
        self._is_nick = is_nick
        self._named = named

    def is_addressed(self, line: str) -> bool:
        """Whether the line starts with a nick, which a bot of that name takes for a command."""
        first = _ADDRESSEE.match(line)
        return bool(first and self._is_nick(first[1]))

    def muffle(self, text: str, styles: bytes) -> tuple[str, bytes, "Nicks"]:
        """The line with surplus nicks broken up, and what to remember if it is sent."""
        named, breaks = set(self._named), []
        for start, nick in self._find(text):
            if len(named) < (_HIGHLIGHTS_IN_CODE if styles[start] & EXACT else _HIGHLIGHTS):
                named.add(nick.lower())
            elif nick.lower() not in named:
                breaks.append(start + 1)
        for at in reversed(breaks):
            text = text[:at] + _ZERO_WIDTH_SPACE + text[at:]
            styles = styles[:at] + styles[at - 1 :]
        return text, styles, Nicks(self._is_nick, frozenset(named))

    def _find(self, text: str) -> list[tuple[int, str]]:
        found = []
        for word in _WORD.finditer(text):
            if self._is_nick(word[0]):
                found.append((word.start(), word[0]))
            elif not _PART.fullmatch(word[0]):
                parts = _PART.finditer(text, word.start(), word.end())
                found += [(part.start(), part[0]) for part in parts if self._is_nick(part[0])]
        return found
