"""What a tool call would do."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


class Kind(Enum):
    # The plugin's own tools, which keep their own rules, and the runtime's book-keeping.
    FREE = auto()
    READ = auto()
    WRITE = auto()
    SHELL = auto()
    WEB = auto()
    MCP = auto()
    # Writing to a third person, or joining or leaving a channel.
    IRC = auto()


@dataclass(frozen=True)
class Action:
    kind: Kind
    summary: str = ""
    detail: str = ""
    # Actions with the same `like` are covered by one approval for the task. Empty for none.
    like: str = ""
    # It reads or changes a secret file, or changes one that runs code later.
    secret: bool = False
    runs_later: bool = False
    files: tuple[str, ...] = ()
    # What the tool should be run with, where that differs from what the model gave.
    arguments: Any = None
