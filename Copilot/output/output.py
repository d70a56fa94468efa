"""The agent thread's only way to write to IRC. Every method may be called from any thread."""

import threading
import time
from collections.abc import Callable, Collection, Iterable

from ..alerts.events import Alert
from ..core.alert import Event
from ..core.answer import Answer
from ..core.request import Person, Request, Route
from ..irc.mainthread import MainThread
from ..policy.pacing import Refusals
from .alerter import Alerter
from .outbox import Outbox
from .pager import Pager
from .wire import Post, Style


class IrcOutput:
    def __init__(self, main: MainThread, outbox: Outbox, pager: Pager, alerter: Alerter) -> None:
        self._main = main
        self._outbox = outbox
        self._pager = pager
        self._alerter = alerter
        self._refusals = Refusals()

    def say(
        self,
        route: Route,
        text: str,
        then: Callable[[], object] | None = None,
        *,
        passing: bool = False,
    ) -> None:
        self._main.call(self._outbox.say, route, text, then, passing=passing)

    def tell(self, route: Route, paragraphs: Iterable[str]) -> None:
        self._main.call(self._pager.tell, route, tuple(paragraphs))

    def show(self, route: Route, text: str) -> None:
        self._main.call(self._pager.show, route, text)

    def act(
        self,
        route: Route,
        line: str,
        shown: threading.Event | None = None,
        *,
        passing: bool = False,
    ) -> None:
        self._main.call(self._outbox.post, Post(route, line, Style.ACTION, shown, passing=passing))

    def extend(self, answer: Answer, lines: list[str], *, complete: bool) -> None:
        self._main.call(self._pager.extend, answer, lines, complete=complete)

    def refuse(self, route: Route, person: Person, text: str) -> None:
        self._main.call(self._refuse, route, person, text)

    def drop(self, routes: Collection[Route]) -> None:
        self._main.call(self._pager.drop, lambda route: any(route is each for each in routes))

    def alert(self, request: Request, event: Event, summary: str, detail: str = "") -> None:
        network, channel = request.conversation.network, request.route.target or None
        alert = Alert(event, network, channel, summary, detail, private=bool(request.audience))
        self._main.call(self._alerter.send, network, request.settings.alerting, alert)

    def _refuse(self, route: Route, person: Person, text: str) -> None:
        now = time.monotonic()
        # The owner repeats a question to see whether a change of settings has helped.
        if person.owner or self._refusals.worth_saying(route.conversation, person, text, now):
            self._outbox.say(route, text)
