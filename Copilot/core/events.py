"""What a session reports, in the plugin's own terms. `nested` marks a subagent's doing."""

from dataclasses import dataclass
from typing import Any

from .errors import Trouble


@dataclass(frozen=True)
class Accepted:
    """The prompt has entered the history. What came before belongs to an earlier one."""


@dataclass(frozen=True)
class StepStarted:
    """The model is called. The step ends when the tools that it asks for have run."""

    nested: bool


@dataclass(frozen=True)
class StepEnded:
    nested: bool


@dataclass(frozen=True)
class Context:
    """The runtime's own count of the tokens in the coming model request."""

    tokens: int
    history: int
    limit: int
    nested: bool


@dataclass(frozen=True)
class Thinking:
    """The model is sending something, though nothing to show."""


@dataclass(frozen=True)
class Delta:
    message: str
    text: str


@dataclass(frozen=True)
class Reply:
    """A whole message. One model call may give several; `last` marks its end."""

    message: str
    text: str
    calls: int
    last: bool
    nested: bool


@dataclass(frozen=True)
class Spent:
    """What a model call cost. `input` is 0 if the provider did not say."""

    input: int
    cached: int
    output: int
    credits: float


@dataclass(frozen=True)
class Compacted:
    spent: Spent
    before: int
    summary: str


@dataclass(frozen=True)
class ToolStarted:
    call: str
    tool: str
    arguments: Any
    nested: bool


@dataclass(frozen=True)
class ToolFinished:
    call: str
    ok: bool
    result: str


@dataclass(frozen=True)
class CallFailed:
    """A model call failed. The runtime may try it again, from the start of its text."""

    trouble: Trouble
    nested: bool


@dataclass(frozen=True)
class Failed:
    trouble: Trouble


@dataclass(frozen=True)
class Idle:
    pass


@dataclass(frozen=True)
class Lost:
    """The runtime has died or frozen."""


Event = (
    Accepted
    | StepStarted
    | StepEnded
    | Context
    | Thinking
    | Delta
    | Reply
    | Spent
    | Compacted
    | ToolStarted
    | ToolFinished
    | CallFailed
    | Failed
    | Idle
    | Lost
)
