"""Finds out whether lines reached the server, so that a dropped connection loses none.

A server handles a connection's messages in order, so its PONG vouches for all that came before
the PING. Lines without one are sent again after a reconnect: rarely twice is better than never.
"""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from supybot import ircmsgs

from ..core.request import Route
from ..irc.routes import is_connected, throttle
from .wire import Post

_TOKEN = "copilot-"
# Under a throttle, how many lines may share one PING while more are waiting.
_LINES_PER_PING = 10
# By now Limnoria's own pings would have found the connection dead.
_TRUSTED_SECONDS = 300.0


@dataclass(frozen=True)
class Receipt:
    route: Route
    callback: Callable[[], object]


Entry = Post | Receipt


class _Sent(NamedTuple):
    entry: Entry
    target: str
    # The number of the PING that will vouch for it.
    ping: int
    at: float


class InFlight:
    """What has been sent on one connection, and is not confirmed yet."""

    def __init__(self, irc: Any) -> None:
        self._socket = getattr(irc.driver, "conn", None)
        self._entries: deque[_Sent] = deque()
        self._ping = time.time_ns()
        self._unasked = 0
        self._recent: deque[float] = deque(maxlen=_LINES_PER_PING - 2)

    def __bool__(self) -> bool:
        return bool(self._entries)

    def is_broken(self, irc: Any) -> bool:
        return not is_connected(irc) or getattr(irc.driver, "conn", None) is not self._socket

    def add(self, entry: Entry, target: str = "") -> None:
        """A receipt shares the fate of the line before it, so there must be one."""
        now = time.monotonic()
        if isinstance(entry, Post):
            self._entries.append(_Sent(entry, target, self._ping, now))
            self._recent.append(now)
            self._unasked += 1
        else:
            self._entries.append(_Sent(entry, target, self._entries[-1].ping, now))

    def ask(self, irc: Any, *, more_waiting: bool) -> bool:
        """Sends a PING if one is due. Returns whether to try again shortly."""
        now, interval = time.monotonic(), throttle()
        self._confirm(lambda sent: now - sent.at > _TRUSTED_SECONDS)
        if not self._unasked or (interval and more_waiting and self._unasked < _LINES_PER_PING):
            return False
        # While the connection is well under its rate, the PING need not take a line's turn.
        spare = (
            len(self._recent) != self._recent.maxlen
            or now - self._recent[0] > _LINES_PER_PING * interval
        )
        jumps_queue = bool(interval) and spare
        # It must not overtake one of the lines that it is to vouch for.
        if jumps_queue and irc.queue:
            return True
        (irc.sendMsg if jumps_queue else irc.queueMsg)(ircmsgs.ping(f"{_TOKEN}{self._ping}"))
        self._recent.append(now)
        self._ping, self._unasked = self._ping + 1, 0
        return False

    def pong(self, token: str) -> None:
        number = token.removeprefix(_TOKEN)
        if number != token and number.isdecimal():
            self._confirm(lambda sent: sent.ping <= int(number))

    def trust(self) -> None:
        self._confirm(lambda sent: True)

    def drop(self, unwanted: Callable[[Entry], bool]) -> None:
        self._entries = deque(each for each in self._entries if not unwanted(each.entry))

    def take_back(self, target: str) -> Entry | None:
        """The last line to `target`. The server refuses them from some point on, one by one."""
        for index in reversed(range(len(self._entries))):
            if (sent := self._entries[index]).target == target:
                del self._entries[index]
                return sent.entry
        return None

    def unconfirmed(self) -> list[Entry]:
        return [sent.entry for sent in self._entries]

    def _confirm(self, delivered: Callable[[_Sent], bool]) -> None:
        while self._entries and delivered(self._entries[0]):
            entry = self._entries.popleft().entry
            if isinstance(entry, Receipt):
                entry.callback()
