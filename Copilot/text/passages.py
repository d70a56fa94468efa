"""Sets what a search found before a model, or before a person."""

import re
from collections.abc import Iterable, Sequence

from ..core.answer import Answer
from ..core.knowledge import MOST_BYTES, Reference, Source
from ..core.request import Route
from .nicks import muffled
from .plain import GUTTER, clip, one_line, size
from .quoting import quoted

_FENCE = re.compile(r"^ *```.*\n?", re.MULTILINE)


def shown(found: Iterable[Reference], *, links: bool) -> str:
    return "\n".join(_shown(each, links=links) for each in found)


def fitting(found: Sequence[Reference], *, links: bool) -> list[Reference]:
    """As many as fit the limit once they are shown. The marks take room that no search counts."""
    kept, room = [], MOST_BYTES + 1
    for each in found:
        if (needed := size(_shown(each, links=links)) + 1) <= room:
            kept.append(each)
            room -= needed
    return kept


def summary(found: Reference, route: Route, nicks: frozenset[str]) -> str:
    """What fits any line of a page, with its link whole."""
    width = Answer(route, generated=False).narrowest - size(GUTTER)
    link = f" ({one_line(found.link)})" if found.link else ""
    room = max(width - size(link), width // 2)
    text = one_line(f"{one_line(found.title, width // 3)}: {_FENCE.sub('', found.text)}")
    if found.source in (Source.HISTORY, Source.EXCHANGES):
        text = muffled(text, lambda word: word.lower() in nicks)
    return (text if size(text) <= room else clip(text, room - size("…")) + "…") + link


def _shown(found: Reference, *, links: bool) -> str:
    label = f"src:{found.tag}" if found.tag else found.source
    link = f" ({one_line(found.link)})" if links and found.link else ""
    text = "\n".join(filter(str.strip, found.text.splitlines()))
    return quoted("|", f"[{label}] {one_line(found.title)}{link}\n{text}")
