"""Who may see what is said somewhere, and who would see what is sent there."""

from pathlib import Path
from typing import Any

from ..core.audience import ANYONE, Audience, Bound, Circle, Readers
from ..irc.channels import is_secret
from ..irc.names import fold
from ..settings import snapshot
from ..settings.values import value

# The prefixes of STATUSMSG, and the state's test of who gets such a message.
_RANKS = {"+": "isVoicePlus", "%": "isHalfopPlus", "@": "isOp"}


def audience_of(irc: Any, channel: str, rank: str = "") -> Audience:
    """Of the talk in a channel, or among those of a `rank` there."""
    name = fold(irc, channel)
    names = [name] * is_secret(irc, channel) + [rank + name] * bool(rank)
    return frozenset(Circle(Bound.MEMBERS, each) for each in names) if channel else ANYONE


def in_channel(irc: Any, channel: str, rank: str = "", *, own: bool) -> Readers:
    """`own` tells whether the text comes from that very conversation."""
    names = {circle.name for circle in audience_of(irc, channel, rank)}
    # Until the server has given the channel's modes, it is as closed as it was.
    if own and channel in irc.startedSync:
        names.add(fold(irc, channel))
    workspace, mcp_file = (
        value(name, irc.network, channel) for name in ("workspace", "mcpServers")
    )
    equipment = {workspace and str(Path(workspace).expanduser().resolve()), mcp_file}
    allow = snapshot.allow(irc.network, channel)
    return Readers(frozenset(names), frozenset(equipment), allow, own and allow == "approvers")


def person(irc: Any, nick: str, *, trusted: bool) -> Readers:
    """Whoever has `nick` now."""
    names = {
        rank + fold(irc, channel)
        for channel, state in irc.state.channels.items()
        if nick in state.users
        for rank in ("", "~", "&", *_RANKS)
        if has_rank(state, nick, rank)
    }
    return Readers(frozenset(names), trusted=trusted)


def has_rank(state: Any, nick: str, rank: str) -> bool:
    # Limnoria counts the ranks above op as op.
    return bool(getattr(state, _RANKS.get(rank, "isOp"))(nick)) if rank else nick in state.users
