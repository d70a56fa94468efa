"""One connection to a server, as the outbox sees it."""

import contextlib
import select
import socket
import time
from collections.abc import Sequence
from typing import Any, Protocol

from supybot import ircmsgs, world

from ..core.request import Route
from ..irc.roster import Roster
from ..irc.routes import is_connected, next_turn, throttle
from .wire import Post, Wire, batch_limits

_SYNC_SECONDS = 5.0
_NODELAY = (socket.IPPROTO_TCP, socket.TCP_NODELAY)


class Link(Protocol):
    """After a reconnect, the network has another."""

    def throttle(self) -> float:
        """The seconds between two lines."""

    def next_turn(self) -> float:
        """Seconds until a line would leave at once."""

    def is_backed_up(self) -> bool:
        """Whether a message, anyone's, has been handed over and has not left yet."""

    def is_hung_up(self) -> bool:
        """Whether the server has closed it, which Limnoria notices only in its next turn."""

    def batch_limits(self) -> tuple[int, int]:
        """How many lines, and bytes, may go out as one message."""

    def reaches(self, route: Route) -> bool: ...

    def send(self, posts: Sequence[Post]) -> str:
        """Returns the target that it wrote to."""

    def ping(self, token: str, *, jump_queue: bool) -> None: ...

    def lose(self, nick: str) -> None:
        """Takes note that nobody has this nick."""


class _SocketLink:
    def __init__(self, irc: Any, roster: Roster, wire: Wire) -> None:
        self._irc = irc
        self._roster = roster
        self._wire = wire
        self._socket = _socket_of(irc)
        self._nodelay_before: int | None = None
        # TCP would hold a line back until the last is acknowledged, which can take 40 ms.
        # Limnoria's test driver has no socket, and a live one may close at any time.
        with contextlib.suppress(AttributeError, OSError):
            self._nodelay_before = self._socket.getsockopt(*_NODELAY)
            self._socket.setsockopt(*_NODELAY, 1)

    def restore(self) -> None:
        if self._nodelay_before is not None:
            with contextlib.suppress(OSError):
                self._socket.setsockopt(*_NODELAY, self._nodelay_before)

    def is_current(self, irc: Any) -> bool:
        return irc is self._irc and is_connected(irc) and _socket_of(irc) is self._socket

    def throttle(self) -> float:
        return throttle()

    def next_turn(self) -> float:
        return next_turn(self._irc)

    def is_backed_up(self) -> bool:
        return bool(self._irc.queue)

    def is_hung_up(self) -> bool:
        # Only Linux can tell while there is still something to read.
        with contextlib.suppress(AttributeError, TypeError, ValueError):
            poll = select.poll()
            poll.register(self._socket, select.POLLRDHUP)
            return bool(poll.poll(0))
        return False

    def batch_limits(self) -> tuple[int, int]:
        # In Limnoria's queue, a batch overtakes single lines.
        return (1, 0) if self.is_backed_up() else batch_limits(self._irc)

    def reaches(self, route: Route) -> bool:
        irc, seat = self._irc, route.seat
        if not route.target:
            return seat is not None and self._roster.reachable(irc, seat)
        if route.conversation.channel not in irc.state.channels:
            return False
        # Just after a join, the bot cannot tell yet whether the asker still has their nick.
        since = irc.startedSync.get(route.conversation.channel, 0.0)
        joining = time.time() - since < _SYNC_SECONDS
        return not joining or seat is None or self._roster.holds_nick(irc, seat)

    def send(self, posts: Sequence[Post]) -> str:
        return self._wire.send(self._irc, posts)

    def ping(self, token: str, *, jump_queue: bool) -> None:
        (self._irc.sendMsg if jump_queue else self._irc.queueMsg)(ircmsgs.ping(token))

    def lose(self, nick: str) -> None:
        self._roster.leave(self._irc, nick)


class Links:
    """A socket is not touched until the agent has something to say on it."""

    def __init__(self, roster: Roster, wire: Wire) -> None:
        self._roster = roster
        self._wire = wire
        self._links: dict[str, _SocketLink] = {}

    def get(self, network: str) -> Link | None:
        irc = world.getIrc(network)
        if network in self._links and not self._links[network].is_current(irc):
            self._links.pop(network).restore()
        if network not in self._links and is_connected(irc):
            self._links[network] = _SocketLink(irc, self._roster, self._wire)
        return self._links.get(network)

    def close(self) -> None:
        while self._links:
            self._links.popitem()[1].restore()


def _socket_of(irc: Any) -> Any:
    return getattr(irc.driver, "conn", None)
