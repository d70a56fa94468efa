"""The lines that wait for one connection, and the order in which they go.

Each person's lines at an address form a lane, and stay in order. Among lanes, first lines go
before later lines, and those before notices. Addresses take turns, and at each address one page
is finished before the next.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from ..core.answer import Answer
from ..core.request import Address, Seat
from ..text.plain import size
from .delivery import Parcel
from .wire import Rank, Style

# A line is overdue once it is overtaken by lines that are this much younger. So a burst of askers
# all get their first lines first, and a steady stream of them starves nobody.
_OVERDUE_SECONDS = 30.0
# That many lines may overtake an overdue page. Then as many of its own go.
_STRETCH = 3
# How long other pages wait for the next line of one that the model is still writing.
_PAUSE_SECONDS = 2.0


@dataclass(eq=False)
class Lane:
    address: Address
    seat: Seat | None
    parcels: deque[Parcel] = field(default_factory=deque)

    @property
    def head(self) -> Parcel:
        return self.parcels[0]

    @property
    def rank(self) -> Rank:
        """A line is as urgent as any that it holds up."""
        return min(parcel.post.rank for parcel in self.parcels)


@dataclass(frozen=True)
class _Floor:
    """Whose page is going out at an address."""

    seat: Seat | None
    answer: Answer | None
    at: float

    def is_awaited(self, now: float) -> bool:
        return bool(self.answer and self.answer.is_streaming) and now < self.at + _PAUSE_SECONDS


class Turns:
    def __init__(self) -> None:
        # Both in the order of their turns. None of them is empty.
        self._lanes: dict[Address, dict[Seat | None, Lane]] = {}
        self._floors: dict[Address, _Floor] = {}
        # Whom each channel's latest line was for.
        self._latest: dict[Address, Seat | None] = {}
        self._contested = 0

    def __bool__(self) -> bool:
        return bool(self._lanes)

    def __iter__(self) -> Iterator[Parcel]:
        return (parcel for lane in self.lanes() for parcel in lane.parcels)

    def lanes(self) -> Iterator[Lane]:
        return (lane for there in self._lanes.values() for lane in there.values())

    def of(self, address: Address, seat: Seat | None) -> list[Parcel]:
        lane = self._lanes.get(address, {}).get(seat)
        return list(lane.parcels) if lane else []

    def add(self, parcel: Parcel) -> None:
        self._lane(parcel).parcels.append(parcel)

    def put_back(self, parcels: list[Parcel]) -> None:
        for lane, parcel in reversed([(self._lane(parcel), parcel) for parcel in parcels]):
            lane.parcels.appendleft(parcel)

    def remove(self, parcels: list[Parcel]) -> None:
        for parcel in parcels:
            lane = self._lane(parcel)
            lane.parcels.remove(parcel)
            if not lane.parcels:
                del self._lanes[lane.address][lane.seat]
            if not self._lanes[lane.address]:
                del self._lanes[lane.address]

    def take(self, ready: list[Lane], now: float, limits: tuple[int, int]) -> list[Parcel]:
        """The next message from those lanes, within a batch's `limits`. There may be none yet."""
        if not (lanes := list(filter(self._may_speak(ready, now), ready))):
            return []
        lane = self._choose(lanes)
        address, head = lane.address, lane.head
        if address.target and self._needs_name(lane):
            head.post = replace(head.post, named=True)
        parcels = _batch(lane, *limits)
        there = self._lanes[address] = self._lanes.pop(address)
        if head.post.rank is not Rank.LATER:
            there[lane.seat] = there.pop(lane.seat)
        if address.target:
            self._note(lane, parcels[-1], now)
        self.remove(parcels)
        return parcels

    def _lane(self, parcel: Parcel) -> Lane:
        address, seat = parcel.address, parcel.post.route.seat
        return self._lanes.setdefault(address, {}).setdefault(seat, Lane(address, seat))

    def _may_speak(self, ready: list[Lane], now: float) -> Callable[[Lane], bool]:
        """Only a first line may interrupt a page."""
        paging = {(lane.address, lane.seat) for lane in ready if lane.head.post.rank is Rank.LATER}
        self._floors = floors = {
            address: floor
            for address, floor in self._floors.items()
            if (address, floor.seat) in paging or floor.is_awaited(now)
        }
        return lambda lane: (
            lane.address not in floors
            or floors[lane.address].seat is lane.seat
            or lane.rank is Rank.FIRST
        )

    def _choose(self, lanes: list[Lane]) -> Lane:
        best = min(lanes, key=lambda lane: (lane.rank, lane.head.post.rank is not Rank.FIRST))
        oldest = min(lanes, key=lambda lane: lane.head.posted)
        if best.head.posted - oldest.head.posted <= _OVERDUE_SECONDS:
            self._contested = 0
            return best
        turn, self._contested = self._contested, self._contested + 1
        if turn < _STRETCH:
            return best
        goes_on = len(oldest.parcels) > 1 and oldest.parcels[1].post.rank is Rank.LATER
        if not goes_on or self._contested == 2 * _STRETCH:
            self._contested = 0
        return oldest

    def _needs_name(self, lane: Lane) -> bool:
        """Whether its next line could be taken for a part of someone else's answer."""
        post = lane.head.post
        if post.rank is Rank.LATER:
            return self._latest.get(lane.address, lane.seat) is not lane.seat
        others = (each for each in self._lanes[lane.address].values() if each is not lane)
        return bool(post.answer) and any(each.rank <= Rank.LATER for each in others)

    def _note(self, lane: Lane, last: Parcel, now: float) -> None:
        self._latest[lane.address] = lane.seat
        if last.post.rank is Rank.LATER:
            self._floors[lane.address] = _Floor(lane.seat, last.post.answer, now)
        elif (floor := self._floors.get(lane.address)) and floor.seat is lane.seat:
            del self._floors[lane.address]


def _batch(lane: Lane, most_lines: int, most_bytes: int) -> list[Parcel]:
    """The lane's next line, and the rest of its page as far as they can go as one message."""
    parcels, first = [lane.head], lane.head.post
    if first.style not in (Style.OPENING, Style.FURTHER):
        return parcels
    used = first.route.opening + size(first.text)
    for parcel in islice(lane.parcels, 1, most_lines):
        post = parcel.post
        used += first.route.opening + size(post.text)
        if post.rank is not Rank.LATER or post.route is not first.route or used > most_bytes:
            break
        parcels.append(parcel)
    return parcels
