"""The agent thread's only way to IRC. Every method may be called from any thread."""

import threading
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import ParamSpec, TypeVar

from ..alerts.events import Alert, Event
from ..core.answer import Answer
from ..core.futures import fulfil
from ..core.request import Request, Route
from ..intake.intake import Intake
from ..irc.mainthread import MainThread
from ..text.plain import one_line
from .outbox import Outbox
from .pager import Pager
from .wire import Post, Style

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Bridge:
    main: MainThread
    outbox: Outbox
    pager: Pager
    intake: Intake

    def say(
        self,
        route: Route,
        text: str,
        then: Callable[[], object] | None = None,
        shown: threading.Event | None = None,
    ) -> None:
        """`then` is called on the main thread, once the server has that person's lines so far."""
        self.main.call(self.outbox.say, route, text, then, shown)

    def say_exactly(self, route: Route, line: str, shown: threading.Event) -> None:
        """A line that already fits and is legal, behind the marker."""
        self.main.call(self.outbox.post, Post(route, line, Style.OPENING, shown))

    def act(self, route: Route, text: str) -> None:
        self.main.call(self.outbox.post, Post(route, one_line(text, 200), Style.ACTION))

    def extend(self, answer: Answer, lines: list[str], *, complete: bool) -> None:
        self.main.call(self.pager.extend, answer, lines, complete=complete)

    def tell(self, route: Route, paragraphs: Iterable[str]) -> None:
        self.main.call(self.pager.tell, route, tuple(paragraphs))

    def refuse(self, request: Request, text: str) -> None:
        self.main.call(self.intake.refuse, request.route, request.asker, text)

    def drop(self, routes: Collection[Route]) -> None:
        self.main.call(self.pager.drop, lambda route: any(route is each for each in routes))

    def alert(self, request: Request, event: Event, summary: str, detail: str = "") -> None:
        conversation = request.conversation
        channel = request.route.target or None
        alert = Alert(event, conversation.network, channel, summary, detail, request.secret)
        self.main.call(
            self.intake.alerter.send, conversation.network, request.settings.alerting, alert
        )

    def ask(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> "Future[T]":
        """Runs `function` on the main thread, for its result."""
        future: Future[T] = Future()
        self.main.call(fulfil, future, partial(function, *args, **kwargs))
        return future
