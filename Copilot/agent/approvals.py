"""Asks an approver, in the conversation, about one of a task's actions at a time."""

import asyncio
import itertools
import random
import re
import time
from collections.abc import Callable, Iterable
from dataclasses import replace

from ..core.action import Action, Kind
from ..core.alert import Event
from ..core.i18n import _
from ..core.page import Page
from ..core.protocols import Output, View
from ..core.request import Person, Request, Route
from ..core.status import Decision, Pending
from ..store.pages import Pages
from ..store.plans import Plans
from ..text.plain import ascii_only, clip, size, visible
from ..text.quoting import fenced
from .lifecycle import Lifecycle
from .steering import Steering

EXPIRY_SECONDS = 300.0

_IDS = [f"{letter}{number}" for letter in "abcdefghjkmnpqrstuvwxyz" for number in range(10, 100)]
# Shuffled, so that a late or mistyped id is unlikely to name another action.
_ids = itertools.cycle(random.sample(_IDS, len(_IDS)))
_OVER = Decision(False, "(task ended)", "The task is over.")


def new_id(plans: Iterable[Pending]) -> str:
    """Plans may have kept their ids through a restart."""
    taken = {plan.id for plan in plans}
    return next(id_ for id_ in _ids if id_ not in taken)


def addressed(request: Request, text: str, guest: Person | None = None) -> str:
    """The start of an action that asks for a decision."""
    route = request.route
    nicks = request.asker.seat.nick + (_(", steered by %s") % guest.seat.nick if guest else "")
    whom = _("asks for %s:") % nicks if route.target else _("asks:")
    return f"{route.marker} {whom} {route.spell(text)}".lstrip()


class Approvals:
    def __init__(
        self,
        request: Request,
        life: Lifecycle,
        *,
        steering: Steering,
        view: View,
        output: Output,
        pages: Pages,
        plans: Plans,
        changed: Callable[[], None],
    ) -> None:
        self._request = request
        self._life = life
        self._steering = steering
        self._view = view
        self._output = output
        self._pages = pages
        self._plans = plans
        self._changed = changed
        self._one_at_a_time = asyncio.Lock()
        # What `approve task` has covered, by its like. A guest's further words end that.
        self._granted: dict[tuple[str, int], Decision] = {}
        self._asked: tuple[Pending, asyncio.Future[Decision]] | None = None

    @property
    def pending(self) -> Pending | None:
        if self._asked is None or self._asked[1].done() or self._life.is_over:
            return None
        return self._asked[0]

    async def ask(self, action: Action) -> Decision:
        async with self._one_at_a_time:
            request, like = self._request, (action.like, self._unvetted())
            if like in self._granted:
                return self._granted[like]
            present = await self._view.approver_present(
                replace(request, authors=self._steering.askers)
            )
            if self._life.is_over:
                return _OVER
            if not present:
                whom = "an approver" if request.settings.self_approval else "a second approver"
                return Decision(False, "(no approver)", f"It needs {whom}, and none is present.")
            decision = await self._wait_for(action)
            if decision.allowed and decision.whole_task and action.like:
                self._granted[like] = decision
            return decision

    def decide(self, id_: str, decision: Decision) -> bool:
        if not (self._asked and self.pending and self.pending.id == id_):
            return False
        self._asked[1].set_result(decision)
        return True

    def _unvetted(self) -> int:
        """How often the task has been steered by someone who could not approve that."""
        asker, self_approval = self._request.asker, self._request.settings.self_approval
        guests = (each for each in self._steering.steerers if not each.same_as(asker))
        return sum(not (each.approver and self_approval) for each in guests)

    async def _wait_for(self, action: Action) -> Decision:
        request, output = self._request, self._output
        id_ = new_id(self._plans.get(request.conversation))
        detail = action.detail or action.summary
        pending = Pending(id_, detail, action.secret, askers=self._steering.askers)
        decision: asyncio.Future[Decision] = asyncio.get_running_loop().create_future()
        decision.add_done_callback(lambda _decision: self._changed())
        self._asked = pending, decision
        self._changed()
        output.act(request.route, self._line(pending, action), pending.shown)
        output.alert(
            request, Event.APPROVAL, _("Action %s waits for approval.") % id_, action.summary
        )
        await self._life.wait(decision, EXPIRY_SECONDS)
        if not decision.cancelled():
            return decision.result()
        if self._life.is_over:
            return _OVER
        output.say(request.route, _("Nobody decided on %s in time, so it is denied.") % id_)
        return Decision(False, "(expired)", "No approver answered in time.")

    def _line(self, pending: Pending, action: Action) -> str:
        route = self._request.route
        # What the model wrote comes last, where it cannot pose as the end of the plugin's words.
        if action.like:
            head = _("%s needs copilot approve, approve task or deny") % pending.id
        else:
            head = _("%s needs copilot approve or deny") % pending.id
        settings = self._request.settings
        head += "" if settings.self_approval else _(" from an approver who has not asked for it")
        head = addressed(self._request, head, self._steering.guest)
        room = action_width(route) - size(head) - size(" → ")
        summary = visible(action.summary)
        if action.kind is Kind.WRITE:
            # Otherwise a file's name could pose as the change.
            summary = re.sub("[«»]", lambda mark: ascii_only(mark[0]), summary)
        # It quotes whole lines of the file, which is a way to read them.
        may_read = settings.permissions.read == "allow" or self._request.asker.approver
        if action.preview and may_read and size(whole := f"{summary} {action.preview}") <= room:
            return f"{head} → {whole}"
        where = route.spell(f"copilot show {pending.id}")
        is_large = size(summary) > room or pending.detail.count("\n") >= route.max_lines
        if is_large and settings.page_url and not action.secret:
            where = self._page(pending, action)
        note = f" ({where})" if action.kind is Kind.WRITE or where.startswith("http") else ""
        if size(summary + note) > room:
            note = " " + _("(CUT, see %s)") % where
            summary = clip(summary, room - size(note) - size("…")) + "…"
        return f"{head}{note} → {summary}"

    def _page(self, pending: Pending, action: Action) -> str:
        text = "\n".join(map(visible, pending.detail.split("\n")))
        language = "diff" if action.kind is Kind.WRITE else "text"
        page = Page(visible(action.summary)[:200], fenced(text, language), (), time.time())
        return self._request.settings.page_url + self._pages.add(self._request.conversation, page)


def action_width(route: Route) -> int:
    return route.width - size("\x01ACTION \x01")
