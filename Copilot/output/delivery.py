"""Finds out whether lines reached the server, so that a dropped connection loses none.

A server handles a connection's messages in order, so its PONG vouches for all that came before
the PING. Lines without one are sent again after a reconnect: rarely twice is better than never.
Servers count a PING against their flood limits like a line, so many lines share one.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from supybot import ircutils

from ..core.request import Address
from .link import Link
from .wire import Post

Clock = Callable[[], float]

_TOKEN = "copilot-"
# A PING is due after so many lines or seconds, which bounds what a dropped connection repeats.
_LINES_PER_PING = 15
_LONGEST_SECONDS = 30.0
# The lighter the throttle, the less a PING costs, and the sooner it goes. But not at once: our
# side acknowledges a PONG 40 ms late, and the server holds back a prompt next question that long.
_SHORTEST_SECONDS = 0.25
# By now Limnoria's own pings would have found the connection dead.
_TRUSTED_SECONDS = 300.0
# A refusal is not about a line that went this long before the latest.
_LAG_SECONDS = 5.0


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
        self._due = math.inf

    def __bool__(self) -> bool:
        return bool(self._sent)

    def parcels(self) -> list[Parcel]:
        return [sent.parcel for sent in self._sent]

    def add(self, parcel: Parcel, target: str) -> None:
        now = self._clock()
        self._sent.append(_Sent(parcel, target, self._ping, now))
        self._unasked += 1
        delay = max(_SHORTEST_SECONDS, _LONGEST_SECONDS * min(self.link.throttle(), 1))
        # An approval line that came twice would ask for a decision that may have been made.
        if parcel.post.probe or parcel.post.shown or self._unasked >= _LINES_PER_PING:
            delay = 0
        self._due = min(self._due, now + delay)

    def ping_in(self) -> float:
        """Seconds until a PING is due. Infinite if there is nothing to ask about."""
        return max(self._due - self._clock(), 0.0)

    def ping(self, *, more_waiting: bool) -> None:
        """Call it only when a line could leave at once."""
        # With nothing else to send, it need not use up the turn of a line that comes next.
        jump_queue = not more_waiting and not self.link.is_backed_up()
        self.link.ping(f"{_TOKEN}{self._ping}", jump_queue=jump_queue)
        self._ping, self._unasked, self._due = self._ping + 1, 0, math.inf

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

    def latest_to(self, is_target: Callable[[str], bool]) -> list[Parcel]:
        """Those that a refusal which names such a target may be about."""
        first = next((sent.parcel for sent in self._sent if is_target(sent.target)), None)
        there = [sent for sent in self._sent if first and sent.parcel.address == first.address]
        return [sent.parcel for sent in there if sent.at >= there[-1].at - _LAG_SECONDS]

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
            # It can go again only once the fate of the others is known.
            if self._unasked:
                self._due = self._clock()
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
