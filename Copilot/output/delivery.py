"""Finds out whether lines reached the server, so that a dropped connection loses none.

A server handles a connection's messages in order, so its PONG vouches for all that came before
the PING. Lines without one are sent again after a reconnect: rarely twice is better than never.
"""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from supybot import ircutils

from ..core.request import Address
from .link import Link
from .wire import Post

Clock = Callable[[], float]

_TOKEN = "copilot-"
# Under a throttle, how many lines may share one PING while more are waiting.
_LINES_PER_PING = 10
# By now Limnoria's own pings would have found the connection dead.
_TRUSTED_SECONDS = 300.0
_SOON_SECONDS = 0.02


@dataclass(eq=False)
class Parcel:
    """A post, from when the outbox takes it until the server has it."""

    post: Post
    address: Address
    posted: float


@dataclass
class _Sent:
    parcel: Parcel
    target: str
    # The number of the PING that will vouch for it.
    ping: int
    at: float
    bounced: bool = False


class InFlight:
    """What has been sent on one connection, and is not confirmed yet."""

    def __init__(self, link: Link, clock: Clock) -> None:
        self.link = link
        self._clock = clock
        self._sent: list[_Sent] = []
        # Above the numbers from before a reload, whose PONGs may still be on their way.
        self._ping = time.time_ns()
        self._unasked = 0
        self._recent: deque[float] = deque(maxlen=_LINES_PER_PING - 2)

    def __bool__(self) -> bool:
        return bool(self._sent)

    def parcels(self) -> list[Parcel]:
        return [sent.parcel for sent in self._sent]

    def add(self, parcel: Parcel, target: str) -> None:
        now = self._clock()
        self._sent.append(_Sent(parcel, target, self._ping, now))
        self._recent.append(now)
        self._unasked += 1

    def ask(self, *, more_waiting: bool) -> float:
        """Sends a PING if one is due. Returns the seconds after which to try again, or 0."""
        now, interval = self._clock(), self.link.throttle()
        if not self._unasked or (interval and more_waiting and self._unasked < _LINES_PER_PING):
            return 0.0
        # While the connection is well under its rate, the PING need not take a line's turn.
        spare = (
            len(self._recent) != self._recent.maxlen
            or now - self._recent[0] > _LINES_PER_PING * interval
        )
        jump_queue = bool(interval) and spare
        # It must not overtake one of the lines that it is to vouch for.
        if jump_queue and self.link.is_backed_up():
            return _SOON_SECONDS
        self.link.ping(f"{_TOKEN}{self._ping}", jump_queue=jump_queue)
        self._recent.append(now)
        self._ping, self._unasked = self._ping + 1, 0
        return 0.0

    def pong(self, token: str) -> list[Parcel]:
        number = token.removeprefix(_TOKEN)
        if number == token or not number.isdecimal():
            return []
        return self._take(lambda sent: sent.ping <= int(number) and not sent.bounced)

    def take_trusted(self, seconds: float = _TRUSTED_SECONDS) -> list[Parcel]:
        """Those that have gone for so long without a word from the server."""
        latest = self._clock() - seconds
        return self._take(lambda sent: sent.at <= latest and not sent.bounced)

    def drop(self, unwanted: Callable[[Parcel], bool]) -> list[Parcel]:
        return self._take(lambda sent: unwanted(sent.parcel))

    def first_to(self, is_target: Callable[[str], bool]) -> Parcel | None:
        return next((sent.parcel for sent in self._sent if is_target(sent.target)), None)

    def bounce(self, nick: str) -> bool:
        """Marks one more private line to `nick` as undelivered. Returns whether there was one.

        The server refuses them from some point on, so it is the last before the next PONG.
        """
        lines = [
            sent
            for sent in self._sent
            if sent.parcel.address.seat
            and not sent.bounced
            and ircutils.strEqual(sent.target, nick)
        ]
        if lines:
            [sent for sent in lines if sent.ping == lines[0].ping][-1].bounced = True
        return bool(lines)

    def is_bouncing(self, address: Address) -> bool:
        return any(sent.bounced and sent.parcel.address == address for sent in self._sent)

    def take_bounced(self) -> list[Parcel]:
        """Not while another line to that person may yet bounce, or the two would change places."""
        unsure = {sent.parcel.address for sent in self._sent if not sent.bounced}
        return self._take(lambda sent: sent.bounced and sent.parcel.address not in unsure)

    def _take(self, wanted: Callable[[_Sent], bool]) -> list[Parcel]:
        taken = [sent.parcel for sent in self._sent if wanted(sent)]
        if taken:
            self._sent = [sent for sent in self._sent if not wanted(sent)]
        return taken
