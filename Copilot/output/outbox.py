"""Holds the agent's lines until it is their turn. Only the main thread uses it.

Limnoria's own queue is one per network and is emptied by a reconnect. So a line joins it only
when it can leave at once: other replies then wait for one line at most.
"""

import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..core.request import ConversationId, Person, Route
from ..text.plain import GUTTER, inert, one_line, size
from .delivery import Clock, InFlight, Parcel
from .link import Link
from .turns import Lane, Turns
from .wire import Post, Rank, Style

# How long lines wait for the bot to get back to their channel.
_PATIENCE_SECONDS = 3600.0
_SOON_SECONDS = 0.5


@dataclass
class _Network:
    turns: Turns = field(default_factory=Turns)
    # None while there is no connection.
    in_flight: InFlight | None = None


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
        self.on_sent: Callable[[Post], None] = lambda post: None
        self.on_accepted: list[Callable[[Route], None]] = []

    def say(
        self,
        route: Route,
        text: str,
        then: Callable[[], object] | None = None,
        shown: threading.Event | None = None,
        *,
        passing: bool = False,
        probe: bool = False,
    ) -> None:
        """One line in the plugin's own words, or none if there are no words."""
        line = one_line(route.spell(text), route.width - route.opening - size(GUTTER))
        line, leads = inert(line, route.command_chars), then is not None
        post = Post(route, line, Style.NOTICE, shown, leads=leads, passing=passing, probe=probe)
        self.post(post, then)

    def post(self, post: Post, then: Callable[[], object] | None = None) -> None:
        """`then` is called once that person's lines so far there have arrived, or been dropped."""
        address, seat = post.route.address, post.route.seat
        network = self._networks.setdefault(address.network, _Network())
        turns = network.turns
        if post.text:
            turns.add(Parcel(post, address, self._clock()))
        stale = _stale(turns.of(address, seat), is_over=then is not None)
        turns.remove(stale)
        if then:
            sent = network.in_flight.parcels() if network.in_flight else []
            own = {each for each in sent if (each.address, each.post.route.seat) == (address, seat)}
            self._receipts.append((own.union(turns.of(address, seat)), then))
        self._settle(stale)

    def has_lines(self, conversation: ConversationId, person: Person | None = None) -> bool:
        return any(
            route.conversation == conversation and (person is None or route.seat is person.seat)
            for route in self.routes(conversation.network)
        )

    def routes(self, network: str) -> list[Route]:
        """Of each line that waits."""
        return [parcel.post.route for parcel in self._networks.get(network, _Network()).turns]

    def is_waiting(self, network: str) -> bool:
        return network in self._networks and bool(self._networks[network].turns)

    def is_busy(self) -> bool:
        # Asked for every line from IRC, and a generator would cost more than the rest.
        for network in self._networks.values():  # noqa: SIM110
            if network.turns or network.in_flight:
                return True
        return False

    def drop(self, unwanted: Callable[[Route], bool]) -> None:
        dropped: list[Parcel] = []
        for network in self._networks.values():
            waiting = [parcel for parcel in network.turns if unwanted(parcel.post.route)]
            network.turns.remove(waiting)
            dropped += waiting
            if network.in_flight:
                dropped += network.in_flight.drop(lambda parcel: unwanted(parcel.post.route))
        self._settle(dropped)

    def pong(self, network: str, token: str) -> None:
        if in_flight := self._in_flight(network):
            self._accept(in_flight.pong(token))

    def bounced(self, network: str, nick: str) -> None:
        """The server knows no such nick: a line has crossed its owner's NICK or QUIT."""
        if (in_flight := self._in_flight(network)) and in_flight.bounce(nick):
            in_flight.link.lose(nick)

    def refused(self, network: str, is_target: Callable[[str], bool]) -> list[Route]:
        """The server has refused a line. Returns the routes of those in flight to its address."""
        in_flight = self._in_flight(network)
        parcels = in_flight.latest_to(is_target) if in_flight else []
        _unshow(parcels)
        return [parcel.post.route for parcel in parcels]

    def pump(self) -> None:
        for network, in_flight in self._connected():
            if (wait := self._take_turns(network.turns, in_flight)) < math.inf:
                self._wake_in(wait)

    def close(self, *, connected: bool) -> None:
        """Hands Limnoria what it can still send. The receipts of all else are never called."""
        for network, in_flight in self._connected() if connected else ():
            # No page is worth waiting for any more.
            while self._send(network.turns, _ready(network.turns, in_flight), in_flight, math.inf):
                pass
        for network in list(self._networks.values()):
            sent = network.in_flight
            if sent and not sent.link.is_hung_up() and (connected or not sent.link.is_backed_up()):
                self._settle(sent.take_trusted(0))

    def _connected(self) -> Iterator[tuple[_Network, InFlight]]:
        """The networks that have work and a connection, each brought up to date."""
        for name, network in list(self._networks.items()):
            if network.turns or network.in_flight:
                self._follow_connection(name, network)
                self._expire(network.turns)
                if network.in_flight is not None:
                    yield network, network.in_flight

    def _take_turns(self, turns: Turns, in_flight: InFlight) -> float:
        """Sends what can leave now. Returns the seconds until more can."""
        while turns or not in_flight.ping_in():
            if wait := in_flight.link.next_turn():
                return wait
            ready = _ready(turns, in_flight)
            if not in_flight.ping_in() and all(lane.rank is not Rank.FIRST for lane in ready):
                in_flight.ping(more_waiting=bool(ready))
            elif not self._send(turns, ready, in_flight, self._clock()):
                return _SOON_SECONDS if ready else in_flight.ping_in()
        return in_flight.ping_in()

    def _in_flight(self, network: str) -> InFlight | None:
        return self._networks[network].in_flight if network in self._networks else None

    def _follow_connection(self, name: str, network: _Network) -> None:
        """Takes back what was not delivered, or may not have been."""
        link, in_flight = self._link_to(name), network.in_flight
        if in_flight is not None and in_flight.link is link:
            self._accept(in_flight.take_trusted())
            lost = in_flight.take_bounced()
        else:
            lost = in_flight.parcels() if in_flight else []
            network.in_flight = InFlight(link, self._clock) if link else None
        if lost:
            _unshow(lost)
            network.turns.put_back([parcel for parcel in lost if not parcel.post.passing])
            self._settle([parcel for parcel in lost if parcel.post.passing])

    def _expire(self, turns: Turns) -> None:
        earliest, lost = self._clock() - _PATIENCE_SECONDS, list[Parcel]()
        for lane in turns.lanes():
            gone = not lane.address.target and (lane.seat is None or lane.seat.gone)
            if gone or lane.head.posted < earliest:
                lost += [parcel for parcel in lane.parcels if gone or parcel.posted < earliest]
        turns.remove(lost)
        self._settle(lost)

    def _send(self, turns: Turns, ready: list[Lane], in_flight: InFlight, now: float) -> bool:
        """Sends one message, if any is to go."""
        if not (parcels := turns.take(ready, now, in_flight.link.batch_limits())):
            return False
        target = in_flight.link.send([parcel.post for parcel in parcels])
        for parcel in parcels:
            in_flight.add(parcel, target)
            if parcel.post.shown:
                parcel.post.shown.set()
        self.on_sent(parcels[0].post)
        return True

    def _accept(self, parcels: list[Parcel]) -> None:
        for parcel in parcels:
            for listener in self.on_accepted:
                listener(parcel.post.route)
        self._settle(parcels)

    def _settle(self, parcels: list[Parcel]) -> None:
        for awaited, _callback in self._receipts:
            awaited.difference_update(parcels)
        # One at a time, since a callback may post.
        while due := next((each for each in self._receipts if not each[0]), None):
            self._receipts.remove(due)
            due[1]()


def _ready(turns: Turns, in_flight: InFlight) -> list[Lane]:
    return [
        lane
        for lane in turns.lanes()
        if not in_flight.is_bouncing(lane.address) and in_flight.link.reaches(lane.head.post.route)
    ]


def _stale(lane: list[Parcel], *, is_over: bool) -> list[Parcel]:
    """The passing lines that one person no longer needs."""
    passing = [parcel for parcel in lane if parcel.post.passing]
    if is_over or (passing and any(parcel.post.rank <= Rank.LATER for parcel in lane)):
        return passing
    return passing[:-1]


def _unshow(parcels: list[Parcel]) -> None:
    """Nobody may approve what perhaps nobody has seen."""
    for parcel in parcels:
        if parcel.post.shown:
            parcel.post.shown.clear()
