"""Decides which of the model's words go to IRC, and when."""

import re

from ..core import events
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Request, Route
from ..text.reasoning import without_reasoning
from .draft import Draft
from .shared import Shared
from .trail import Trail

# Text streams before it is known whether a tool call follows it. After this many replies that
# turned out to be remarks on the way, the rest are held until they prove to be the answer.
_MOST_REMARKS = 2
_LONGEST_REPLY = 2_000_000


class Speaker:
    def __init__(self, request: Request, shared: Shared, trail: Trail) -> None:
        self.last_text = ""
        # A remark before a tool call is no answer.
        self.has_answered = False
        self._request = request
        self._shared = shared
        self._trail = trail
        self._draft: Draft | None = None
        self._parts: list[str] = []
        self._length = 0
        self._message = ""
        self._streamed: set[str] = set()
        # While the runtime retries a call: the text of the first try, and how much has come again.
        self._earlier = ""
        self._repeated = 0
        self._remarks = 0
        self._routes = [request.route]
        self._said: list[str] = []
        self._sent_by_tool = False

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.Delta():
                self._take(event.message, event.text)
            case events.CallFailed(nested=False):
                self._retry()
            case events.Reply(nested=False):
                if event.message not in self._streamed:
                    self._take(event.message, event.text)
                if event.last:
                    self._finish(remark=event.calls > 0)

    def send(self, route: Route, nicks: frozenset[str], markdown: str, *, to_asker: bool) -> None:
        """What a tool posts."""
        if route.conversation == self._request.conversation and self._was_said(markdown):
            return
        self._routes.append(route)
        self._new_draft(route, nicks).finish(markdown)
        if to_asker:
            self._said.append(_essence(markdown))
            self._sent_by_tool = self.has_answered = True

    def close(self, *, cut: bool) -> None:
        if cut:
            self._shared.bridge.drop(tuple(self._routes))
        elif self._draft:
            self._draft.break_off()
        self._draft = None

    def _take(self, message: str, text: str) -> None:
        self._streamed.add(message)
        if self._earlier:
            text = self._after_repeat(text)
        elif message != self._message and self._parts:
            text = f"\n\n{text}"
        self._message = message
        if not text:
            return
        self._length += len(text)
        if self._length > _LONGEST_REPLY:
            raise Trouble(
                _("The answer went on past %d characters, so I cut it off.") % _LONGEST_REPLY
            )
        if not self._parts and self._remarks < _MOST_REMARKS and not self._sent_by_tool:
            self._draft = self._new_draft(self._request.route, self._request.nicks)
        self._parts.append(text)
        if self._draft:
            self._draft.feed(text)

    def _retry(self) -> None:
        if self._draft and self._draft.lines:
            self._earlier, self._repeated = "".join(self._parts), 0
        else:
            self._draft, self._parts = None, []

    def _after_repeat(self, text: str) -> str:
        """What is new in the text of a retried call."""
        expected = self._earlier[self._repeated : self._repeated + len(text)]
        pairs = enumerate(zip(expected, text, strict=False))
        same = next((index for index, (old, new) in pairs if old != new), len(expected))
        self._repeated += same
        if same == len(text):
            return ""
        earlier, self._earlier = self._earlier, ""
        if self._repeated == len(earlier):
            return text[same:]
        # It has taken another course. Go on from the word where the two part.
        common = earlier[: self._repeated]
        return f"…\n\n{common[common.rfind(' ') + 1 :]}{text[same:]}"

    def _finish(self, *, remark: bool) -> None:
        text, draft = without_reasoning("".join(self._parts)).strip(), self._draft
        self._draft, self._parts, self._earlier, self._length = None, [], "", 0
        if draft:
            draft.finish()
        if not text or (remark and not draft):
            return
        if not (draft or self._was_said(text)):
            self._new_draft(self._request.route, self._request.nicks).finish(text)
        self._said.append(_essence(text))
        self._remarks += remark
        self.last_text, self.has_answered = text, self.has_answered or not remark

    def _was_said(self, text: str) -> bool:
        essence = _essence(text)
        return any(
            essence == said or (len(essence) > 40 and essence in said) for said in self._said
        )

    def _new_draft(self, route: Route, nicks: frozenset[str]) -> Draft:
        return Draft(self._request, self._shared, self._trail, route, nicks)


def _essence(text: str) -> str:
    return " ".join(re.sub(r"[*_`]", "", text).lower().split()).rstrip(".!")
