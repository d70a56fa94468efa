"""What the bot and the child process say to each other, each as a line of JSON."""

from enum import StrEnum
from typing import NamedTuple

READY = b"ready\n"


class Format(StrEnum):
    MARKDOWN = "markdown"
    RST = "rst"
    TEXT = "text"
    HTML = "html"
    PDF = "pdf"
    SITEMAP = "sitemap"


class Flaw(StrEnum):
    """Why a document's own content cannot be read."""

    BINARY = "binary"
    DAMAGED = "damaged"
    LOCKED = "locked"
    NO_TEXT = "no text"
    TOO_LARGE = "too large"
    TOO_SLOW = "too slow"
    TOO_COMPLEX = "too complex"


class Flawed(Exception):
    def __init__(self, flaw: Flaw) -> None:
        self.flaw = flaw


class Job(NamedTuple):
    """The document's `size` bytes follow it. `name` is a file's name or a URL."""

    format: Format
    name: str
    charset: str
    size: int
    seconds: float


class Parsed(NamedTuple):
    """Each piece is a title, an anchor and a text. Only a document from a URL has links."""

    pieces: list[tuple[str, str, str]]
    links: list[str]
    flaw: str = ""
