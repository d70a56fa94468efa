"""Who someone is, and what authority they have.

A person's keys start with those that cannot be taken over: their services account, their bot user
and their connection. The last is their user@host, which others may share.
"""

from dataclasses import dataclass
from typing import Any

from supybot import ircdb, ircutils, world

from ..core.request import Person, Seat
from ..irc.names import nick_of, shares_channel, userhost
from ..irc.roster import Roster
from ..store.users import Users
from .approvers import Approvers
from .users import BotUsers, named

# A tag on a command: the seat of the one who sent it.
SEAT = "copilot.seat"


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
    if is_relayed(hostmask):
        return (f"{network} {hostmask.lower()}",)
    by_host = f"{network} {userhost(hostmask)}"
    return (f"{network} account:{account.lower()}", by_host) if account else (by_host,)


def is_relayed(hostmask: str) -> bool:
    """RELAYMSG gives all of a bridge's people its own user@host, under nicks such as a/matrix."""
    return "/" in nick_of(hostmask)


def is_approver(hostmask: str, approvers: frozenset[int]) -> bool:
    user = _bot_user(hostmask)
    return bool(user and (user.id in approvers or ircdb.checkCapability(hostmask, "owner")))


def history_owner(person: Person) -> str:
    """Whose a DM's history is: an account's, a bot user's or a connection's, never a name's."""
    return person.seat.scope if is_relayed(person.hostmask) else person.key.partition(" ")[2]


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
        *by_account, by_host = keys_of(network, hostmask, account)
        if is_relayed(hostmask):
            return (by_host,)
        user = _bot_user(hostmask)
        scopes = (user and self._users.scope(user), seat and seat.scope)
        return (*by_account, *(f"{network} {scope}" for scope in scopes if scope), by_host)

    def identify(self, irc: Any, msg: Any, channel: str, *, typed: bool) -> Person:
        hostmask = msg.prefix
        user = _bot_user(hostmask)
        account = "" if is_relayed(hostmask) else account_of(irc, msg)

        def has(capability: str) -> bool:
            return bool(user) and ircdb.checkCapability(hostmask, capability)

        # A timer replays an old message, whose nick or whole hostmask may be someone else's by now.
        seat = None if user or account else self._former_seat(irc, msg)
        seat = seat or self.roster.seat(irc, hostmask, live=typed)
        present = typed or (irc.state.nicksToHostmasks.get(msg.nick) == hostmask and not seat.gone)
        state = irc.state.channels.get(channel) if channel and present else None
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
            keys=self.keys(irc.network, hostmask, account, seat),
            user=str(user.name) if user else "",
            standing=frozenset(level for level, met in standing.items() if met),
            bot="bot" in msg.server_tags or "draft/bot" in msg.server_tags,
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
