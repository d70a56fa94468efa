"""Carries people's seats and opt-outs through changes of nick, host and account."""

import re
import time
from typing import Any, NamedTuple

from ..irc.names import fold, nick_of, userhost
from ..irc.standins import is_relayed
from ..store.optouts import OptOuts, nick_key
from .identity import Identities, account_of

# The reasons that servers give. They mark a reason of a user's own, as with "Quit:".
_NETSPLIT = re.compile(r"[\w*-]+(\.[\w*-]+)+ [\w*-]+(\.[\w*-]+)+")
_NEW_HOST = re.compile(r"changing (host|ident|user)\w*|registered", re.IGNORECASE)
_REJOIN_SECONDS = 10.0
_MOST_MOVES = 1000


class _Quit(NamedTuple):
    hostmask: str
    keys: tuple[str, ...]
    # Without CHGHOST, a server shows a new host as a QUIT and a JOIN.
    simulated: bool
    at: float


class Tracker:
    """A seat follows only what is surely the same connection. An opt-out also follows a guess."""

    def __init__(self, identities: Identities, optouts: OptOuts) -> None:
        self._identities = identities
        self._roster = identities.roster
        self._optouts = optouts
        self._last_quit: dict[str, _Quit] = {}
        self._became: dict[tuple[str, str], str] = {}

    def move(self, irc: Any, msg: Any, new: str) -> None:
        """The sender of a NICK or CHGHOST now has the hostmask `new`."""
        account = irc.state.nicksToAccounts.get(nick_of(new)) or ""
        old = self._keys(irc, msg.prefix, account)
        self._roster.move(irc, msg.prefix, new)
        self._follow(irc, old, new, self._keys(irc, new, account))
        self._became[irc.network, msg.prefix] = new
        self._became.pop((irc.network, new), None)
        if len(self._became) > _MOST_MOVES:
            del self._became[next(iter(self._became))]

    def latest(self, irc: Any, hostmask: str) -> str:
        """The hostmask that the connection which lately had this one goes by now."""
        while new := self._became.get((irc.network, hostmask)):
            hostmask = new
        return hostmask

    def login(self, irc: Any, msg: Any) -> None:
        if (account := msg.args[0]) != "*":
            old = self._keys(irc, msg.prefix, "")
            self._follow(irc, old, msg.prefix, self._keys(irc, msg.prefix, account))

    def quit(self, irc: Any, msg: Any) -> None:
        reason = msg.args[0] if msg.args else ""
        simulated = bool(_NEW_HOST.fullmatch(reason))
        keys = self._keys(irc, msg.prefix, account_of(irc, msg))
        self._last_quit[irc.network] = _Quit(msg.prefix, keys, simulated, time.monotonic())
        # A seat that is known only by its hostmask must be found before it can end.
        self._roster.find(irc, msg.prefix)
        if _NETSPLIT.fullmatch(reason):
            self._roster.lose(irc, msg.nick)
        elif not simulated:
            self._roster.leave(irc, msg.nick)

    def join(self, irc: Any, msg: Any) -> None:
        self._became.pop((irc.network, msg.prefix), None)
        last = self._last_quit.get(irc.network)
        if last and nick_of(last.hostmask) == msg.nick:
            del self._last_quit[irc.network]
            prompt = time.monotonic() - last.at < _REJOIN_SECONDS
            if prompt and last.simulated:
                self._roster.move(irc, last.hostmask, msg.prefix)
                keys = self._keys(irc, msg.prefix, account_of(irc, msg))
                self._follow(irc, last.keys, msg.prefix, keys)
            elif last.simulated:
                self._roster.leave(irc, msg.nick)
            elif prompt and last.hostmask.startswith(f"{msg.nick}!{msg.user}@"):
                self._guess(irc, last.keys, msg.prefix)
        self.see(irc, msg.prefix)

    def see(self, irc: Any, hostmask: str) -> None:
        """Notices a nick at a new host: a newcomer, or a cloak that came out of the bot's sight."""
        nick = nick_of(hostmask)
        seat = None if is_relayed(hostmask) else self._roster.at(irc, nick)
        if seat and seat.userhost != userhost(hostmask):
            self._guess(irc, self._keys(irc, f"{nick}!{seat.userhost}", ""), hostmask)
            self._roster.leave(irc, nick)

    def _guess(self, irc: Any, old: tuple[str, ...], hostmask: str) -> None:
        if not is_relayed(hostmask):
            self._follow(irc, old, hostmask, self._keys(irc, hostmask, "")[-1:])

    def _follow(self, irc: Any, old: tuple[str, ...], hostmask: str, new: tuple[str, ...]) -> None:
        if old:
            self._optouts.follow(old, (*new, nick_key(irc.network, fold(irc, nick_of(hostmask)))))

    def _keys(self, irc: Any, hostmask: str, account: str) -> tuple[str, ...]:
        """None while nobody has opted out, which spares a look at the bot's users."""
        if not self._optouts:
            return ()
        return self._identities.keys(
            irc.network, hostmask, account, self._roster.find(irc, hostmask)
        )
