"""Fits the best matches of all collections into a number of bytes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.passage import Passage
from ...text.plain import size
from .excerpts import excerpt
from .ranking import Match

# Much chat has the words of a question only because it asks the same.
_CHAT = 0.7
# A collection that has filled all the room counts for this much less, which lets others in.
_CROWDING = 1.0
# A shorter excerpt says too little.
_LEAST_BYTES = 120
# A text as short as an IRC line is cut only for want of room.
_WHOLE_BYTES = 600
_CRUMB_BYTES = 20
_ALSO = " | "


@dataclass(frozen=True)
class Hit:
    collection: str
    # Of its document. Chat lines have none.
    name: str
    passage: Passage
    # The chat lines that go with it, each in the order in which they were said.
    before: tuple[Passage, ...] = ()
    after: tuple[Passage, ...] = ()

    @property
    def passages(self) -> tuple[Passage, ...]:
        return (*self.before, self.passage, *self.after)

    @property
    def size(self) -> int:
        """The bytes of all its texts, titles, links and speakers."""
        return sum(size(each.text) + _label_size(each) for each in self.passages)


def fit(
    matches: Sequence[Sequence[Match]], weights: Mapping[str, float], most_bytes: int
) -> list[Hit]:
    """`matches` has those of each collection. `weights` choose the part of a long passage."""
    used: Counter[str] = Counter()
    chosen: dict[int, tuple[Match, Passage]] = {}
    seen: dict[object, int] = {}
    alone = sum(map(len, matches)) == 1
    for match in _best_first(matches, used, most_bytes):
        passage, room = match.stored.passage, most_bytes - used.total()
        same = (match.shelf.name, match.stored.name, passage.text, passage.audience)
        if same in seen and match.beside is None:
            # One text under several headings is shown once, under them all.
            first, shown = chosen[seen[same]]
            more = _ALSO + passage.title
            if passage.title not in shown.title.split(_ALSO) and size(more) <= room:
                chosen[seen[same]] = first, replace(shown, title=shown.title + more)
                used[match.shelf.name] += size(more)
            continue
        # No passage takes all the room from others, and the first gets the most.
        width = room if alone else max(most_bytes // (3 if chosen else 2), _WHOLE_BYTES)
        width = min(width, room - _label_size(passage))
        if width < min(size(passage.text), _WHOLE_BYTES if match.shelf.chat else _LEAST_BYTES):
            continue
        seen[same] = match.stored.id
        passage = replace(passage, text=excerpt(passage.text, width, weights))
        used[match.shelf.name] += size(passage.text) + _label_size(passage)
        chosen[match.stored.id] = match, passage
    return _group(chosen)


def _label_size(passage: Passage) -> int:
    return size(passage.title + passage.link + passage.speaker)


def _best_first(
    matches: Sequence[Sequence[Match]], used: Counter[str], most_bytes: int
) -> Iterator[Match]:
    def merit(queue: list[Match]) -> float:
        shelf = queue[-1].shelf
        crowding = 1 + _CROWDING * used[shelf.name] / most_bytes
        return queue[-1].score * (_CHAT if shelf.chat else 1) / crowding

    queues = [sorted(each, key=lambda match: (match.score, match.stored.id)) for each in matches]
    while (queues := list(filter(None, queues))) and most_bytes - used.total() > _CRUMB_BYTES:
        yield max(queues, key=merit).pop()


def _group(chosen: dict[int, tuple[Match, Passage]]) -> list[Hit]:
    """Chat lines that belong together are one hit, in the place of the best of them."""
    groups: list[list[int]] = []
    for id, (match, _passage) in chosen.items():
        near = {id - 1, id + 1, match.beside} if match.shelf.chat else set()
        joined = [
            group
            for group in groups
            if near and any(each in near or chosen[each][0].beside == id for each in group)
        ]
        if joined:
            joined[0] += [*(each for group in joined[1:] for each in group), id]
            groups = [group for group in groups if group not in joined[1:]]
        else:
            groups.append([id])
    hits = []
    for group in groups:
        best = next((id for id in group if chosen[id][0].beside is None), group[0])
        match, passage = chosen[best]
        before = tuple(chosen[id][1] for id in sorted(group) if id < best)
        after = tuple(chosen[id][1] for id in sorted(group) if id > best)
        hits.append(Hit(match.shelf.name, match.stored.name, passage, before, after))
    return hits
