"""Holds the agent's lines until it is their turn. Only the main thread uses it.

Limnoria's own queue is one per network and is emptied by a reconnect. So a line joins it only
when it can leave at once: other replies then wait for one line at most.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain, islice

from ..core.request import Address, ConversationId, Person, Route
from ..text.plain import GUTTER, inert, one_line, size
from .delivery import Clock, InFlight, Parcel
from .link import Link
from .wire import Post, Style

# How long lines wait for the bot to get back to their channel.
_PATIENCE_SECONDS = 3600.0


@dataclass
class _Network:
    # In the order of their turns. None of them is empty.
    queues: dict[Address, deque[Parcel]] = field(default_factory=dict)
    # None while there is no connection.
    in_flight: InFlight | None = None

    def waiting(self) -> Iterable[Parcel]:
        return chain.from_iterable(self.queues.values())

    def put_back(self, parcels: list[Parcel]) -> None:
        _unshow(parcels)
        for parcel in reversed(parcels):
            self.queues.setdefault(parcel.address, deque()).appendleft(parcel)

    def remove(self, parcels: list[Parcel]) -> None:
        for parcel in parcels:
            self.queues[parcel.address].remove(parcel)
            if not self.queues[parcel.address]:
                del self.queues[parcel.address]


class Outbox:
    def __init__(
        self, link_to: Callable[[str], Link | None], wake_in: Callable[[float], None], clock: Clock
    ) -> None:
        """`link_to` gives a network's connection, and `wake_in` asks for a later `pump`."""
        self._link_to = link_to
        self._wake_in = wake_in
        self._clock = clock
        self._networks: dict[str, _Network] = {}
        self._receipts: list[tuple[set[Parcel], Callable[[], object]]] = []
        self.on_sent: Callable[[Route], None] = lambda route: None
        self.on_accepted: Callable[[Route], None] = lambda route: None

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
        """`then` is called once that person's lines so far there have arrived, or been dropped."""
        address, seat = post.route.address, post.route.seat
        network = self._networks.setdefault(address.network, _Network())
        if post.text:
            network.queues.setdefault(address, deque()).append(Parcel(post, address, self._clock()))
        if then:
            sent = network.in_flight.parcels() if network.in_flight else []
            there = (each for each in chain(sent, network.waiting()) if each.address == address)
            self._receipts.append(({each for each in there if each.post.route.seat is seat}, then))
            self._settle([])

    def has_lines(self, conversation: ConversationId, person: Person | None = None) -> bool:
        return any(
            route.conversation == conversation and (person is None or route.seat is person.seat)
            for route in self.routes(conversation.network)
        )

    def routes(self, network: str) -> list[Route]:
        """Of each line that waits."""
        return [parcel.post.route for parcel in self._networks.get(network, _Network()).waiting()]

    def is_waiting(self, network: str) -> bool:
        return network in self._networks and bool(self._networks[network].queues)

    def is_busy(self) -> bool:
        return any(network.queues or network.in_flight for network in self._networks.values())

    def drop(self, unwanted: Callable[[Route], bool]) -> None:
        dropped: list[Parcel] = []
        for network in self._networks.values():
            waiting = [parcel for parcel in network.waiting() if unwanted(parcel.post.route)]
            network.remove(waiting)
            dropped += waiting
            if network.in_flight:
                dropped += network.in_flight.drop(lambda parcel: unwanted(parcel.post.route))
        self._settle(dropped)

    def pong(self, network: str, token: str) -> None:
        if in_flight := self._in_flight(network):
            accepted = in_flight.pong(token)
            for parcel in accepted:
                self.on_accepted(parcel.post.route)
            self._settle(accepted)

    def bounced(self, network: str, nick: str) -> None:
        """The server knows no such nick: a line has crossed its owner's NICK or QUIT."""
        if (in_flight := self._in_flight(network)) and in_flight.bounce(nick):
            in_flight.link.lose(nick)

    def refused(self, network: str, is_target: Callable[[str], bool]) -> list[Route]:
        """The server has refused a line. Returns the routes of those in flight to its address."""
        in_flight = self._in_flight(network)
        if not (in_flight and (first := in_flight.first_to(is_target))):
            return []
        parcels = [parcel for parcel in in_flight.parcels() if parcel.address == first.address]
        _unshow(parcels)
        return [parcel.post.route for parcel in parcels]

    def pump(self, *, paced: bool = True) -> None:
        for name, network in list(self._networks.items()):
            if not (network.queues or network.in_flight):
                continue
            self._follow_connection(name, network)
            self._expire(network)
            if (in_flight := network.in_flight) is None:
                continue
            wait = 0.0
            while (parcel := _next_line(network, in_flight)) and not (
                paced and (wait := in_flight.link.next_turn())
            ):
                self._send(network, in_flight, parcel)
            if waits := list(filter(None, (wait, in_flight.ask(more_waiting=bool(parcel))))):
                self._wake_in(min(waits))

    def close(self, *, connected: bool) -> None:
        """Hands Limnoria what it can still send. The receipts of all else are never called."""
        if connected:
            self.pump(paced=False)
        for network in list(self._networks.values()):
            in_flight = network.in_flight
            if in_flight and (connected or not in_flight.link.is_backed_up()):
                self._settle(in_flight.take_trusted(0))

    def _in_flight(self, network: str) -> InFlight | None:
        return self._networks[network].in_flight if network in self._networks else None

    def _follow_connection(self, name: str, network: _Network) -> None:
        """Takes back what was not delivered, or may not have been."""
        link, in_flight = self._link_to(name), network.in_flight
        if in_flight is not None and in_flight.link is link:
            self._settle(in_flight.take_trusted())
            network.put_back(in_flight.take_bounced())
        else:
            network.put_back(in_flight.parcels() if in_flight else [])
            network.in_flight = InFlight(link, self._clock) if link else None

    def _expire(self, network: _Network) -> None:
        earliest, lost = self._clock() - _PATIENCE_SECONDS, list[Parcel]()
        for address, queue in network.queues.items():
            gone = not address.target and (address.seat is None or address.seat.gone)
            if gone or queue[0].posted < earliest:
                lost += [parcel for parcel in queue if gone or parcel.posted < earliest]
        network.remove(lost)
        self._settle(lost)

    def _send(self, network: _Network, in_flight: InFlight, first: Parcel) -> None:
        queue = network.queues[first.address] = network.queues.pop(first.address)
        parcels = _batch(queue, first, *in_flight.link.batch_limits())
        network.remove(parcels)
        target = in_flight.link.send([parcel.post for parcel in parcels])
        for parcel in parcels:
            in_flight.add(parcel, target)
            if parcel.post.shown:
                parcel.post.shown.set()
        self.on_sent(first.post.route)

    def _settle(self, parcels: list[Parcel]) -> None:
        for awaited, _callback in self._receipts:
            awaited.difference_update(parcels)
        # One at a time, since a callback may post.
        while due := next((each for each in self._receipts if not each[0]), None):
            self._receipts.remove(due)
            due[1]()


def _next_line(network: _Network, in_flight: InFlight) -> Parcel | None:
    """The line whose turn it is: the oldest for the address that has waited longest."""
    for address, queue in network.queues.items():
        if not in_flight.is_bouncing(address) and in_flight.link.reaches(queue[0].post.route):
            return queue[0]
    return None


def _batch(queue: deque[Parcel], first: Parcel, most_lines: int, most_bytes: int) -> list[Parcel]:
    """`first`, and the rest of its answer as far as they can go as one message."""
    parcels, route = [first], first.post.route
    if first.post.style not in (Style.OPENING, Style.FURTHER):
        return parcels
    start, used = queue.index(first), route.opening + size(first.post.text)
    for parcel in islice(queue, start + 1, start + most_lines):
        post = parcel.post
        used += route.opening + size(post.text)
        if post.style is not Style.FURTHER or post.route is not route or used > most_bytes:
            break
        parcels.append(parcel)
    return parcels


def _unshow(parcels: list[Parcel]) -> None:
    """Nobody may approve what perhaps nobody has seen."""
    for parcel in parcels:
        if parcel.post.shown:
            parcel.post.shown.clear()
