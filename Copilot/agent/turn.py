"""What tools may do within one task."""

import asyncio
from collections import Counter
from collections.abc import Callable

from ..alerts.events import Event
from ..core.action import Action, Kind
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Request
from ..core.status import Decision
from ..policy import permissions
from ..web.links import links_in
from .approvals import Approvals, Waiting
from .shared import Shared
from .speaker import Speaker


class Turn:
    """A refusal is Trouble, worded for the model."""

    def __init__(
        self,
        request: Request,
        shared: Shared,
        speaker: Speaker,
        approvals: Approvals,
        waiting: Waiting,
        changed: Callable[[], None],
    ) -> None:
        self.request = request
        self.shared = shared
        self.view = shared.services.view
        self.speaker = speaker
        # The runtime can change its history only between tasks.
        self.then_compact = False
        self.then_clear = False
        self._approvals = approvals
        self._waiting = waiting
        self._changed = changed
        self._written: list[str] = []
        self._uses: Counter[str] = Counter()
        self._answer: asyncio.Future[str | None] | None = None
        self.over = False

    def count(self, what: str, most: int) -> None:
        if self._uses[what] >= most:
            raise Trouble(f"That can be done {most} times in a task, and has been.")
        self._uses[what] += 1

    def first_time(self, what: str) -> bool:
        self._uses[what] += 1
        return self._uses[what] == 1

    def note_links(self, *texts: str) -> None:
        self._written += texts

    def links(self) -> frozenset[str]:
        """The URLs that people wrote for this task."""
        return links_in("\n".join(self._written))

    def rule(self, action: Action) -> str:
        return permissions.decide(action, self.request.settings.permissions, plan=self.request.plan)

    async def permit(self, action: Action) -> None:
        """Returns only if the settings, or an approver, allow `action`."""
        if action.kind is Kind.FREE:
            return
        match self.rule(action):
            case "allow":
                decision = Decision(True, "(settings)")
            case "ask":
                self._mention_full_withheld()
                decision = await self._approvals.ask(action)
            case _ if self.request.plan:
                decision = Decision(
                    False, "(plan)", "While planning you may only read. Propose it as a step."
                )
            case _:
                decision = Decision(False, "(settings)", "The owner's settings forbid it.")
        self.audit(action.summary, decision)
        if not decision.allowed or self.over:
            raise Trouble(f"Denied. {decision.reason}".strip())

    def audit(self, summary: str, decision: Decision) -> None:
        request = self.request
        self.shared.store.audit.add(
            request.conversation,
            request.asker.hostmask,
            decision.decider,
            summary,
            allowed=decision.allowed,
        )

    @property
    def awaits_answer(self) -> bool:
        return self._answer is not None

    async def ask(self, question: str, seconds: float) -> str | None:
        """The asker's next line, or None if it does not come in time."""
        if self._answer:
            raise Trouble("Ask one question at a time.")
        request = self.request
        answer = self._answer = asyncio.get_running_loop().create_future()
        self._changed()
        self.speaker.send(request.route, request.nicks, question, to_asker=False)
        self.shared.bridge.alert(request, Event.QUESTION, _("The agent has a question."), question)
        async with self._waiting():
            try:
                await asyncio.wait([answer], timeout=seconds)
            finally:
                self._answer = None
                self._changed()
        return answer.result() if answer.done() else None

    def answer(self, text: str | None) -> bool:
        if self._answer is None or self._answer.done():
            return False
        self.note_links(text or "")
        self._answer.set_result(text)
        return True

    def close(self) -> None:
        self.over = True
        self.answer(None)
        self._approvals.close()

    def _mention_full_withheld(self) -> None:
        if self.request.settings.permissions.full_withheld and self.first_time("full withheld"):
            self.shared.bridge.say(
                self.request.route,
                _(
                    "Full permissions hold only for a line that an approver typed, where approvers "
                    "alone may ask. So I will ask first."
                ),
            )
