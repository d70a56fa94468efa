"""Has the last word on a request. Until that has been sent, a restart will report the request."""

from functools import partial

from ..core.alert import Event
from ..core.i18n import _
from ..core.protocols import Output
from ..core.request import Request, Unfinished
from ..core.status import Plan
from ..store.plans import Plans
from ..store.tasks import Tasks
from ..text.plain import one_line
from .approvals import addressed, new_id
from .ending import Ending, Outcome


class Reporter:
    def __init__(self, output: Output, tasks: Tasks, plans: Plans) -> None:
        self._output = output
        self._tasks = tasks
        self._plans = plans

    def taken(self, request: Request) -> None:
        self._tasks.add(Unfinished.of(request))

    def started(self, request: Request) -> None:
        self._tasks.start(request.id)
        self._plans.outdate(request.conversation)

    def withdrawn(self, request: Request) -> None:
        self._tasks.finish(request.id)

    def refused(self, request: Request, line: str) -> None:
        self._output.refuse(request.route, request.asker, line)
        self._tell(request, "")

    def turned_away(self, request: Request) -> None:
        self._tell(request, _("I was reloaded before I got to your request. Please ask again."))

    def ended(self, request: Request, ending: Ending, answer: str, *, was_long: bool) -> None:
        held = ending.outcome is Outcome.HELD
        how = _("Say copilot resume to go on, or copilot abort.") if held else ""
        if ending.event:
            self._output.alert(request, ending.event, f"{ending.message} {how}", ending.detail)
        if held:
            task = self._tasks.hold(Unfinished.of(request, ending.message))
            why = f"({one_line(ending.detail, 200)})" if ending.detail else ""
            line = f"{ending.message} {why} {how}"
            self._output.say(request.route, line, partial(self._tasks.reported, task))
        elif ending.event is Event.BUDGET:
            self.refused(request, ending.message)
        elif ending.outcome is not Outcome.AMENDED:
            if ending.outcome is Outcome.ANSWERED:
                self._tasks.answered(request.id)
            if ending.outcome is Outcome.ANSWERED and request.plan:
                self._propose(request, answer)
            elif ending.outcome is Outcome.ANSWERED and was_long:
                self._output.alert(request, Event.COMPLETE, _("A long task is done."), request.text)
            self._tell(request, ending.message)

    def _propose(self, request: Request, steps: str) -> None:
        plan = Plan(
            new_id(self._plans.get(request.conversation)),
            steps,
            author=request.asker.key,
            words=request.words,
        )
        self._plans.put(request.conversation, plan)
        line = _(
            "An approver can start this plan with copilot approve %s, or drop it with copilot deny."
        )
        self._output.act(request.route, addressed(request, line % plan.id), plan.shown)
        self._output.alert(request, Event.APPROVAL, _("A plan waits for approval."), request.text)

    def _tell(self, request: Request, line: str) -> None:
        self._output.say(request.route, line, partial(self._tasks.finish, request.id))
