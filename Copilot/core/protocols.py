"""What the two threads see of each other. Each method may be called from the other thread."""

import threading
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Protocol

from .alert import Event
from .answer import Answer
from .audience import Audience, Readers
from .request import ConversationId, Line, Missed, Person, Request, Route


class Inbox(Protocol):
    """The agent, as the IRC edge sees it."""

    def start(self) -> None:
        """Gets ready for requests, in the background."""

    def submit(self, request: Request) -> None: ...

    def amend(self, request: Request, addition: Request) -> None:
        """A request has grown by `addition`, which stands alone if it is too late to start over."""

    def stored(self) -> None:
        """The store has something new for the search index, or to be erased from it."""

    def dismiss(self, where: Callable[[ConversationId], bool]) -> None:
        """Ends all work in those conversations."""


class Output(Protocol):
    """IRC, as the agent writes to it. Nothing here waits."""

    def say(
        self,
        route: Route,
        text: str,
        then: Callable[[], object] | None = None,
        *,
        passing: bool = False,
    ) -> None:
        """The plugin's words. `then` is called once the server has that person's lines.

        With `then` it is a last word, as urgent as an answer; without, it waits behind answers.
        A `passing` line, such as a place in line, is dropped if that person's answer, last word
        or next passing line is ready before it has gone.
        """

    def tell(self, route: Route, paragraphs: Iterable[str]) -> None:
        """Plain words that may take several lines."""

    def show(self, route: Route, text: str) -> None:
        """A command or diff, which must arrive exactly."""

    def act(
        self,
        route: Route,
        line: str,
        shown: threading.Event | None = None,
        *,
        passing: bool = False,
    ) -> None:
        """A line that fits, as an action: a form that the model's words never take.

        With `shown` it is as urgent as an answer.
        """

    def extend(self, answer: Answer, lines: list[str], *, complete: bool) -> None: ...

    def refuse(self, route: Route, person: Person, text: str) -> None:
        """Like `say`, but left out if it has been said too often."""

    def drop(self, routes: Collection[Route]) -> None: ...

    def alert(self, request: Request, event: Event, summary: str, detail: str = "") -> None: ...


@dataclass(frozen=True)
class Members:
    channel: str
    topic: str
    count: int
    names: tuple[str, ...]


@dataclass(frozen=True)
class Destination:
    route: Route
    readers: Readers
    nicks: frozenset[str] = frozenset()
    # Neither this conversation nor its asker, so the message must say who it is from.
    elsewhere: bool = False


class View(Protocol):
    """IRC, as the agent reads it, with the authority of the request's asker.

    A refusal is Trouble, worded for the model.
    """

    async def read(
        self, request: Request, channel: str, count: int
    ) -> tuple[tuple[Line, ...], Audience]: ...

    async def missed(
        self, request: Request, channel: str, count: int
    ) -> tuple[Missed, Audience]: ...

    async def members(self, request: Request, channel: str) -> tuple[Members, Audience]: ...

    async def channels(self, request: Request) -> tuple[list[tuple[str, int]], Audience]: ...

    async def destination(self, request: Request, target: str) -> Destination: ...

    async def approver_present(self, request: Request) -> bool: ...

    async def may_move(self, request: Request, channel: str) -> None: ...

    async def move(self, request: Request, channel: str, *, join: bool) -> None: ...


class Commands(Protocol):
    """The bot's own commands, run as the request's asker."""

    async def catalog(self, request: Request) -> str: ...

    async def resolve(self, request: Request, text: str) -> str:
        """The name of the command that `text` would run, or Trouble if it may not be run."""

    async def run(self, request: Request, text: str) -> tuple[list[str], bool]:
        """Its replies, and whether they are for the asker alone."""
