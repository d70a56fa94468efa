"""A piece of text that can be searched for and cited."""

from dataclasses import dataclass

from .audience import ANYONE, Audience


@dataclass(frozen=True)
class Passage:
    text: str
    title: str = ""  # for docs, the path of headings
    link: str = ""  # what to cite: a URL, or a file's name
    at: float = 0.0  # Unix time, for chat, exchanges and notes
    speaker: str = ""
    keys: tuple[str, ...] = ()  # of the person who said it, for opt-outs
    audience: Audience = ANYONE
