"""What a session reports, in the plugin's own terms. `agent` names a subagent, if it is one's."""

from dataclasses import dataclass
from typing import Any

from .failures import Failure


@dataclass(frozen=True)
class Accepted:
    """The prompt has entered the history. What came before belongs to an earlier one."""

    # The place in the history, by which the prompt can be taken back.
    mark: str


@dataclass(frozen=True)
class StepStarted:
    """The model is called. The step ends when the tools that it asks for have run."""

    agent: str


@dataclass(frozen=True)
class StepEnded:
    agent: str


@dataclass(frozen=True)
class Context:
    """The runtime's own count of the tokens in the coming model request."""

    tokens: int
    history: int
    limit: int
    agent: str


@dataclass(frozen=True)
class Thinking:
    """The model is sending something, though nothing to show."""


@dataclass(frozen=True)
class Calling:
    """The model is sending a tool call."""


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
    agent: str


@dataclass(frozen=True)
class Spent:
    """What a model call cost. `input` is 0 if the provider did not say."""

    input: int
    cached: int
    output: int
    credits: float
    agent: str = ""
    model: str = ""
    # Why the model stopped: "length" and "content_filter" mean that it was cut off.
    finish: str = ""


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
    agent: str


@dataclass(frozen=True)
class ToolFinished:
    call: str
    ok: bool
    result: str
    # Of a command that it ran or looked at. There is no code while that is still running.
    shell: str = ""
    exit_code: int | None = None


@dataclass(frozen=True)
class ShellExited:
    """A command has ended in the background."""

    shell: str
    exit_code: int | None


@dataclass(frozen=True)
class CallFailed:
    """A model call failed. The runtime may try it again, from the start of its text."""

    failure: Failure
    agent: str


@dataclass(frozen=True)
class Failed:
    failure: Failure


@dataclass(frozen=True)
class Idle:
    pass


@dataclass(frozen=True)
class Lost:
    """The runtime has died or frozen."""


@dataclass(frozen=True)
class Said:
    """No event, but a prompt or a reply as a session's history has it."""

    at: float
    by_model: bool
    text: str


Event = (
    Accepted
    | StepStarted
    | StepEnded
    | Context
    | Thinking
    | Calling
    | Delta
    | Reply
    | Spent
    | Compacted
    | ToolStarted
    | ToolFinished
    | ShellExited
    | CallFailed
    | Failed
    | Idle
    | Lost
)
