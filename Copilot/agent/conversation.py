"""One channel, or one person's direct messages: a queue of requests, run one at a time."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from ..alerts.events import Event
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import ConversationId, Person, Request, Route, Unfinished
from ..core.settings import RuntimeAddress
from ..core.status import Decision, Pending, Status
from ..text.plain import one_line
from .approvals import new_id
from .ending import Ending, Outcome
from .history import History
from .shared import Shared
from .task import State, Task
from .watched import Watched

LONG_WAIT_SECONDS = 10.0
# A task that took longer is reported when it is done, if it used tools.
LONG_TASK_SECONDS = 30.0


class Rested(Protocol):
    def __call__(self, conversation: "Conversation", *, warm: bool) -> None: ...


@dataclass(frozen=True)
class Chore:
    """Work on the history, which has to wait its turn like a request."""

    run: Callable[[], Awaitable[None]]
    route: Route | None = None


class Conversation:
    def __init__(self, place: ConversationId, shared: Shared, rested: Rested) -> None:
        self.place = place
        self.plan: Pending | None = None
        self._shared = shared
        self._rested = rested
        self._history = History(place, shared)
        self._watched = Watched(shared, self._history.notes, self._escalate)
        self._queue: deque[Request | Chore] = deque()
        self._task: Task | None = None
        self._worker: asyncio.Task[None] | None = None
        self._closing = False

    def submit(self, request: Request) -> None:
        task = self._task
        if task and task.hear(request):
            self._shared.supervisor.reset(self._watched)
            return
        waiting = len(self._requests())
        if (task or waiting) and waiting >= request.settings.limits.queue:
            self._shared.bridge.refuse(
                request, _("Too many requests are waiting here. Try again shortly.")
            )
            return
        self._take(request)

    def resume(self, request: Request) -> None:
        self._shared.supervisor.reset(self._watched)
        self._take(request)

    def stop(self, person: Person) -> None:
        """Withdraws this person's requests, and ends the running task if they may."""
        self._withdraw(lambda request: request.asker.same_as(person))
        if self._task and (person.op or self._task.request.asker.same_as(person)):
            self._task.stop()

    def dismiss(self) -> None:
        self.plan = None
        self._withdraw(lambda request: True)
        if self._task:
            self._task.stop()

    def decide(self, id_: str, decision: Decision, request: Request | None) -> None:
        """`request` is the approver's, to carry out a plan."""
        if self._task and self._task.approvals.decide(id_, decision):
            return
        if not (self.plan and self.plan.id == id_):
            raise Trouble(_("That is no longer waiting for a decision."))
        self.plan = None
        if request:
            self.resume(request)
        else:
            self._history.notes.append(f"The plan was turned down. {decision.reason}".strip())
        self._publish()

    def compact(self, request: Request) -> None:
        async def run() -> None:
            done = await self._history.compact(request)
            line = _("The history is now a summary.") if done else _("There is nothing to compact.")
            self._shared.bridge.say(request.route, line)

        self._enqueue(Chore(run, request.route))

    def clear(self, route: Route, runtime: RuntimeAddress) -> None:
        async def run() -> None:
            await self._erase(runtime)
            self._shared.bridge.say(route, _("This conversation is erased."))

        if self._task:
            self._task.stop()
        self._enqueue(Chore(run, route), first=True)

    def cool(self) -> None:
        self._shared.supervisor.forget(self._watched)
        self._enqueue(Chore(self._history.close))

    def close(self) -> asyncio.Task[None] | None:
        """The plugin is going. Returns what to wait for."""
        self._closing = True
        for request in self._requests():
            self._turn_away(request)
        self._queue.clear()
        if self._task:
            self._task.interrupt(_("I was reloaded"))
        return self._worker

    def _take(self, request: Request) -> None:
        self._shared.store.tasks.add(Unfinished.of(request))
        self._enqueue(request)
        asyncio.get_running_loop().call_later(
            LONG_WAIT_SECONDS, self._reassure, request.id, request.route
        )

    def _reassure(self, id_: int, route: Route) -> None:
        state = self._task.state if self._task and self._task.request.id == id_ else None
        if state is State.QUEUED or any(each.id == id_ for each in self._requests()):
            self._shared.bridge.say(route, _("I'm busy, but your request is in the queue."))
        elif state is State.STARTING:
            self._shared.bridge.say(route, _("I'm still getting started."))

    def _requests(self) -> list[Request]:
        return [each for each in self._queue if isinstance(each, Request)]

    def _withdraw(self, wanted: Callable[[Request], bool]) -> None:
        for request in filter(wanted, self._requests()):
            self._queue.remove(request)
            self._shared.store.tasks.finish(request.id)
        self._publish()

    def _enqueue(self, item: Request | Chore, *, first: bool = False) -> None:
        self._queue.insert(0 if first else len(self._queue), item)
        if self._worker is None:
            self._start_next()
        self._publish()

    def _start_next(self) -> None:
        # Not left to the worker, so that a task exists from the moment it can be stopped.
        item = self._queue.popleft()
        work: Awaitable[None]
        if isinstance(item, Request):
            self.plan = self.plan and replace(self.plan, needs_id=True)
            listeners = [self._watched.listener(item)]
            self._task = Task(item, self._shared, self._history, listeners, self._publish)
            work = self._run(self._task)
        else:
            work = item.run()
        self._worker = self._shared.jobs.start(self._work(work, item.route))

    async def _work(self, work: Awaitable[None], route: Route | None) -> None:
        try:
            await work
        except Exception as error:
            line = self._shared.services.explain(error)
            if route:
                self._shared.bridge.say(route, line)
        self._task = self._worker = None
        if self._queue:
            self._start_next()
        else:
            self._rested(self, warm=self._history.connected)
        self._publish()

    async def _run(self, task: Task) -> None:
        request = task.request
        ending = await task.run()
        self._conclude(task, ending)
        # What came too late to steer it is answered next.
        for late in reversed(task.steering):
            if self._closing:
                self._turn_away(late)
            else:
                self._queue.appendleft(late)
        await task.wind_down()
        self._task = None
        self._publish()
        if self._closing:
            return
        if task.turn.then_clear:
            await self._erase(request.access.runtime)
        elif task.turn.then_compact:
            await self._history.compact(request)
        elif ending.outcome is Outcome.ANSWERED:
            await self._history.compact_if_long(request, task.meter.context)

    def _conclude(self, task: Task, ending: Ending) -> None:
        request, shared = task.request, self._shared
        how = (
            _("Say copilot resume to go on, or copilot abort.")
            if ending.outcome is Outcome.HELD
            else ""
        )
        if ending.event:
            shared.bridge.alert(request, ending.event, f"{ending.message} {how}", ending.detail)
        if ending.outcome is not Outcome.ANSWERED and task.accepted:
            self._history.notes.append(
                "The last request was cut short. Leave it unless asked to go on."
            )
        match ending.outcome:
            case Outcome.HELD:
                held = shared.store.tasks.hold(Unfinished.of(request, ending.message))
                why = f"({one_line(ending.detail, 200)})" if ending.detail else ""
                reported = partial(shared.store.tasks.reported, held)
                shared.bridge.say(request.route, f"{ending.message} {why} {how}", reported)
                return
            case Outcome.ANSWERED if request.plan:
                self._propose(request, task.speaker.last_text)
            case Outcome.ANSWERED if (
                task.trail.steps and time.monotonic() - task.since > LONG_TASK_SECONDS
            ):
                shared.bridge.alert(
                    request, Event.COMPLETE, _("A long task is done."), request.text
                )
        self._tell(request, ending.message)

    def _propose(self, request: Request, plan: str) -> None:
        self.plan = Pending(new_id(), request.text, plan, is_plan=True)
        self._publish()
        line = _(
            "An approver can start this plan with copilot approve %s, or drop it with copilot deny."
        )
        self._shared.bridge.say(request.route, line % self.plan.id, shown=self.plan.shown)
        self._shared.bridge.alert(
            request, Event.APPROVAL, _("A plan waits for approval."), request.text
        )

    def _tell(self, request: Request, line: str) -> None:
        """The last word on a request. Until it has been sent, a restart will report the request."""
        finish = partial(self._shared.store.tasks.finish, request.id)
        self._shared.bridge.say(request.route, line, finish)

    def _turn_away(self, request: Request) -> None:
        self._tell(request, _("I was reloaded before I got to your request. Please ask again."))

    def _escalate(self, task_id: int, reason: str) -> None:
        if self._task and self._task.request.id == task_id:
            message = _("I stopped, because I was getting nowhere.")
            self._task.end(Ending(Outcome.HELD, message, Event.SPIRALING, reason))

    async def _erase(self, runtime: RuntimeAddress) -> None:
        self.plan = None
        self._shared.supervisor.reset(self._watched)
        # The channel's earlier lines must not come back with a request that is still waiting.
        self._queue = deque(
            replace(each, backlog=()) if isinstance(each, Request) else each for each in self._queue
        )
        await self._shared.on_main(self._shared.services.view.forget, self.place)
        await self._history.erase(runtime)

    def _publish(self) -> None:
        queued = tuple(request.asker for request in self._requests())
        status = self._task.status() if self._task else Status()
        self._shared.services.board[self.place] = replace(
            status, queued=queued, pending=status.pending or self.plan
        )
