"""Whose words a line holds, as far as opt-outs go: its sender's, and someone's behind a bridge."""

from dataclasses import dataclass
from typing import Any

from ..core.i18n import _
from ..core.request import Seat
from ..irc.names import nick_of
from ..store.optouts import OptOuts
from . import relays
from .identity import Identities, keys_of
from .relays import Relayed
from .tracker import Tracker

_MOST_SENDERS = 10_000
# An action is kept as "/me ...".
_OPENERS = relays.OPENERS | {"/"}


def opted_out() -> str:
    return _("You have opted out, so the model has not seen that. To undo it: copilot optin")


def relayed_keys(network: str, bridge: str, account: str, relayed: Relayed) -> tuple[str, ...]:
    """The first is that name, from that service, through that very bridge.

    The others hold if the bridge changes its nick, its host or its labels.
    """
    name = relayed.name.casefold()
    shown = keys_of(network, bridge, account)
    surest = shown[0] if account else f"{network} {bridge.lower()}"
    loose = (*shown, f"{network} {nick_of(bridge).lower()}")
    return (
        f"{surest} [{relayed.origin.casefold()}] <{name}>",
        *(f"{key} <{name}>" for key in loose),
    )


@dataclass
class Consent:
    optouts: OptOuts
    identities: Identities
    tracker: Tracker

    def __post_init__(self) -> None:
        # Nearly all lines come from senders whom no opt-out reaches, so that is remembered.
        self._unreached: set[tuple[str, str, str]] = set()
        self._changes = 0

    def hear(self, irc: Any, hostmask: str, account: str, text: str) -> tuple[bool, Seat | None]:
        """Whether a line that is said now may be kept, and the seat that it came from."""
        if self._changes != self.optouts.changes or len(self._unreached) > _MOST_SENDERS:
            self._unreached, self._changes = set(), self.optouts.changes
        seat, sender = None, (irc.network, hostmask, account)
        if sender not in self._unreached:
            self.tracker.see(irc, hostmask)
            if not self.optouts.reaches(keys_of(*sender)):
                self._unreached.add(sender)
            elif self.optouts.covers(
                self.identities.keys(*sender, seat := self.identities.roster.find(irc, hostmask))
            ):
                return False, None
        return not (text[:1] in _OPENERS and self.covers_relayed(*sender, text)), seat

    def covers_relayed(self, network: str, bridge: str, account: str, text: str) -> bool:
        return self.optouts.covers(behind(network, bridge, account, text))


def behind(network: str, bridge: str, account: str, text: str) -> tuple[str, ...]:
    """The keys of the person whose words the line passes on, if it has that form."""
    relayed = relays.parse(text.removeprefix("/me "))
    if relayed is None:
        return ()
    keys = relayed_keys(network, bridge, account, relayed)
    if relayed.origin:
        # "[dana] <b> is bold" may just as well be dana's.
        keys += relayed_keys(network, bridge, account, Relayed(relayed.origin, text))
    return keys
