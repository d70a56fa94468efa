"""Has the last word on a request. Until that has been sent, a restart will report the request."""

from functools import partial

from ..core.alert import Event
from ..core.i18n import _
from ..core.protocols import Output
from ..core.request import Request, Unfinished
from ..store.tasks import Tasks
from ..text.plain import one_line
from .ending import Ending, Outcome
from .proposals import Proposals


class Reporter:
    def __init__(self, output: Output, tasks: Tasks, proposals: Proposals) -> None:
        self._output = output
        self._tasks = tasks
        self._proposals = proposals

    def taken(self, request: Request) -> None:
        self._tasks.add(Unfinished.of(request))

    def started(self, request: Request) -> None:
        self._tasks.start(request.id)
        self._proposals.outdate(request)

    def withdrawn(self, request: Request) -> None:
        self._tasks.finish(request.id)

    def refused(self, request: Request, line: str) -> None:
        self._output.refuse(request.route, request.asker, line)
        self._tell(request, "")

    def turned_away(self, request: Request) -> None:
        self._tell(request, _("I was reloaded before I got to your request. Please ask again."))

    def ended(self, request: Request, ending: Ending, answer: str, *, was_long: bool) -> None:
        # A yes to its last words is not meant for a plan that was made meanwhile.
        self._proposals.outdate(request)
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
                self._tasks.answered(Unfinished.of(request))
            if ending.outcome is Outcome.ANSWERED and request.plan:
                self._proposals.make(request, answer)
            elif ending.outcome is Outcome.ANSWERED and was_long:
                self._output.alert(request, Event.COMPLETE, _("A long task is done."), request.text)
            self._tell(request, ending.message)

    def _tell(self, request: Request, line: str) -> None:
        self._output.say(request.route, line, partial(self._tasks.finish, request.id))
