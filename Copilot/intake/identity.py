"""Who someone is, and what authority they have."""

from typing import Any

from supybot import ircdb, ircutils

from ..core.request import Person, Seat
from ..irc.names import shares_channel, userhost


def account_of(irc: Any, msg: Any) -> str:
    if "account" in msg.server_tags or "account-tag" in irc.state.capabilities_ack:
        return msg.server_tags.get("account") or ""
    # Limnoria's table goes by nick, so it is right only while the bot can see the nick change.
    accounts = irc.state.nicksToAccounts
    account = accounts and accounts.get(msg.nick)
    current = account and irc.state.nicksToHostmasks.get(msg.nick) == msg.prefix
    return str(account) if current and shares_channel(irc, msg.nick) else ""


def keys_of(network: str, hostmask: str, account: str) -> tuple[str, ...]:
    if is_relayed(hostmask):
        return (f"{network} {hostmask.lower()}",)
    by_host = f"{network} {userhost(hostmask)}"
    return (f"{network} account:{account.lower()}", by_host) if account else (by_host,)


def is_relayed(hostmask: str) -> bool:
    """RELAYMSG gives all of a bridge's people its own user@host, under nicks such as a/matrix."""
    return "/" in hostmask.partition("!")[0]


def bot_user(hostmask: str) -> str:
    if is_relayed(hostmask) or not ircutils.isUserHostmask(hostmask):
        return ""
    try:
        user = ircdb.users.getUser(hostmask)
    except (KeyError, ValueError):
        return ""
    return "" if user.secure and not user.checkHostmask(hostmask, useAuth=False) else str(user.name)


def is_approver(hostmask: str, approvers: frozenset[str]) -> bool:
    user = bot_user(hostmask)
    return bool(user) and (user.lower() in approvers or ircdb.checkCapability(hostmask, "owner"))


def identify(
    irc: Any, msg: Any, channel: str, seat: Seat, approvers: frozenset[str], *, typed: bool
) -> Person:
    hostmask = msg.prefix
    user = bot_user(hostmask)
    account = "" if is_relayed(hostmask) else account_of(irc, msg)

    def has(capability: str) -> bool:
        return bool(user) and ircdb.checkCapability(hostmask, capability)

    # A timer replays an old message, whose nick may be someone else's by now.
    present = typed or irc.state.nicksToHostmasks.get(msg.nick) == hostmask
    state = irc.state.channels.get(channel) if channel and present else None
    op = bool(state and state.isOp(msg.nick)) or bool(channel and has(f"{channel},op"))
    approver = is_approver(hostmask, approvers)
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
        keys=keys_of(irc.network, hostmask, account),
        user=user,
        standing=frozenset(level for level, met in standing.items() if met),
        bot="bot" in msg.server_tags or "draft/bot" in msg.server_tags,
        typed=typed,
        op=typed and op,
        approver=typed and approver,
        admin=typed and has("admin"),
        owner=typed and has("owner"),
    )


def history_owner(person: Person) -> str:
    """Whose a DM's history is: an account's, a bot user's or a full hostmask's, never a nick's."""
    if len(person.keys) > 1:
        return person.key.partition(" ")[2]
    if person.user:
        return f"user:{person.user.lower()}"
    return f"mask:{person.seat.first_hostmask.lower()}"
