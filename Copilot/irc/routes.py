"""The way to a channel or a person: whether it is open, and how lines must go on it."""

import time
from typing import Any

from supybot import conf

from ..core.request import ConversationId, Route, Seat
from ..settings.values import value
from ..text.plain import size
from .names import fold

# The longest "!user@host" that servers give. The bot learns its own only by joining a channel.
_UNKNOWN_USERHOST = 76
# For a nick or cloak that grows between the making of a line and its sending.
_SLACK = 12


def is_connected(irc: Any) -> bool:
    # Not `afterConnect`, which waits for a message of the day that some servers never send.
    welcomed = irc and irc.server != "unset"
    return bool(welcomed and not irc.zombie and getattr(irc.driver, "connected", True))


def throttle() -> float:
    return float(conf.supybot.protocols.irc.throttleTime())


def next_turn(irc: Any) -> float:
    """Seconds until a line put in Limnoria's queue would leave it at once."""
    interval = throttle()
    remaining = float(irc.lastTake + interval - time.time())
    if remaining > 0:
        return min(remaining, interval) + 0.001
    return interval if irc.queue else 0.0


def line_width(irc: Any, target: str) -> int:
    """The bytes of text that fit in a line as others receive it."""
    sender = size(irc.prefix) if irc.state.channels else size(irc.nick) + _UNKNOWN_USERHOST
    return 512 - sender - size(f": PRIVMSG {target} :\r\n")


def route(
    irc: Any, conversation: ConversationId, target: str, seat: Seat | None, msgid: str = ""
) -> Route:
    channel = irc.stripChannelPrefix(target) if target else ""

    def core(group: Any) -> Any:
        return group.getSpecific(network=irc.network, channel=channel)()

    marker = value("marker", irc.network, channel)
    nick = seat.nick if seat else ""
    nick_prefix = bool(target and seat and core(conf.supybot.reply.withNickPrefix))
    by = conf.supybot.reply.whenAddressedBy
    prefix = next(iter([*core(by.chars), *core(by.strings), f"{irc.nick}: "])) if target else ""
    # In a channel any line may get the marker and nick, if other people's lines come before it.
    slack = max(_SLACK, size(f"{marker} {nick}: ")) if target else _SLACK
    return Route(
        conversation=conversation,
        target=target,
        seat=seat,
        width=line_width(irc, target or nick) - slack,
        opening=size(f"{marker} {nick}: " if nick_prefix else f"{marker} "),
        marker=marker,
        max_lines=value("maxLines", irc.network, channel),
        nick_prefix=nick_prefix,
        command_chars=core(by.chars),
        prefix=prefix,
        msgid=msgid,
    )


def channel_route(irc: Any, channel: str) -> Route:
    return route(irc, ConversationId(irc.network, fold(irc, channel)), channel, None)
