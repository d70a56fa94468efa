"""Typing notifications, sent only when the connection has nothing better to carry."""

import time

from supybot import world

from ..core.request import ConversationId
from ..core.status import Board
from ..irc.routes import is_connected, throttle
from .outbox import Outbox
from .wire import Wire, may_tag

# An answer that starts sooner needs no notification, and must not be held up by one.
_AFTER_SECONDS = 1.0
# Clients show one for six seconds.
_EVERY_SECONDS = 4.0


class Indicator:
    def __init__(self, board: Board, outbox: Outbox, wire: Wire) -> None:
        self._board = board
        self._outbox = outbox
        self._wire = wire
        self._next_look = 0.0
        self._last: dict[ConversationId, float] = {}
        self._last_on: dict[str, float] = {}

    def update(self) -> None:
        now = time.monotonic()
        if now < self._next_look:
            return
        self._next_look = now + 0.5
        routes = [
            status.running.route
            for status in self._board.busy()
            if status.running
            and not (status.awaits_answer or status.pending or status.running.job)
            and now - status.since > _AFTER_SECONDS
        ]
        self._last = {
            route.conversation: self._last.get(route.conversation, 0.0) for route in routes
        }
        for route in sorted(routes, key=lambda route: self._last[route.conversation]):
            network, seat = route.conversation.network, route.seat
            irc = world.getIrc(network)
            target = route.target or (seat.nick if seat and not seat.gone else "")
            if (
                target
                and is_connected(irc)
                and may_tag(irc, "typing")
                and not (irc.queue or self._outbox.is_waiting(network))
                and now - self._last[route.conversation] >= _EVERY_SECONDS
                # Servers count these against their flood limits like any line.
                and now - self._last_on.get(network, 0.0) >= max(_EVERY_SECONDS, 4 * throttle())
                and time.time() - irc.lastTake > 2 * throttle()
            ):
                self._last[route.conversation] = self._last_on[network] = now
                self._wire.typing(irc, target)
