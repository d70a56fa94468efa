"""Joins the lines that come right behind a request to it. The request does not wait for them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..core.protocols import Inbox
from ..core.request import Request, Route, new_id
from ..policy.admission import LONGEST_REQUEST

# Servers and clients pace a paste, some to a line every two seconds.
GAP_SECONDS = 2.5
_LEAST_WAIT_SECONDS = 0.3
_MOST_LINES = 100

# A network, a message's target and its sender's hostmask.
Source = tuple[str, str, str]


@dataclass
class _Paste:
    request: Request
    at: float


def wait_for(text: str) -> float:
    """The seconds for which a request waits, as it announces a paste."""
    return GAP_SECONDS if text.endswith((":", "：", "```")) else 0.0


class Pastes:
    def __init__(self, inbox: Inbox, clock: Callable[[], float]) -> None:
        self._inbox = inbox
        self._clock = clock
        # Nearly always empty, which is all that an ordinary line has to find out.
        self.open: dict[Source, _Paste] = {}

    def begin(self, source: Source, request: Request) -> None:
        self._close(lambda paste: False)
        self.open[source] = _Paste(request, self._clock())

    def end(self, source: Source) -> None:
        self.open.pop(source, None)

    def answered(self, route: Route) -> None:
        """What they say once its answer has begun is no part of what they asked."""
        self._close(lambda paste: paste.request.route is route)

    def goes_on(self, source: Source) -> bool:
        self._close(lambda paste: False)
        return source in self.open

    def is_certain(self, source: Source) -> bool:
        """Whether one goes on that was announced, or has a line already."""
        text = self.open[source].request.text if self.goes_on(source) else ""
        return bool(wait_for(text)) or "\n" in text

    def add(self, source: Source, line: str) -> bool:
        """For a paste that `goes_on`. Returns whether there was room."""
        paste, now = self.open[source], self._clock()
        text = f"{paste.request.text}\n{line}"
        if len(text) > LONGEST_REQUEST or text.count("\n") > _MOST_LINES:
            self.end(source)
            return False
        # Long enough for the next line at this pace, so that each does not cost a model call.
        wait = min(_LEAST_WAIT_SECONDS + 1.5 * (now - paste.at), GAP_SECONDS)
        paste.request, paste.at = replace(paste.request, text=text, words=text, wait=wait), now
        alone = replace(paste.request, text=line, words=line, id=new_id())
        self._inbox.amend(paste.request, alone)
        return True

    def _close(self, is_over: Callable[[_Paste], bool]) -> None:
        """Those, and any that has had no line for too long."""
        earliest = self._clock() - GAP_SECONDS
        self.open = {
            source: paste
            for source, paste in self.open.items()
            if paste.at >= earliest and not is_over(paste)
        }
