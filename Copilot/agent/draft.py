"""One reply on its way to IRC, and to its page."""

import time

from ..core.answer import Answer
from ..core.page import Page
from ..core.request import Request, Route
from ..store.pages import new_token
from ..text.reasoning import without_reasoning
from ..text.stream import LineStream
from .shared import Shared
from .trail import Trail


class Draft:
    def __init__(
        self, request: Request, shared: Shared, trail: Trail, route: Route, nicks: frozenset[str]
    ) -> None:
        self.lines = 0
        self._request = request
        self._shared = shared
        self._trail = trail
        self._parts: list[str] = []
        page_url = request.settings.page_url
        self._token = new_token() if page_url else ""
        self.answer = Answer(route, page_url + self._token)
        # The marker is added when the line is sent. It is given here too because a line behind
        # it needs no guard against passing for a command.
        self._opening = f"{route.marker} " if route.marker else ""
        self._stream = LineStream(
            self.answer.width,
            opening=self._opening,
            is_nick=lambda word: word.lower() in nicks,
            command_chars=route.command_chars,
        )

    def feed(self, text: str) -> None:
        self._parts.append(text)
        if lines := self._stream.feed(text):
            self._post(lines, complete=False)

    def finish(self, text: str = "") -> None:
        self._parts.append(text)
        self._post(self._stream.feed(text) + self._stream.close(), complete=True)

    def break_off(self) -> None:
        """Sends what there is, with a mark if that ends in the middle of a line."""
        text = without_reasoning("".join(self._parts))
        self.finish("…" if text.strip() and not self._parts[-1].endswith("\n") else "")

    def _post(self, lines: list[str], *, complete: bool) -> None:
        if lines and not self.lines:
            lines[0] = lines[0].removeprefix(self._opening)
        shown = self.answer.route.max_lines
        overflowed = self.lines > shown
        self.lines += len(lines)
        # The page must exist by the time its link is sent, so it is also saved unfinished.
        if self._token and self.lines > shown and (complete or not overflowed):
            text = without_reasoning("".join(self._parts))
            # The request is not for the eyes of those to whom a tool writes.
            here = self.answer.route.conversation == self._request.conversation
            title, steps = (self._request.text, self._trail.steps) if here else ("", [])
            page = Page(title, text, tuple(steps), time.time())
            self._shared.store.pages.put(self._token, self._request.conversation, page)
        self._trail.spoke()
        self._shared.bridge.extend(self.answer, lines, complete=complete)
