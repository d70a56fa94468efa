"""Cuts sections into passages. None spans two sections, so that its link is exact."""

import math
import re
from collections.abc import Iterator

from .outline import Block, Kind, Outline

SMALL = 400
LARGE = 1000
# To keep code with the text that leads to it, or a last few words with the rest.
LARGEST = 1400

# The best place to cut comes first: a blank line, a line, a sentence, a word.
_CUTS = tuple(map(re.compile, (r"\n\n", r"\n", r"[.!?] (?![a-z])|[。！？]", r" ")))


def split(outline: Outline) -> Iterator[tuple[str, str, str]]:
    for section in outline.sections:
        for text in _pack([part for block in section.blocks for part in _parts(block)]):
            yield " > ".join(section.path), section.anchor, text


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _parts(block: Block) -> list[Block]:
    text, kind = block
    if kind is Kind.CODE:
        return [Block(f"```\n{part}\n```", kind) for part in _cut(text, LARGE)]
    head, _break, rows = text.partition("\n")
    if kind is Kind.TABLE and rows and _size(head) < SMALL:
        return [Block(f"{head}\n{part}", kind) for part in _cut(rows, LARGE - _size(head))]
    return [Block(part) for part in _cut(text, LARGE)]


def _cut(text: str, most: int) -> Iterator[str]:
    start, left = 0, _size(text)
    while left > most:
        # Leaves enough for the last part.
        room = min(most, left - most // 3)
        part = text[start : start + room].encode(errors="replace")[:room].decode(errors="ignore")
        for cut in _CUTS:
            if ends := [match.end() for match in cut.finditer(part, len(part) // 3)]:
                part = part[: ends[-1]]
                break
        start, left = start + len(part), left - _size(part)
        if part.strip():
            yield part.rstrip()
    yield text[start:].rstrip()


def _pack(blocks: list[Block]) -> list[str]:
    units: list[str] = []
    leads = False
    for text, kind in blocks:
        if leads and (kind is Kind.CODE or units[-1].endswith(":")):
            _append(units, text, LARGEST)
        else:
            units.append(text)
        leads = kind is Kind.PROSE
    total = sum(_size(unit) + 2 for unit in units)
    even = max(total / math.ceil(total / LARGE), SMALL)
    passages = units[:1]
    for unit in units[1:]:
        size = _size(passages[-1])
        _append(passages, unit, LARGEST if size < SMALL / 2 else LARGE if size < even else 0)
    if len(passages) > 1 and _size(passages[-1]) < SMALL / 2:
        _append(passages, passages.pop(), LARGEST)
    return passages


def _append(texts: list[str], text: str, most: int) -> None:
    """To the last of them, if that stays within `most` bytes."""
    gap = "\n" if text.startswith("- ") else "\n\n"
    if _size(joined := texts[-1] + gap + text) <= most:
        texts[-1] = joined
    else:
        texts.append(text)
