"""How far a source is indexed, for doctor."""

from dataclasses import dataclass
from enum import StrEnum

MOST_NAMED = 50


class State(StrEnum):
    INDEXING = "indexing"
    READY = "ready"
    # The source as a whole could not be read. What was indexed before is still there.
    FAILED = "failed"


@dataclass(frozen=True)
class Progress:
    state: State = State.INDEXING
    documents: int = 0
    passages: int = 0
    # The first MOST_NAMED names, each with a clause that gives its cause; and how many there are.
    unreadable: tuple[tuple[str, str], ...] = ()
    unreadable_count: int = 0
    # A sentence each, or empty.
    limit: str = ""
    trouble: str = ""
    # When it was last read to the end, in seconds since the epoch.
    checked: float = 0.0
