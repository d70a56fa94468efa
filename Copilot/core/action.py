"""What a tool call would do."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from .audience import Readers


class Kind(Enum):
    # It changes nothing, and reaches nobody but this conversation and its asker.
    FREE = auto()
    READ = auto()
    WRITE = auto()
    SHELL = auto()
    WEB = auto()
    MCP = auto()
    # Writing to a third person, or joining or leaving a channel.
    IRC = auto()
    # Writing to another channel, where the asker could have written themselves.
    POST = auto()
    # A command of the bot's that the owner has listed.
    COMMAND = auto()
    # Compacting or clearing the history.
    HISTORY = auto()
    SUBAGENT = auto()
    # Starting a job.
    JOB = auto()


class Command(NamedTuple):
    """One in a line of them."""

    words: tuple[str, ...]
    # It only shows git's status, diff or log.
    looks: bool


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
    # What the audit keeps: what happened, without anyone's text.
    record: str = ""
    # Who would see the model's words, and by what name it calls them, if they go out on IRC.
    readers: Readers | None = None
    addressee: str = ""
    # A small change, exactly, on one line.
    preview: str = ""
    # All that a command line would run, if that is certain.
    commands: tuple[Command, ...] = ()

    @property
    def only_looks(self) -> bool:
        return bool(self.commands) and all(each.looks for each in self.commands)

    @property
    def may_change_files(self) -> bool:
        return self.kind in (Kind.WRITE, Kind.SHELL, Kind.MCP) and not self.only_looks
