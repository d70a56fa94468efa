"""Asks an approver, in the conversation, about one action at a time."""

import asyncio
import itertools
import random
import re
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from ..alerts.events import Event
from ..core.action import Action, Kind
from ..core.i18n import _
from ..core.page import Page
from ..core.request import Request
from ..core.status import Decision, Pending
from ..store.pages import new_token
from ..text.plain import clip, size, visible
from .shared import Shared

EXPIRY_SECONDS = 300.0

Waiting = Callable[[], AbstractAsyncContextManager[None]]

_IDS = [f"{letter}{number}" for letter in "abcdefghjkmnpqrstuvwxyz" for number in range(10, 100)]
# Shuffled, so that a late or mistyped id is unlikely to name another action.
_ids = itertools.cycle(random.sample(_IDS, len(_IDS)))


def new_id() -> str:
    return next(_ids)


class Approvals:
    def __init__(
        self, request: Request, shared: Shared, waiting: Waiting, changed: Callable[[], None]
    ) -> None:
        self.pending: Pending | None = None
        self._request = request
        self._shared = shared
        self._waiting = waiting
        self._changed = changed
        self._one_at_a_time = asyncio.Lock()
        self._granted: dict[str, Decision] = {}
        self._decision: asyncio.Future[Decision] | None = None
        self._closed = False

    async def ask(self, action: Action) -> Decision:
        async with self._one_at_a_time:
            if action.like in self._granted:
                return self._granted[action.like]
            present = await self._shared.on_main(
                self._shared.services.view.approver_present, self._request
            )
            if self._closed:
                return _OVER
            if not present:
                return Decision(
                    False, "(no approver)", "It needs an approver, and none is present."
                )
            async with self._waiting():
                decision = await self._wait_for(action)
            if decision.allowed and decision.whole_task and action.like:
                self._granted[action.like] = decision
            return decision

    def decide(self, id_: str, decision: Decision) -> bool:
        if not (self.pending and self.pending.id == id_ and self._decision):
            return False
        self._decision.set_result(decision)
        self._withdraw()
        return True

    def close(self) -> None:
        self._closed = True
        if self._decision:
            self._decision.set_result(_OVER)
        self._withdraw()

    def _withdraw(self) -> None:
        self.pending = self._decision = None
        self._changed()

    async def _wait_for(self, action: Action) -> Decision:
        request, bridge = self._request, self._shared.bridge
        loop = asyncio.get_running_loop()
        decision: asyncio.Future[Decision] = loop.create_future()
        self._decision = decision
        pending = Pending(new_id(), action.summary, action.detail or action.summary, action.secret)
        self.pending = pending
        self._changed()
        bridge.say_exactly(request.route, self._line(pending, action), pending.shown)
        bridge.alert(
            request, Event.APPROVAL, _("Action %s waits for approval.") % pending.id, action.summary
        )
        try:
            await asyncio.wait([decision], timeout=EXPIRY_SECONDS)
        finally:
            if self._decision is decision:
                self._withdraw()
        if decision.done():
            return decision.result()
        bridge.say(request.route, _("Nobody decided on %s in time, so it is denied.") % pending.id)
        return Decision(False, "(expired)", "No approver answered in time.")

    def _line(self, pending: Pending, action: Action) -> str:
        route = self._request.route
        # What the model wrote comes last, where it cannot pose as the end of the plugin's words.
        if action.like:
            head = _("%s needs copilot approve, approve task or deny") % pending.id
        else:
            head = _("%s needs copilot approve or deny") % pending.id
        head, summary = route.spell(head), visible(action.summary)
        room = route.width - route.opening - size(head) - size(" → ")
        where = route.spell(f"copilot show {pending.id}")
        is_large = size(summary) > room or pending.detail.count("\n") >= route.max_lines
        if is_large and self._request.settings.page_url and not action.secret:
            where = self._page(pending, action)
        note = f" ({where})" if action.kind is Kind.WRITE or where.startswith("http") else ""
        if size(summary + note) > room:
            note = " " + _("(CUT, see %s)") % where
            summary = clip(summary, room - size(note) - size("…")) + "…"
        return f"{head}{note} → {summary}"

    def _page(self, pending: Pending, action: Action) -> str:
        text = "\n".join(map(visible, pending.detail.split("\n")))
        fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
        language = "diff" if action.kind is Kind.WRITE else "text"
        page = Page(
            visible(action.summary)[:200], f"{fence}{language}\n{text}\n{fence}", (), time.time()
        )
        token = new_token()
        self._shared.store.pages.put(token, self._request.conversation, page)
        return self._request.settings.page_url + token


_OVER = Decision(False, "(task ended)", "The task is over.")
