"""Finds the answer in what a model writes, while it is still arriving."""

import re
from collections.abc import Collection

from .reasoning import ReasoningFilter

_JSON = re.compile(r"(?:```(?:json|tool_call|tool_code)?\s*)?\[?\s*\{")
_BEFORE_JSON = re.compile(r"`{1,2}|(?:```\w*\s*)?\[?\s*")
_CALLED = re.compile(r'"(?:name|tool|function)"\s*:\s*"([\w.-]+)"')
# A call names its tool, and a name ends, within this many characters.
_HEAD = 80


class ReplyFilter:
    """Leaves out reasoning, a tool call written as text, and labels such as `bot:` in front.

    `speakers` are the names that the model may give itself, and `addressee` is one that the
    line gets anyway.
    """

    def __init__(
        self,
        *,
        opens_in_reasoning: bool | None,
        tools: Collection[str],
        speakers: Collection[str],
        addressee: str,
    ) -> None:
        self._reasoning = ReasoningFilter(opens_in_reasoning)
        self._tools = tools
        names = "|".join(map(re.escape, filter(None, (*speakers, addressee))))
        comma = rf"|@?{re.escape(addressee)},\s" if addressee else ""
        self._labels = re.compile(
            rf"(?:\s*(?:\[AI\]|<(?:{names})>|(\*\*)?@?(?:{names})(?(1)(?:\*\*:|:\*\*)|:)\s{comma}))+",
            re.IGNORECASE,
        )
        # The start of the answer, until it is clear what it is.
        self._head: str | None = ""
        self._is_json_call = False

    @property
    def wrote_call(self) -> bool:
        return self._reasoning.wrote_call or self._is_json_call

    @property
    def opened_in_reasoning(self) -> bool:
        return self._reasoning.opened_in_reasoning

    def feed(self, delta: str) -> str:
        return self._pass(self._reasoning.feed(delta), last=False)

    def close(self, *, cut: bool = False) -> str:
        return self._pass(self._reasoning.close(cut=cut), last=True)

    def _pass(self, text: str, *, last: bool) -> str:
        if self._head is None:
            return "" if self._is_json_call else text
        head = self._head + text
        if labels := self._labels.match(head):
            head = head[labels.end() :].lstrip(" ")
        start = head.lstrip()
        if _JSON.match(start):
            named = _CALLED.search(start, 0, _HEAD)
            self._is_json_call = bool(named and named[1] in self._tools)
            undecided = not named
        else:
            in_first_word = start.isascii() and not re.search(r"\s", start)
            undecided = in_first_word or bool(_BEFORE_JSON.fullmatch(start))
        if undecided and not last and len(start) < _HEAD:
            self._head = head[-2 * _HEAD :]
            return ""
        self._head = None
        return "" if self._is_json_call else head
