"""Follows the people who talk to the agent through nick changes, so answers reach only them."""

import time
from collections import OrderedDict
from typing import Any

from supybot import ircmsgs

from ..core.request import Seat
from .names import fold, shares_channel, userhost
from .routes import throttle

_MOST_SEATS = 5000
# For how long a sighting is trusted, of someone whose QUIT or NICK the bot would not see.
_FRESH_SECONDS = 2.0
_WHO_SECONDS = 10.0

Key = tuple[str, str]


def _key(irc: Any, nick: str) -> Key:
    return irc.network, fold(irc, nick)


class Roster:
    def __init__(self) -> None:
        self._seats: OrderedDict[Key, Seat] = OrderedDict()
        self._asked: dict[Key, float] = {}

    def seat(self, irc: Any, hostmask: str, *, live: bool) -> Seat:
        """The seat of `hostmask`, who is speaking now if `live`, or else spoke some time ago."""
        nick = hostmask.partition("!")[0]
        key = _key(irc, nick)
        seat = self._seats.get(key)
        if seat and seat.userhost != userhost(hostmask):
            if not live:
                return Seat(nick, userhost(hostmask), hostmask, gone=True)
            self.leave(irc, nick)
            seat = None
        self._seats[key] = seat = seat or Seat(nick, userhost(hostmask), hostmask)
        self._seats.move_to_end(key)
        if len(self._seats) > _MOST_SEATS:
            self._seats.popitem(last=False)[1].gone = True
        if live:
            seat.confirmed = time.monotonic()
        return seat

    def leave(self, irc: Any, nick: str) -> None:
        key = _key(irc, nick)
        self._asked.pop(key, None)
        if seat := self._seats.pop(key, None):
            seat.gone = True

    def rename(self, irc: Any, hostmask: str, new: str) -> None:
        old = hostmask.partition("!")[0]
        seat = self._seats.get(_key(irc, old))
        if seat and seat.userhost == userhost(hostmask):
            del self._seats[_key(irc, old)]
            self.leave(irc, new)
            seat.nick = new
            self._seats[_key(irc, new)] = seat
        else:
            self.leave(irc, new)

    def rehost(self, irc: Any, nick: str, user: str, host: str) -> None:
        if seat := self._seats.get(_key(irc, nick)):
            seat.userhost = f"{user}@{host}".lower()

    def holds_nick(self, irc: Any, seat: Seat) -> bool:
        """Whether the seat's nick is still its own, as far as the bot's channels show."""
        known = irc.state.nicksToHostmasks.get(seat.nick)
        return not seat.gone and known is not None and userhost(known) == seat.userhost

    def reachable(self, irc: Any, seat: Seat) -> bool:
        """Whether a private line would reach them. If that is unknown, it asks the server."""
        now = time.monotonic()
        if seat.gone:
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
