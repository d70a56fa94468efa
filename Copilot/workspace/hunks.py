"""Compares texts line by line, and takes one change out of a text that has had others. Pure."""

import difflib
import io
import itertools
from collections.abc import Sequence
from typing import NamedTuple

# How many lines may be looked at in all. The search is quadratic where every other line differs.
_MOST_EFFORT = 2_000_000


class Hunk(NamedTuple):
    """The old text's lines from `start` up to `end` become `lines`."""

    start: int
    end: int
    lines: tuple[bytes, ...]


class _Matcher(difflib.SequenceMatcher[bytes]):
    """Once it has tried long enough, it takes the rest for different."""

    effort = 0

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> difflib.Match:
        self.effort += (ahi or 0) - alo
        if self.effort > _MOST_EFFORT:
            return difflib.Match(alo, blo, 0)
        return super().find_longest_match(alo, ahi, blo, bhi)


def lines_of(text: bytes) -> list[bytes]:
    """With their ends. Only a line feed ends one."""
    return io.BytesIO(text).readlines()


def between(old: Sequence[bytes], new: Sequence[bytes]) -> list[Hunk]:
    head = _in_common(old, new)
    tail = _in_common(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    return [
        Hunk(head + start, head + end, tuple(new[first:last]))
        for tag, start, end, first, last in _Matcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def merged(base: bytes, one: bytes, other: bytes) -> bytes | None:
    """With both changes to `base`, or None if they touch or it is no text."""
    if base in (one, other) or one == other:
        return other if base == one else one
    if any(b"\0" in text for text in (base, one, other)):
        return None
    lines = lines_of(base)
    hunks = sorted({*between(lines, lines_of(one)), *between(lines, lines_of(other))})
    if any(first.end >= second.start for first, second in itertools.pairwise(hunks)):
        return None
    for hunk in reversed(hunks):
        lines[hunk.start : hunk.end] = hunk.lines
    return b"".join(lines)


def _in_common(old: Sequence[bytes], new: Sequence[bytes]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))
