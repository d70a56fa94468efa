"""Cuts long text, where possible between paragraphs, lines or sentences. Pure."""

import re
from collections.abc import Iterator, Mapping

from ...text.plain import bite, size
from .terms import among

_BREAKS = (r"\n\s*\n", r"\n", r"[.!?]\s+|[。！？]", r"\s+", r"[^a-zA-Z0-9]")
_LAST_BREAKS = [re.compile(rf".*(?:{pattern})", re.DOTALL) for pattern in _BREAKS]
_GAP = "…"
# An excerpt moves in steps of this share of its width.
_STEPS = 4


def parts(text: str, width: int) -> Iterator[str]:
    """Pieces of at most `width` bytes that make up the text."""
    start = 0
    while size(head := text[start : start + width + 1]) > width:
        head = bite(head, width)
        breaks = (pattern.match(head, len(head) // 3) for pattern in _LAST_BREAKS)
        end = next((found.end() for found in breaks if found), len(head))
        yield head[:end]
        start += end
    yield head


def excerpt(text: str, width: int, weights: Mapping[str, float]) -> str:
    """The stretch that has the most of these terms, within `width` bytes."""
    if size(text) <= width:
        return text
    width -= 2 * size(_GAP)
    pieces = list(parts(text, width // _STEPS))
    found = list(among(pieces, weights.keys()))
    sizes = list(map(size, pieces))

    def end_of(start: int) -> int:
        end, room = start, width
        while end < len(pieces) and sizes[end] <= room:
            end, room = end + 1, room - sizes[end]
        return end

    def merit(start: int) -> tuple[float, bool]:
        within = sorted(set().union(*found[start : end_of(start)]))
        # What answers a question mostly follows the words that match it.
        return sum(weights[term] for term in within), any(found[start : start + 2])

    start = max(range(len(pieces)), key=merit)
    end = end_of(start)
    while end == len(pieces) and start and end_of(start - 1) == end:
        start -= 1
    return _GAP * (start > 0) + "".join(pieces[start:end]).strip() + _GAP * (end < len(pieces))
