"""Whose words a line holds, as far as opt-outs go: its sender's, and someone's behind a bridge."""

from dataclasses import dataclass
from typing import Any

from ..core.i18n import _
from ..core.request import Seat
from ..irc.standins import Behind, behind_of
from ..store.optouts import OptOuts
from . import relays
from .identity import Identities, keys_of, relayed_keys
from .tracker import Tracker

_MOST_SENDERS = 10_000
# An action is kept as "/me ...".
_OPENERS = relays.OPENERS | {"/"}


def opted_out() -> str:
    return _("You have opted out, so the model has not seen that. To undo it: copilot optin")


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
    if person := behind_of(bridge):
        bridge, origin, names = person.bridge, person.origin, []
    elif relayed := relays.parse(text.removeprefix("/me ")):
        origin, names = relayed.origin, [Behind(relayed.name, relayed.origin, bridge)]
    else:
        return ()
    if origin:
        # "[dana] <b> is bold" may just as well be dana's.
        names.append(Behind(origin, "", bridge))
    return tuple(key for each in names for key in relayed_keys(network, each, account))
