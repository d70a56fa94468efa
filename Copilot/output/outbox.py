"""Holds the agent's lines until it is their turn.

Limnoria's own queue is one per network and is emptied by a reconnect. So a line joins it only
when it can leave at once: other replies then wait for one line at most.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from supybot import world

from ..core.request import ConversationId, Person, Route, Seat
from ..irc.mainthread import MainThread
from ..irc.roster import Roster
from ..irc.routes import is_connected, throttle
from ..text.plain import GUTTER, inert, one_line, size
from .delivery import Entry, InFlight, Receipt
from .wire import Post, Style, Wire, batch_limits, hurry

# How long lines wait for the bot to get back to their channel.
_PATIENCE_SECONDS = 3600.0
_SYNC_SECONDS = 5.0
_SOON_SECONDS = 0.02


Queue = deque[Entry]


class Outbox:
    def __init__(self, main: MainThread, roster: Roster, wire: Wire) -> None:
        self._main = main
        self._roster = roster
        self._wire = wire
        # For each network, its conversations in the order of their turns.
        self._networks: dict[str, dict[ConversationId, Queue]] = {}
        self._in_flight: dict[str, InFlight] = {}
        self.on_sent: Callable[[ConversationId], None] = lambda conversation: None

    def say(
        self,
        route: Route,
        text: str,
        then: Callable[[], object] | None = None,
        shown: threading.Event | None = None,
    ) -> None:
        """One line in the plugin's own words, or none if there are no words."""
        line = one_line(route.spell(text), route.width - route.opening - size(GUTTER))
        self.post(Post(route, inert(line, route.command_chars), Style.NOTICE, shown), then)

    def post(self, post: Post, then: Callable[[], object] | None = None) -> None:
        """`then` is called once that person's lines so far have arrived, or been dropped."""
        queue = self._queue(post.route.conversation)
        if post.text:
            queue.append(post)
        if then:
            # Behind someone else's line, it could miss a restart that its own lines did not.
            queue.insert(_end_of(queue, post.route.seat), Receipt(post.route, then))

    def _queue(self, conversation: ConversationId) -> Queue:
        return self._networks.setdefault(conversation.network, {}).setdefault(conversation, deque())

    def has_lines(self, conversation: ConversationId, person: Person | None = None) -> bool:
        return any(
            isinstance(entry, Post) and (person is None or entry.route.seat is person.seat)
            for entry in self._networks.get(conversation.network, {}).get(conversation, ())
        )

    def is_quiet(self, irc: Any) -> bool:
        return irc.network not in self._networks and not irc.queue

    def drop(self, unwanted: Callable[[Route], bool]) -> None:
        def is_dropped(entry: Entry) -> bool:
            return isinstance(entry, Post) and unwanted(entry.route)

        for in_flight in self._in_flight.values():
            in_flight.drop(is_dropped)
        for conversations in self._networks.values():
            for conversation, queue in conversations.items():
                conversations[conversation] = deque(
                    entry for entry in queue if not is_dropped(entry)
                )

    def pong(self, irc: Any, token: str) -> None:
        hurry(irc)
        if in_flight := self._in_flight.get(irc.network):
            in_flight.pong(token)

    def bounced(self, irc: Any, nick: str) -> None:
        """The server knows no such nick: a line has crossed its owner's NICK or QUIT."""
        in_flight = self._in_flight.get(irc.network)
        if in_flight and not irc.isChannel(nick) and (entry := in_flight.take_back(nick)):
            self._roster.leave(irc, nick)
            self._queue(entry.route.conversation).appendleft(entry)

    def is_busy(self) -> bool:
        return bool(self._networks) or any(self._in_flight.values())

    def pump(self, *, paced: bool = True) -> None:
        for network in {*self._networks, *self._in_flight}:
            irc = world.getIrc(network)
            in_flight = self._follow_connection(network, irc)
            conversations = self._networks.get(network, {})
            while self._take_turn(irc, conversations, paced=paced):
                pass
            if not conversations:
                self._networks.pop(network, None)
            if in_flight and in_flight.ask(irc, more_waiting=bool(conversations)):
                self._main.wake_in(_SOON_SECONDS)

    def close(self, *, connected: bool) -> None:
        """Hands Limnoria what it can still send. The receipts of all else are never called."""
        if connected:
            self.pump(paced=False)
        for conversations in self._networks.values():
            for queue in conversations.values():
                self._next_post(queue)
        for in_flight in self._in_flight.values():
            in_flight.trust()

    def _follow_connection(self, network: str, irc: Any) -> InFlight | None:
        """Takes back what a lost connection may not have delivered."""
        in_flight = self._in_flight.get(network)
        if in_flight is not None and in_flight.is_broken(irc):
            for entry in reversed(self._in_flight.pop(network).unconfirmed()):
                self._queue(entry.route.conversation).appendleft(entry)
        if network not in self._in_flight and is_connected(irc):
            self._in_flight[network] = InFlight(irc)
        return self._in_flight.get(network)

    def _take_turn(
        self, irc: Any, conversations: dict[ConversationId, Queue], *, paced: bool
    ) -> bool:
        """Sends for the first conversation that has something to send. Returns whether one did."""
        for conversation, queue in list(conversations.items()):
            post = self._next_post(queue)
            if post is None:
                del conversations[conversation]
            elif self._can_reach(irc, post.route):
                if paced and (wait := _wait(irc)):
                    self._main.wake_in(wait)
                    return False
                posts = _take(irc, queue, post)
                target = self._wire.send(irc, posts)
                for each in posts:
                    self._in_flight[conversation.network].add(each, target)
                self.on_sent(conversation)
                self._next_post(queue)
                conversations[conversation] = conversations.pop(conversation)
                return True
        return False

    def _next_post(self, queue: Queue) -> Post | None:
        while queue:
            entry = queue[0]
            if isinstance(entry, Post) and not _is_lost(entry):
                return entry
            queue.popleft()
            if isinstance(entry, Receipt):
                if in_flight := self._in_flight.get(entry.route.conversation.network):
                    in_flight.add(entry)
                else:
                    entry.callback()
        return None

    def _can_reach(self, irc: Any, route: Route) -> bool:
        if not is_connected(irc):
            return False
        if route.target:
            if route.conversation.channel not in irc.state.channels:
                return False
            # Just after a join, the bot cannot tell yet whether the asker still has their nick.
            joining = time.time() - irc.startedSync.get(route.target, 0.0) < _SYNC_SECONDS
            return not joining or route.seat is None or self._roster.holds_nick(irc, route.seat)
        return route.seat is not None and self._roster.reachable(irc, route.seat)


def _end_of(queue: Queue, seat: Seat | None) -> int:
    """The index just past the last line for `seat`."""
    for behind, entry in enumerate(reversed(queue)):
        if isinstance(entry, Post) and entry.route.seat is seat:
            return len(queue) - behind
    return 0


def _is_lost(post: Post) -> bool:
    seat = post.route.seat
    gone = not post.route.target and (seat is None or seat.gone)
    return gone or time.monotonic() - post.made > _PATIENCE_SECONDS


def _wait(irc: Any) -> float:
    """Seconds until a line put in Limnoria's queue would leave it at once."""
    interval = throttle()
    remaining = float(irc.lastTake + interval - time.time())
    if remaining > 0:
        return min(remaining, interval) + 0.001
    return interval if irc.queue else 0.0


def _take(irc: Any, queue: Queue, first: Post) -> list[Post]:
    """The next post, and the rest of its answer if they can go as one message."""
    queue.popleft()
    posts = [first]
    most_lines, most_bytes = batch_limits(irc)
    used = first.route.opening + size(first.text)
    while queue and len(posts) < most_lines and first.style in (Style.OPENING, Style.FURTHER):
        entry = queue[0]
        if not isinstance(entry, Post) or entry.style is not Style.FURTHER:
            break
        used += first.route.opening + size(entry.text)
        if entry.route is not first.route or used > most_bytes:
            break
        posts.append(entry)
        queue.popleft()
    return posts
