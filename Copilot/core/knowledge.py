"""What a request may draw on, and what a search brings back."""

import zlib
from dataclasses import dataclass
from enum import StrEnum

from .audience import ANYONE, Audience, Voices

# Of passages, with a request or from one search.
MOST_BYTES = 3000


class Source(StrEnum):
    DOCS = "docs"
    NOTES = "notes"
    EXCHANGES = "exchanges"
    HISTORY = "history"


@dataclass(frozen=True)
class Knowledge:
    """What a channel knows. Without a `channel`, it is what is set for private conversations."""

    channel: str
    audience: Audience = ANYONE
    docs: tuple[str, ...] = ()
    docs_url: str = ""
    # The database of Limnoria's Factoids plugin.
    factoids: str = ""
    has_history: bool = False
    # Its own systemPrompt, for a member who asks in private.
    instructions: str = ""


@dataclass(frozen=True)
class Note:
    text: str
    at: float
    nick: str
    keys: tuple[str, ...]
    by_approver: bool
    audience: Audience
    number: int = 0


@dataclass(frozen=True)
class Reference:
    """Something that a search found, ready to be read."""

    source: Source
    title: str
    text: str
    # What an answer that uses it ends with.
    link: str = ""
    audience: Audience = ANYONE
    voices: Voices = frozenset()
    # The id of the exchange that it is from.
    exchange: int = 0

    @property
    def tag(self) -> str:
        """What the model cites it by. It is the same after a restart, as the session is."""
        return f"{zlib.crc32(self.link.encode(errors='replace')) % 16**5:05x}" if self.link else ""
