"""Follows the people who talk to the agent through changes of nick and host."""

import time
from collections import OrderedDict
from collections.abc import Callable, Container
from secrets import token_hex
from typing import Any

from supybot import ircmsgs

from ..core.request import Seat
from ..store.connections import PREFIX, RENEW_SECONDS, Connections
from .names import fold, nick_of, shares_channel, userhost
from .routes import throttle
from .standins import behind_of, is_relayed_seat

_MOST_SEATS = 5000
# For how long a sighting is trusted, of someone whose QUIT or NICK the bot would not see.
_FRESH_SECONDS = 2.0
_WHO_SECONDS = 10.0

Key = tuple[str, str]


def _key(irc: Any, nick: str) -> Key:
    return irc.network, fold(irc, nick)


class Roster:
    """A seat lasts until its connection is seen to end; one that is kept, across restarts too."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self._seats: OrderedDict[Key, Seat] = OrderedDict()
        # Apart, since a name behind a bridge is no claim to that nick.
        self._bridged: OrderedDict[Key, Seat] = OrderedDict()
        self._asked: dict[Key, float] = {}
        # Told the network, and the old and the new hostmask, of a seat that is kept.
        self.on_move: Callable[[str, str, str], None] = lambda network, old, new: None

    def seat(self, irc: Any, hostmask: str, *, live: bool) -> Seat:
        """The seat of `hostmask`, who is speaking now if `live`, or else spoke some time ago."""
        if behind_of(hostmask):
            return self._bridged_seat(irc, hostmask)
        nick = nick_of(hostmask)
        seat = self.find(irc, hostmask)
        if seat is None:
            seat = Seat(nick, userhost(hostmask), f"{PREFIX}{hostmask.lower()}#{token_hex(8)}")
            if self.at(irc, nick) and not live:
                seat.gone = True
                return seat
            self.leave(irc, nick)
        self._place(irc, seat)
        if live:
            seat.confirmed = time.monotonic()
        return seat

    def at(self, irc: Any, nick: str) -> Seat | None:
        """Whoever had that nick last, and has not been seen to give it up."""
        seat = self._seats.get(_key(irc, nick))
        if seat is None and (kept := self._connections.at(irc.network, nick)):
            seat = self._place(irc, Seat(nick, kept.userhost, kept.scope))
        return seat

    def find(self, irc: Any, hostmask: str) -> Seat | None:
        if behind_of(hostmask):
            return self._bridged.get((irc.network, userhost(hostmask)))
        nick = nick_of(hostmask)
        seat = self.at(irc, nick)
        if seat and seat.userhost == userhost(hostmask):
            return seat
        waiting = self._connections.get(irc.network, PREFIX + hostmask.lower())
        if waiting is None or waiting.nick:
            return None
        self.leave(irc, nick)
        seat = self._place(irc, Seat(nick, userhost(hostmask), waiting.scope))
        self.keep(irc, seat)
        return seat

    def keep(self, irc: Any, seat: Seat) -> None:
        """Stores the seat, which is about to own a history, a task or a choice about opting out."""
        if not (seat.gone or is_relayed_seat(seat)):
            self._connections.put(irc.network, seat.scope, seat.nick, seat.userhost)

    def review(self, irc: Any) -> None:
        """Keeps the seats of those who idle in the bot's channels from expiring."""
        for kept in self._connections.unseen_for(RENEW_SECONDS):
            known = irc.state.nicksToHostmasks.get(kept.nick)
            present = known and kept.network == irc.network and shares_channel(irc, kept.nick)
            if present and (seat := self.find(irc, known)):
                self.keep(irc, seat)

    def leave(self, irc: Any, nick: str) -> None:
        if seat := self.lose(irc, nick):
            self._connections.end(irc.network, seat.scope)

    def lose(self, irc: Any, nick: str) -> Seat | None:
        """They are out of reach, but may be back on the same connection."""
        key = _key(irc, nick)
        self._asked.pop(key, None)
        if seat := self.at(irc, nick):
            del self._seats[key]
            seat.gone = True
        return seat

    def move(self, irc: Any, old: str, new: str) -> None:
        """The connection with the hostmask `old` now has the hostmask `new`."""
        seat = self.find(irc, old)
        if _key(irc, nick_of(old)) != _key(irc, nick_of(new)):
            self.leave(irc, nick_of(new))
        if seat:
            del self._seats[_key(irc, seat.nick)]
            seat.nick, seat.userhost = nick_of(new), userhost(new)
            self._place(irc, seat)
            if self._connections.get(irc.network, seat.scope):
                self.keep(irc, seat)
                self.on_move(irc.network, old, new)

    def _place(self, irc: Any, seat: Seat) -> Seat:
        key = _key(irc, seat.nick)
        self._seats[key] = seat
        self._seats.move_to_end(key)
        if len(self._seats) > _MOST_SEATS:
            self._seats.popitem(last=False)[1].gone = True
        return seat

    def _bridged_seat(self, irc: Any, hostmask: str) -> Seat:
        key = irc.network, userhost(hostmask)
        seat = self._bridged.pop(key, None) or Seat("", key[1], f"{PREFIX}{key[1]}")
        seat.nick, self._bridged[key] = nick_of(hostmask), seat
        if len(self._bridged) > _MOST_SEATS:
            self._bridged.popitem(last=False)
        return seat

    def may_address(self, irc: Any, seat: Seat, members: Container[str]) -> bool:
        """Whether their nick, at the start of a line in a channel, means them and nobody else."""
        if is_relayed_seat(seat):
            return seat.nick not in members
        return seat.nick in members and self.holds_nick(irc, seat)

    def holds_nick(self, irc: Any, seat: Seat) -> bool:
        """Whether the seat's nick is still its own, as far as the bot's channels show."""
        known = irc.state.nicksToHostmasks.get(seat.nick)
        return not seat.gone and known is not None and userhost(known) == seat.userhost

    def reachable(self, irc: Any, seat: Seat) -> bool:
        """Whether a private line would reach them. If that is unknown, it asks the server."""
        now = time.monotonic()
        if seat.gone or is_relayed_seat(seat):
            return False
        if now - seat.confirmed < _FRESH_SECONDS or (
            shares_channel(irc, seat.nick) and self.holds_nick(irc, seat)
        ):
            return True
        key = _key(irc, seat.nick)
        if now - self._asked.get(key, -_WHO_SECONDS) >= _WHO_SECONDS:
            self._asked[key] = now
            irc.queueMsg(ircmsgs.who(seat.nick))
        return False

    def who_reply(self, irc: Any, nick: str, user: str, host: str) -> None:
        key = _key(irc, nick)
        seat = self._seats.get(key)
        if key in self._asked and seat and seat.userhost == f"{user}@{host}".lower():
            # The question took a turn of the throttle, so the line has to wait for the next.
            seat.confirmed = time.monotonic() + 2 * throttle()
            del self._asked[key]

    def who_end(self, irc: Any, nick: str) -> None:
        if _key(irc, nick) in self._asked:
            self.leave(irc, nick)
