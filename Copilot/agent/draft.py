"""One reply on its way to IRC, and to its page."""

import time
from collections.abc import Callable

from ..core.answer import Answer
from ..core.page import Page
from ..core.request import Request, Route
from ..store.pages import Pages, new_token
from ..text.stream import LineStream
from .progress import Progress


class Draft:
    def __init__(
        self,
        route: Route,
        nicks: frozenset[str],
        *,
        request: Request,
        progress: Progress,
        pages: Pages,
        extend: Callable[..., None],
    ) -> None:
        self.lines = 0
        self._request = request
        self._progress = progress
        self._pages = pages
        self._extend = extend
        self._parts: list[str] = []
        page_url = request.settings.page_url
        self._token = new_token() if page_url else ""
        self._answer = Answer(route, page_url + self._token)
        # The marker is added when the line is sent. It is given here too because a line behind
        # it needs no guard against passing for a command.
        self._opening = f"{route.marker} " if route.marker else ""
        self._stream = LineStream(
            self._answer.width,
            page=route.max_lines,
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
        text = "".join(self._parts)
        self.finish("…" if text.strip() and not text.endswith("\n") else "")

    def _post(self, lines: list[str], *, complete: bool) -> None:
        if lines and not self.lines:
            lines[0] = lines[0].removeprefix(self._opening)
        route, request = self._answer.route, self._request
        overflowed = self.lines > route.max_lines
        self.lines += len(lines)
        # The page must exist by the time its link is sent, so it is also saved unfinished.
        if self._token and self.lines > route.max_lines and (complete or not overflowed):
            # The request is not for the eyes of those to whom a tool writes.
            here = route.conversation == request.conversation
            title, steps = (request.text, self._progress.steps) if here else ("", [])
            page = Page(title, "".join(self._parts).strip(), tuple(steps), time.time())
            self._pages.put(self._token, request.conversation, page)
        self._progress.spoke()
        self._extend(self._answer, lines, complete=complete)
