"""What a session is made from, and what it asks of whoever runs a task in it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from .audience import Audience, Voices
from .events import Event
from .settings import Access


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Blueprint:
    """A session whose blueprint has changed is resumed under the new one."""

    access: Access
    instructions: str
    tools: tuple[ToolSpec, ...] = ()
    vision: bool = True
    window: int | None = None
    workspace: Path | None = None
    # If that is a job's copy: the real workspace, and the home that lasts as long as the job.
    origin: Path | None = None
    home: Path | None = None
    sandbox: bool = True
    hidden: tuple[Path, ...] = ()
    read_paths: tuple[str, ...] = ()
    mcp_servers: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False)
    # Why the file's other servers are left out.
    mcp_problems: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdict:
    allowed: bool
    reason: str = ""
    # What to run the tool with instead, if anything.
    arguments: Any = None


@dataclass(frozen=True)
class Result:
    text: str
    ok: bool = True
    image: bytes | None = None
    mime: str = ""
    # Who may see it, if it holds other people's words.
    audience: Audience | None = None
    voices: Voices = frozenset()


class Handler(Protocol):
    def on_event(self, event: Event) -> None: ...

    async def decide(self, tool: str, arguments: Any, call: str) -> Verdict:
        """Called before every tool call, of whatever kind and by whichever agent."""

    async def call(self, tool: str, arguments: Any) -> Result:
        """Runs one of the blueprint's tools."""

    async def done(self, tool: str, arguments: Any) -> None:
        """Called after every call that was allowed, with what it was run with."""

    def interjections(self) -> list[str]:
        """Takes the messages that the model should see before its next step."""
