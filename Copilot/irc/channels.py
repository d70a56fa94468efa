"""What the bot knows of a channel."""

from typing import Any

from supybot import ircutils


def is_secret(irc: Any, channel: str) -> bool:
    """Whether outsiders cannot just walk in and read it."""
    state = irc.state.channels.get(channel)
    return state is None or any(mode in state.modes for mode in "spik")


def member_nicks(irc: Any, channel: str) -> frozenset[str]:
    state = irc.state.channels.get(channel)
    return frozenset(map(str.lower, state.users if state else ()))


def topic_of(irc: Any, channel: str) -> str:
    state = irc.state.channels.get(channel)
    return str(ircutils.stripFormatting(state.topic)) if state else ""
