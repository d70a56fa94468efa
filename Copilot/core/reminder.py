"""A reminder, as it is asked for and as it is stored. Times are seconds since the epoch."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from .audience import ANYONE, Audience
from .request import ConversationId


class Period(NamedTuple):
    """One of the first three is set. With `weekdays`, of which Monday is 0, only those count."""

    seconds: int = 0
    days: int = 0
    months: int = 0
    weekdays: tuple[int, ...] = ()


class Series(NamedTuple):
    """`start` is an ISO time on the wall clock of `zone`."""

    start: str
    zone: str
    period: Period


class Timing(NamedTuple):
    """Without a `due` time, it is when the recipient next speaks."""

    due: float | None = None
    series: Series | None = None
    # The time zone that the words named, and the words that named it.
    zone: str = ""
    zone_words: str = ""
    # Whether it would have been another moment in another zone.
    is_local: bool = False


class Wish(NamedTuple):
    """What the model has made of a request. `links` are those of its text that a person wrote."""

    text: str
    to: str
    timing: Timing
    audience: Audience
    links: str


class Party(NamedTuple):
    """Someone who is known again by any one of `keys`, and never by their nick."""

    hostmask: str
    keys: tuple[str, ...]

    @property
    def nick(self) -> str:
        return self.hostmask.partition("!")[0]

    def has_any(self, keys: Iterable[str]) -> bool:
        return not set(self.keys).isdisjoint(keys)


@dataclass(frozen=True)
class Reminder:
    conversation: ConversationId
    text: str
    setter: Party
    recipient: Party
    # What the setter's limits and opt-out go by.
    keys: tuple[str, ...]
    at: float
    due: float
    # In which its times are shown. Empty for UTC.
    zone: str = ""
    series: Series | None = None
    # It is due from the start, and is said only once its recipient speaks.
    is_memo: bool = False
    # Its text is a request to the model.
    asks: bool = False
    links: str = ""
    audience: Audience = ANYONE
    # It is due, but its recipient has not been there.
    waiting: bool = False
    id: int = 0

    @property
    def is_own(self) -> bool:
        return self.setter == self.recipient
