"""Fits the best matches of all collections into a number of bytes, as a model is shown them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.passage import Passage
from ...text.plain import size
from .excerpts import excerpt
from .ranking import Match
from .reading import Stored

# The bytes around a passage, and around each of its lines; for chat, the same with time and nick.
_FRAME, _LINE = 16, 4
_CHAT_FRAME, _CHAT_LINE = 40, 8
# Much chat has the words of a question only because it asks the same.
_CHAT = 0.7
# A collection that has filled all the room counts for this much less, which lets others in.
_CROWDING = 1.0
# How much a short text's cheapness counts: 1 would rank by score per byte.
_THRIFT = 0.7
# A shorter excerpt says too little.
_LEAST_BYTES = 120
# A text as short as an IRC line is shown whole or not at all, unless it is the best.
_WHOLE_BYTES = 600
_CRUMB_BYTES = 40
# Chat lines that are this near share a frame.
_NEAR_LINES, _NEAR_SECONDS = 10, 3600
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
        """The bytes that it takes in a request: with its frame, and without its link."""
        frame = _FRAME if self.name else _CHAT_FRAME
        return frame + sum(_size(each, self.name) for each in self.passages)


def fit(
    matches: Sequence[Sequence[Match]], weights: Mapping[str, float], most_bytes: int
) -> list[Hit]:
    """`matches` has those of each collection. `weights` choose the part of a long passage."""
    used: Counter[str] = Counter()
    shown: dict[Match, Passage] = {}
    groups: list[list[Match]] = []
    seen: dict[object, Match] = {}
    alone = sum(map(len, matches)) == 1
    for match in _best_first(matches, used, most_bytes):
        stored, room = match.stored, most_bytes - used.total()
        passage = stored.passage
        same = (match.shelf.name, stored.name, passage.text, passage.audience)
        if same in seen and match.beside is None:
            # One text under several headings is shown once, under them all.
            first, more = shown[seen[same]], _ALSO + passage.title
            if passage.title not in first.title.split(_ALSO) and size(more) <= room:
                shown[seen[same]] = replace(first, title=first.title + more)
                used[match.shelf.name] += size(more)
            continue
        joined = [group for group in groups if any(_near(match, each) for each in group)]
        frame = (_FRAME if stored.name else _CHAT_FRAME) * (1 - len(joined))
        # No passage takes all the room from others, and the first gets the most.
        width = room if alone else max(most_bytes // (3 if shown else 2), _WHOLE_BYTES)
        length = size(passage.text)
        whole = match.shelf.chat or (shown and length <= _WHOLE_BYTES)
        least = min(length, _WHOLE_BYTES if whole else _LEAST_BYTES)
        if not (cut := _cut(stored, weights, least, width, room - frame)):
            continue
        seen[same], shown[match] = match, cut
        used[match.shelf.name] += frame + _size(cut, stored.name)
        if joined:
            joined[0] += [*(each for group in joined[1:] for each in group), match]
            groups = [group for group in groups if all(group is not old for old in joined[1:])]
        else:
            groups.append([match])
    return [_hit(group, shown) for group in groups]


def _size(passage: Passage, name: str) -> int:
    if not name:
        return _CHAT_LINE + size(passage.speaker + passage.text)
    return size((passage.title or name) + passage.text) + _LINE * len(passage.text.splitlines())


def _cut(
    stored: Stored, weights: Mapping[str, float], least: int, width: int, room: int
) -> Passage | None:
    """With from `least` to `width` bytes of text, and within `room` as it is shown."""
    passage = stored.passage
    width = min(width, room - size(passage.title or stored.name))
    while width >= least:
        own = {term: weight for term, weight in weights.items() if f" {term} " in stored.terms}
        cut = replace(passage, text=excerpt(passage.text, width, own))
        # How many lines it has is known only now.
        if (over := _size(cut, stored.name) - room) <= 0:
            return cut
        width = size(cut.text) - min(over, size(cut.text) // 4 + 1)
    return None


def _best_first(
    matches: Sequence[Sequence[Match]], used: Counter[str], most_bytes: int
) -> Iterator[Match]:
    def merit(queue: list[Match]) -> float:
        shelf = queue[-1].shelf
        crowding = 1 + _CROWDING * used[shelf.name] / most_bytes
        return queue[-1].score * (_CHAT if shelf.chat else 1) / crowding

    queues = list(map(_queue, matches))
    while (queues := list(filter(None, queues))) and most_bytes - used.total() > _CRUMB_BYTES:
        yield max(queues, key=merit).pop()


def _queue(matches: Sequence[Match]) -> list[Match]:
    """The best comes last. Other short texts trade places, by what they promise for their bytes."""

    def length(match: Match) -> int:
        return max(len(match.stored.passage.text), _LEAST_BYTES)

    def short(match: Match) -> bool:
        # A chat line is cheaper than another only for saying less, as a stub is than a section.
        return not match.shelf.chat and length(match) <= _WHOLE_BYTES

    ranked = sorted(matches, key=lambda match: (match.score, match.stored.id))
    rest = ranked[:-1]
    traded = iter(
        sorted(filter(short, rest), key=lambda each: each.score / length(each) ** _THRIFT)
    )
    return [next(traded) if short(match) else match for match in rest] + ranked[-1:]


def _near(one: Match, other: Match) -> bool:
    """Whether they are chat lines that belong together. A hit shows only its first one's time."""
    if not one.shelf.chat or one.shelf is not other.shelf:
        return False
    a, b = one.stored, other.stored
    close = abs(a.id - b.id) <= _NEAR_LINES or one.beside == b.id or other.beside == a.id
    return close and abs(a.passage.at - b.passage.at) <= _NEAR_SECONDS


def _hit(group: list[Match], shown: Mapping[Match, Passage]) -> Hit:
    best = next((match for match in group if match.beside is None), group[0])
    said = sorted(group, key=lambda match: match.stored.id)
    lines, at = tuple(shown[match] for match in said), said.index(best)
    return Hit(best.shelf.name, best.stored.name, lines[at], lines[:at], lines[at + 1 :])
