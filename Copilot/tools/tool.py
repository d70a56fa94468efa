"""What a tool is, and what it sees of the task that calls it."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from pydantic import BaseModel

from ..core.action import Action, Kind
from ..core.audience import Audience
from ..core.blueprint import Result
from ..core.errors import Trouble
from ..core.knowledge import Note, Source
from ..core.protocols import Commands, Destination, View
from ..core.request import Line, Request, Route
from ..core.settings import WebSearch
from ..policy import teaching

HARMLESS = Action(Kind.FREE)


class References(Protocol):
    async def search(self, query: str, source: Source | None, since: float) -> str: ...

    async def lines(self, channel: str, most: int) -> list[Line]:
        """The latest of a channel's stored history, if it has one."""

    def note(self, number: int) -> Note: ...

    def remember(self, text: str, *, own: bool) -> Note: ...

    def forget(self, number: int) -> None: ...


class Web(Protocol):
    @property
    def audience(self) -> Audience:
        """Of all that the model could put into a query."""

    async def search(self, service: WebSearch, query: str) -> str: ...


class Context(Protocol):
    request: Request
    view: View
    commands: Commands
    afterwards: set[Literal["compact", "clear"]]

    @property
    def references(self) -> References: ...

    @property
    def web(self) -> Web: ...

    @property
    def sees_images(self) -> bool: ...

    @property
    def has_heard_only_approvers(self) -> bool:
        """Whether that is sure of all that people have written into the thread."""

    async def delegate(self, job: Request) -> int:
        """Starts a job, and returns its id."""

    @property
    def audience(self) -> Audience:
        """Who may see all that the thread has read."""

    def confirmed(self, words: str) -> None:
        """The asker has been told this, so a reply that only repeats it is left out."""

    def has_link(self, url: str) -> bool:
        """Whether a person wrote this URL, or a web search found it."""

    def send(self, to: Destination, markdown: str) -> None:
        """Posts the model's words."""

    def tell(self, route: Route, paragraphs: Iterable[str]) -> None:
        """Posts the plugin's."""

    async def ask(self, question: str, seconds: float) -> str | None:
        """The asker's next line, or None if it does not come in time."""

    async def confirm(self, question: str, text: str) -> str | None:
        """Like `ask`, but in the plugin's own form, with `text` exactly as it is."""


async def require_yes(context: Context, question: str, text: str) -> None:
    """A page or a line in the background can put the idea into the model's head."""
    answer = await context.confirm(question, text)
    if not (answer and teaching.is_yes(answer)):
        said = f"\nThey said:\n> {answer}" if answer else ""
        raise Trouble(f"Nothing is changed, as the asker did not say yes.{said}")


class Intent(NamedTuple):
    """What a call would do, and the way to do it once the gate has agreed."""

    action: Action
    run: Callable[[], Awaitable[Result]]
    # Asks the asker before the gate is asked, and raises Trouble unless they agree.
    consent: Callable[[], Awaitable[None]] | None = None


class NoArguments(BaseModel):
    pass


@dataclass(frozen=True)
class Tool:
    """`declare` changes nothing, and raises Trouble to refuse. `offered` must not depend on who
    in a conversation asks, or the prompt would change from turn to turn."""

    name: str
    description: str
    arguments: type[BaseModel]
    declare: Callable[[Context, Any], Awaitable[Intent]]
    offered: Callable[[Request], bool] = lambda request: True
    # How often it may be used in a task. 0 is no limit.
    most: int = 0
    in_jobs: bool = False
