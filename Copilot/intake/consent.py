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


@dataclass(frozen=True)
class Consent:
    optouts: OptOuts
    identities: Identities
    tracker: Tracker

    def hear(self, irc: Any, hostmask: str, account: str, text: str) -> tuple[bool, Seat | None]:
        """Whether a line that is said now may be kept, and the seat that it came from."""
        self.tracker.see(irc, hostmask)
        seat = None
        # Only then is it worth looking through the bot's users.
        if self.optouts.reaches(keys_of(irc.network, hostmask, account)):
            seat = self.identities.roster.find(irc, hostmask)
            if self.optouts.covers(self.identities.keys(irc.network, hostmask, account, seat)):
                return False, None
        return not self.covers_relayed(irc.network, hostmask, account, text), seat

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
