"""Decides which of the model's words go to IRC, and when."""

import re
from collections.abc import Callable, Collection

from ..core import events
from ..core.failures import Cause, Failure
from ..core.i18n import _
from ..core.request import Request, Route
from ..core.settings import Traits
from ..text.echoes import is_echo
from ..text.repeats import Repeat
from ..text.reply import ReplyFilter
from .cutoff import Cutoff
from .draft import Draft
from .references import References

# Text streams before it is known whether a tool call follows it. After this many replies that
# turned out to be remarks on the way, the rest are held until they prove to be the answer.
_MOST_REMARKS = 2


class Speaker:
    def __init__(
        self,
        request: Request,
        new_draft: Callable[[Route, frozenset[str]], Draft],
        drop: Callable[[Collection[Route]], None],
        references: References,
    ) -> None:
        self.last_text = ""
        # The model's latest reply is an answer, rather than a remark before a tool call.
        self.has_finished = False
        # What its replies have shown, if anything.
        self.opens_in_reasoning: bool | None = None
        self._request = request
        self._new_draft = new_draft
        self._drop = drop
        self._references = references
        self._called: set[str] = set()
        self._has_answered = False
        self._sent_by_tool = False
        self._remarks = _MOST_REMARKS if request.job else 0
        self._routes = [request.route]
        self._said: list[str] = []
        self._confirmed = ""
        self._streamed: set[str] = set()
        self.expect(Traits(), ())

    def expect(self, traits: Traits, tools: Collection[str]) -> None:
        self._traits, self._tools = traits, tools
        self._begin_reply()

    @property
    def has_begun(self) -> bool:
        """Whether a part of the reply in hand will go out, even if no more of it comes."""
        return self._draft is not None

    @property
    def is_midway(self) -> bool:
        """Whether a part of the reply in hand has gone out."""
        return bool(self._draft and self._draft.lines)

    def on_event(self, event: events.Event) -> None:
        """Raises Failure for a reply that is no answer."""
        match event:
            case events.StepStarted(agent=""):
                self.has_finished = False
            case events.Delta():
                self._take(event.message, event.text)
            case events.Calling():
                self._calling = True
            case events.ToolStarted():
                self._called.add(event.tool)
            case events.Spent(agent=""):
                self._finish_reason = event.finish
            case events.CallFailed(agent="") if not self._is_whole(event.failure):
                self._retry()
            case events.Reply(agent=""):
                # For a blocked reply the runtime supplies words of its own.
                if event.message not in self._streamed and self._finish_reason != "content_filter":
                    self._take(event.message, event.text)
                # The runtime asks the model to go on from where its output limit stopped it.
                if event.last and (event.calls or self._finish_reason != "length"):
                    self._finish(remark=event.calls > 0)

    def is_complete_despite(self, failure: Failure) -> bool:
        """Whether the asker has their answer, once any that has been held is sent."""
        if failure.cause is Cause.RUNTIME_GONE:
            return False
        if self._is_whole(failure):
            self._finish(remark=False)
        return self._has_answered if failure.cause is Cause.EMPTY else self.has_finished

    def send(self, route: Route, nicks: frozenset[str], markdown: str, *, to_asker: bool) -> None:
        """What a tool posts."""
        if route.conversation == self._request.conversation and self._was_said(markdown):
            return
        self._routes.append(route)
        self._new_draft(route, nicks).finish(markdown)
        if to_asker:
            self._said.append(_essence(markdown))
            self._sent_by_tool = self._has_answered = True

    def confirmed(self, words: str) -> None:
        """The plugin has answered for a tool."""
        self._confirmed += f" {words}"
        self._sent_by_tool = self._has_answered = True

    def close(self, *, cut: bool) -> None:
        self.last_text = "".join(self._parts) or self.last_text
        if cut:
            self._drop(tuple(self._routes))
        elif self._draft:
            self._draft.break_off()
        self._begin_reply()

    def _begin_reply(self) -> None:
        self._draft: Draft | None = None
        self._parts: list[str] = []
        self._repeat = Repeat("")
        self.cutoff = Cutoff()
        self._begin_call()

    def _begin_call(self) -> None:
        request = self._request
        self._filter = ReplyFilter(
            opens_in_reasoning=self.opens_in_reasoning or self._traits.opens_in_reasoning,
            tools=self._tools,
            speakers=(request.bot_nick, "Copilot", "assistant"),
            addressee=request.asker.nick if request.route.nick_prefix else "",
        )
        self._citing = self._references.citing()
        self._message = self._finish_reason = ""
        self._calling = False

    def _is_whole(self, failure: Failure) -> bool:
        """Whether the text in hand is all that will come, so that asking again would not help."""
        unfinished = failure.cause is Cause.UNFINISHED and not self._calling
        return unfinished or self._finish_reason == "length" or self.cutoff.is_reached

    def _take(self, message: str, text: str) -> None:
        self._streamed.add(message)
        if self._message not in ("", message) and self._finish_reason != "length":
            text = f"\n\n{text}"
        self._message = message
        self._write(self._citing.feed(self._filter.feed(text)))
        self.cutoff.count(text)

    def _write(self, text: str) -> None:
        if not (text := self.cutoff.fit(self._repeat.new_in(text))):
            return
        if not self._parts and self._remarks < _MOST_REMARKS and not self._sent_by_tool:
            self._draft = self._new_draft(self._request.route, self._request.nicks)
        self._parts.append(text)
        if self._draft:
            self._draft.feed(text)

    def _retry(self) -> None:
        if self.is_midway:
            self._repeat = Repeat("".join(self._parts))
            self._begin_call()
        else:
            self._begin_reply()

    def _finish(self, *, remark: bool) -> None:
        reply, reason = self._filter, self._finish_reason
        self._write(self._citing.feed(reply.close(cut=reason == "length")) + self._citing.close())
        text = "".join(self._parts).strip()
        if reply.opened_in_reasoning or (text and reason != "length"):
            self.opens_in_reasoning = self.opens_in_reasoning or reply.opened_in_reasoning
        if reply.wrote_call and not remark and self._traits.tools is not False:
            if self.is_midway and self._draft:
                self._draft.finish()
            self._begin_reply()
            raise Failure(Cause.TOOL_AS_TEXT)
        is_answer = text and not remark
        cited = self._references.conclude(self._citing, text, self._called) if is_answer else ""
        note = "" if remark else _after(text, _why_cut(reason, self.cutoff) + cited)
        draft = self._draft
        self._begin_reply()
        if draft:
            draft.finish(note)
        if not text and reason == "content_filter":
            raise Failure(Cause.FILTERED)
        if not text or (remark and not draft):
            return
        if not (draft or self._was_said(text)):
            draft = self._new_draft(self._request.route, self._request.nicks)
            draft.finish(text + note)
        # Markup alone, such as a rule or an empty block of code, makes no line.
        if draft and not draft.lines:
            return
        self._said.append(_essence(text))
        self._remarks += remark
        self.last_text, self.has_finished = text, not remark
        self._has_answered |= not remark

    def _was_said(self, text: str) -> bool:
        essence = _essence(text)
        return is_echo(text, self._confirmed) or any(
            essence == said or (len(essence) > 40 and essence in said) for said in self._said
        )


def _why_cut(reason: str, cutoff: Cutoff) -> str:
    why = cutoff.note or {
        "length": _("cut off at the model's output limit"),
        "content_filter": _("cut off by the provider's content filter"),
    }.get(reason)
    return f" (…{why})" if why else ""


def _after(text: str, words: str) -> str:
    """The plugin's words at the end of the model's, and outside any block of code."""
    if not (text and words):
        return ""
    if text.count("```") % 2:
        return f"\n```\n{words.lstrip()}"
    return f"\n{words.lstrip()}" if text.endswith(("```", "|")) else words


def _essence(text: str) -> str:
    return " ".join(re.sub(r"[*_`]", "", text).lower().split()).rstrip(".!")
