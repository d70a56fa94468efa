"""Who someone is, and what authority they have.

A person's keys start with those that cannot be taken over: their services account, their bot user
and their connection. The last is their user@host, which others may share.
"""

from dataclasses import dataclass
from typing import Any

from supybot import ircdb, ircutils, world

from ..core.request import Person, Seat
from ..irc.names import matches, nick_of, shares_channel, userhost
from ..irc.roster import Roster
from ..irc.standins import Behind, behind_of, is_relayed
from ..settings.values import value
from ..store.users import Users
from .approvers import Approvers
from .users import BotUsers, named

# A tag on a command: the seat of the one who sent it.
SEAT = "copilot.seat"
BOT_FLAGS = frozenset({"bot", "draft/bot"})


def account_of(irc: Any, msg: Any) -> str:
    if "account" in msg.server_tags or "account-tag" in irc.state.capabilities_ack:
        return msg.server_tags.get("account") or ""
    # Limnoria's table goes by nick, so it is right only while the bot can see the nick change.
    accounts = irc.state.nicksToAccounts
    account = accounts and accounts.get(msg.nick)
    current = account and irc.state.nicksToHostmasks.get(msg.nick) == msg.prefix
    return str(account) if current and shares_channel(irc, msg.nick) else ""


def keys_of(network: str, hostmask: str, account: str) -> tuple[str, ...]:
    """Those of someone's keys that a line shows by itself."""
    if behind := behind_of(hostmask):
        return relayed_keys(network, behind, account)
    if is_relayed(hostmask):
        return (f"{network} {hostmask.lower()}",)
    by_host = f"{network} {userhost(hostmask)}"
    return (f"{network} account:{account.lower()}", by_host) if account else (by_host,)


def relayed_keys(network: str, behind: Behind, account: str) -> tuple[str, ...]:
    """The first is that name, from that service, through that very bridge.

    The others hold if the bridge changes its nick, its host or its labels.
    """
    name, bridge = behind.name.casefold(), behind.bridge
    shown = keys_of(network, bridge, account)
    surest = shown[0] if account else f"{network} {bridge.lower()}"
    loose = (*shown, f"{network} {nick_of(bridge).lower()}")
    return (
        f"{surest} [{behind.origin.casefold()}] <{name}>",
        *(f"{key} <{name}>" for key in loose),
    )


def is_bridge(irc: Any, channel: str, hostmask: str) -> bool:
    masks = value("relays", irc.network, channel) if channel else ()
    return any(matches(irc, mask, hostmask if "!" in mask else nick_of(hostmask)) for mask in masks)


def is_approver(hostmask: str, approvers: frozenset[int]) -> bool:
    user = _bot_user(hostmask)
    return bool(user and (user.id in approvers or ircdb.checkCapability(hostmask, "owner")))


def history_owner(person: Person) -> str:
    """Whose a DM's history is: an account's, a bot user's or a connection's, never a name's."""
    return person.seat.scope if is_relayed(person.hostmask) else person.key.partition(" ")[2]


def speaker_of(hostmask: str) -> str:
    """Tells people apart well enough to see whether they take turns."""
    return hostmask if is_relayed(hostmask) else userhost(hostmask)


def _bot_user(hostmask: str) -> Any:
    user = not is_relayed(hostmask) and ircutils.isUserHostmask(hostmask) and named(hostmask)
    if not user or (user.secure and not user.checkHostmask(hostmask, useAuth=False)):
        return None
    return user


@dataclass
class Identities:
    roster: Roster
    store: Users

    def __post_init__(self) -> None:
        self._users = BotUsers(self.store)
        self.approvers = Approvers(self.store, self._users)

    def review(self) -> None:
        """Takes up what has changed in the bot's users and lists of approvers."""
        self._users.review()
        self.approvers.review()
        for irc in world.ircs:
            self.roster.review(irc)

    def keys(self, network: str, hostmask: str, account: str, seat: Seat | None) -> tuple[str, ...]:
        shown = keys_of(network, hostmask, account)
        if is_relayed(hostmask):
            return shown
        *by_account, by_host = shown
        user = _bot_user(hostmask)
        scopes = (user and self._users.scope(user), seat and seat.scope)
        return (*by_account, *(f"{network} {scope}" for scope in scopes if scope), by_host)

    def identify(self, irc: Any, msg: Any, channel: str, *, typed: bool) -> Person:
        hostmask = msg.prefix
        # A bridge's line that names nobody may be anyone's too.
        relayed = is_relayed(hostmask) or is_bridge(irc, channel, hostmask)
        user = None if relayed else _bot_user(hostmask)
        account = "" if relayed else account_of(irc, msg)

        def has(capability: str) -> bool:
            return bool(user) and ircdb.checkCapability(hostmask, capability)

        # A timer replays an old message, whose nick or whole hostmask may be someone else's by now.
        seat = None if user or account else self._former_seat(irc, msg)
        seat = seat or self.roster.seat(irc, hostmask, live=typed)
        present = typed or (irc.state.nicksToHostmasks.get(msg.nick) == hostmask and not seat.gone)
        state = irc.state.channels.get(channel) if channel and present and not relayed else None
        op = bool(state and state.isOp(msg.nick)) or bool(channel and has(f"{channel},op"))
        approver = bool(user) and is_approver(hostmask, self.approvers.ids(irc.network, channel))
        voiced = bool(state and state.isVoicePlus(msg.nick))
        standing = {
            "everyone": True,
            "registered": bool(user or account) or op,
            "voiced": voiced or op or approver,
            "ops": op or approver,
            "approvers": approver,
        }
        return Person(
            nick=msg.nick,
            hostmask=hostmask,
            seat=seat,
            keys=self.keys(irc.network, hostmask, account_of(irc, msg), seat),
            user=str(user.name) if user else "",
            standing=frozenset(level for level, met in standing.items() if met),
            bot=not (is_relayed(hostmask) or BOT_FLAGS.isdisjoint(msg.server_tags)),
            relayed=relayed,
            typed=typed,
            op=typed and op,
            approver=typed and approver,
            admin=typed and has("admin"),
            owner=typed and has("owner"),
        )

    def _former_seat(self, irc: Any, msg: Any) -> Seat | None:
        """The seat that the message came from, if that connection has ended since."""
        seat: Seat | None = msg.tagged(SEAT)
        if not (seat and seat.gone):
            return None
        current = self.roster.find(irc, msg.prefix)
        return None if current and current.scope == seat.scope else seat
