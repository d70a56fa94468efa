"""Chooses the lines of a channel that belong to an asker's discussion, with no model call. Pure."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from operator import mul
from typing import NamedTuple, TypeVar

from ..core.request import Line
from ..text.quoting import clipped, size
from .clues import TIES, clues
from .talk import Remark, Talk, Word, directory, name_of, words_of
from .weights import BY_CLUE

# Only so many lines are weighed, however many are kept.
WINDOW = 300
# How far back the latest lines are sought, past those that may not be read.
_MOST_TRIED = 500
_BYTES_A_LINE = 125
_LEAST_BYTES = 1500
_MOST_NAMED = 2
# The log-odds below which a line is worth less than simply the next latest.
_LIKELY = -2.0
# A channel is quiet if the lines that fit reach back this far.
_QUIET_SECONDS = 3600
# Around the last line of someone who is named, and spoke long ago.
_BEFORE, _AFTER = 120, 30

_WEIGHTS = dict(zip(TIES, zip(*BY_CLUE.values(), strict=True), strict=False))
_R = TypeVar("_R", bound=Remark)


class Background(NamedTuple):
    lines: tuple[Line, ...] = ()
    # How many more there are, at most: nobody has looked whether they may all be read.
    omitted: int = 0


def choose(
    remarks: Sequence[_R], asker: str, request: str, count: int, read: Callable[[_R], Line | None]
) -> Background:
    """At most `count` lines, in order. Requests show who talks of what, but are not chosen.

    `read` gives None for what the model may not see. That is dear to find out, so it is asked
    only about lines that would be chosen.
    """
    left = {at for at, remark in enumerate(remarks) if not remark.is_request}
    chosen: dict[int, Line] = {}
    room = max(_LEAST_BYTES, count * _BYTES_A_LINE)
    longest = room // 3

    def readable(places: Iterator[int]) -> Iterator[tuple[int, Line]]:
        for at in places:
            if at in left:
                if line := read(remarks[at]):
                    yield at, clipped(line, longest)
                else:
                    left.remove(at)

    latest = readable(islice(reversed(range(len(remarks))), max(_MOST_TRIED, 2 * count)))
    likely = readable(_likely(remarks, name_of(asker), words_of(request), count))
    for at, line in islice(chain(islice(latest, 1 + count // 8), likely, latest), count):
        room -= size(line)
        if room < 0:
            break
        chosen[at] = line
        left.remove(at)

    order = sorted(chosen)
    for earlier, at in pairwise(order):
        if not left.isdisjoint(range(earlier, at)):
            chosen[at] = replace(chosen[at], after_gap=True)
    return Background(tuple(chosen[at] for at in order), len(left))


def _likely(remarks: Sequence[Remark], asker: Word, words: list[Word], count: int) -> Iterator[int]:
    """The places of the lines in the asker's discussion or that of someone named, best first."""
    start = max(0, len(remarks) - WINDOW)
    talk = Talk(remarks[start:])
    named = [name for name in talk.named(words) if name != asker]
    earlier = None if named else _last_line(remarks[:start], talk.unusual(words))
    if not named and earlier is None:
        named = [name for name in talk.guessed(words) if name != asker]
        if not named and _is_quiet(talk.remarks, count):
            return
    named = named[:_MOST_NAMED]
    scores = [_scores(talk, start, asker, words, named, len(talk.remarks))]
    for name in named:
        end = talk.end_of(name)
        if start and end < _BEFORE:
            # The window's edge may cut their discussion in two.
            scores.append(_scores_around(remarks, start + end, name, words))
        else:
            scores.append(_scores(talk, start, name, words, (), end))
    if earlier is not None:
        scores.append(_scores_around(remarks, earlier, name_of(remarks[earlier].nick), words))
    # A line that is in several lists comes again, by which time it has been taken.
    yield from (at for _score, at in sorted(chain(*scores), reverse=True))


def _scores(
    talk: Talk, start: int, person: Word, words: list[Word], named: Sequence[Word], end: int
) -> list[tuple[float, int]]:
    return [
        (score, start + at)
        for at, tie, found in clues(talk, person, words, named, end)
        if (score := sum(map(mul, _WEIGHTS[tie], found))) > _LIKELY
    ]


def _scores_around(
    remarks: Sequence[Remark], at: int, name: Word, words: list[Word]
) -> list[tuple[float, int]]:
    start = max(0, at - _BEFORE)
    talk = Talk(remarks[start : at + _AFTER])
    return _scores(talk, start, name, words, (), talk.end_of(name))


def _last_line(remarks: Sequence[Remark], words: list[Word]) -> int | None:
    """The place of the last line by someone whom one of the words names."""
    places = {remark.nick: at for at, remark in enumerate(remarks)} if words else {}
    names = directory(places)
    wanted = {names[word] for word in words if word in names}
    return max((at for nick, at in places.items() if name_of(nick) in wanted), default=None)


def _is_quiet(remarks: Sequence[Remark], count: int) -> bool:
    times = [remark.at for remark in remarks if not remark.is_request][-count:]
    return bool(times) and times[-1] - times[0] > _QUIET_SECONDS
