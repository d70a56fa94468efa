"""Puts a finished plan before the approvers."""

from functools import partial

from ..core.alert import Event
from ..core.background import Background
from ..core.i18n import _
from ..core.protocols import Output, View
from ..core.request import Request
from ..core.status import Plan
from ..store.plans import Plans
from .approvals import addressed, new_id


class Proposals:
    def __init__(self, plans: Plans, view: View, output: Output, background: Background) -> None:
        self._plans = plans
        self._view = view
        self._output = output
        self._background = background

    def outdate(self, request: Request) -> None:
        self._plans.outdate(request.conversation)

    def make(self, request: Request, steps: str) -> None:
        # In private, nobody else could start it.
        if not (request.conversation.channel or request.asker.approver or request.author):
            return
        waiting = self._plans.get(request.conversation)
        plan = Plan(
            new_id(waiting),
            steps,
            askers=request.askers,
            author=request.author or request.asker.key,
            words=request.words,
        )
        own = (each for each in waiting if each.author == plan.author and each.shown.is_set())
        plan, earlier = self._plans.propose(request.conversation, plan), next(own, None)
        if request.settings.self_approval:
            self._show(request, plan, earlier, _("An approver"))
        else:
            self._background.start(self._show_to_another(request, plan, earlier))

    async def _show_to_another(self, request: Request, plan: Plan, earlier: Plan | None) -> None:
        present = await self._view.approver_present(request)
        if plan.id not in (each.id for each in self._plans.get(request.conversation)):
            return
        if present:
            self._show(request, plan, earlier, _("An approver who has not asked for it"))
        else:
            self._plans.remove(request.conversation, plan.author)
            line = _("That plan is denied: it needs another approver, and none is present.")
            self._output.say(request.route, line)

    def _show(self, request: Request, plan: Plan, earlier: Plan | None, who: str) -> None:
        line = _("%s can start this plan with copilot approve %s, or copilot revise or discard it.")
        self._output.act(request.route, addressed(request, line % (who, plan.id)), plan.shown)
        self._output.say(
            request.route, "", partial(self._plans.settle, request.conversation, plan, earlier)
        )
        self._output.alert(request, Event.APPROVAL, _("A plan waits for approval."), request.text)
