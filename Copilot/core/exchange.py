"""A request and its whole answer. Together they are a conversation's memory."""

from dataclasses import dataclass

from .audience import ANYONE, Audience, Voices


@dataclass(frozen=True)
class Exchange:
    """One without a `nick` is a summary of all before it, which its `answer` holds."""

    at: float
    # The key of the one who asked.
    asker: str
    nick: str
    request: str
    # As much of the request as people wrote.
    words: str
    answer: str
    session: str = ""
    # Whether anyone but an approver may have had a say in it.
    guests: bool = True
    voices: Voices = frozenset()
    audience: Audience = ANYONE
    id: int = 0
