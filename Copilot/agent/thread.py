"""One asker's line of talk: a queue of requests, run one at a time in one session."""

import asyncio
import itertools
from collections import deque
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

from ..core.audience import Audience
from ..core.background import Background
from ..core.clock import Clock
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.protocols import Output
from ..core.request import Request, Route
from ..core.status import Decision, Status
from .ending import Ending, Outcome
from .history import History, is_too_long
from .lifecycle import State
from .oversight import Oversight
from .reporter import Reporter
from .running import Running

PLACE_SECONDS = 2.0
LONG_WAIT_SECONDS = 10.0
# A task that took longer is reported when it is done, if it used tools.
LONG_TASK_SECONDS = 30.0


@dataclass(frozen=True)
class Chore:
    """Work on the history, which has to wait its turn like a request."""

    run: Callable[[], Awaitable[None]]
    route: Route | None = None


class Thread:
    """`publish` is told of each change of status. `afterwards` compacts or clears the whole
    conversation, when a tool has asked for that. `submit` takes what is for another thread."""

    def __init__(
        self,
        history: History,
        oversight: Oversight,
        new_task: Callable[[Request, Callable[[], None]], Running],
        *,
        reporter: Reporter,
        output: Output,
        clock: Clock,
        background: Background,
        log: Log,
        publish: Callable[[Status], None],
        rested: Callable[[], None],
        afterwards: Callable[[Request, Collection[str]], None],
        submit: Callable[[Request], None],
    ) -> None:
        self._history = history
        self._oversight = oversight
        self._new_task = new_task
        self._reporter = reporter
        self._output = output
        self._clock = clock
        self._background = background
        self._log = log
        self._publish = publish
        self._rested = rested
        self._afterwards = afterwards
        self._submit = submit
        self._queue: deque[Request | Chore] = deque()
        self._running: Running | None = None
        self._worker: asyncio.Task[None] | None = None
        self._closing = False
        self._ending = Ending(Outcome.STOPPED)

    @property
    def connected(self) -> bool:
        return self._history.connected

    @property
    def is_working(self) -> bool:
        return self._running is not None or bool(self._requests())

    @property
    def waiting(self) -> int:
        """How many of its requests have not started."""
        in_line = self._running is not None and self._running.task.life.place_in_line > 0
        return len(self._requests()) + in_line

    def steer(self, request: Request) -> bool:
        """Returns whether the running task has taken these words."""
        taken = bool(self._running and self._running.steering.hear(request))
        if taken:
            self._oversight.reset()
        return taken

    def take(self, request: Request) -> None:
        self._enqueue(request)
        for seconds in (PLACE_SECONDS, LONG_WAIT_SECONDS):
            reassure = partial(self._reassure, request.id, request.route, seconds)
            self._clock.call_at(self._clock.time() + seconds, reassure)

    async def carry_out(self, request: Request) -> Ending:
        """Returns, or is cancelled, only once nothing of the task runs any more."""
        self._ending = Ending(Outcome.STOPPED)
        self._oversight.reset()
        self.take(request)
        at_rest = asyncio.Event()
        self._enqueue(Chore(partial(self._let_go, at_rest)))
        try:
            await at_rest.wait()
        except asyncio.CancelledError:
            if not self._closing:
                self.stop(running=lambda request: True, queued=lambda request: True)
                await at_rest.wait()
            raise
        return self._ending

    def amend(self, request: Request) -> bool:
        """Puts it in the place of the one with its id. Returns whether it was in time for that."""
        task = self._running.task if self._running else None
        if waiting := [each for each in self._requests() if each.id == request.id]:
            # An erasure may have taken its background since.
            at = self._queue.index(waiting[0])
            self._queue[at] = replace(request, backlog=waiting[0].backlog)
        elif task and task.request.id == request.id and task.can_start_over:
            self._queue.appendleft(request)
            task.life.end(Ending(Outcome.AMENDED))
        else:
            return False
        self._reporter.taken(request)
        self._changed()
        return True

    def join(self, line: Request) -> bool:
        """Adds a line of a paste to those of it that the model has yet to get, if there are any."""
        last = self._queue[-1] if self._queue else None
        if isinstance(last, Request) and (joined := last.joined(line)):
            self._queue[-1] = joined
            return True
        return bool(self._running and self._running.steering.join(line))

    def resume(self, request: Request) -> None:
        self._oversight.reset()
        self.take(request)

    def stop(self, running: Callable[[Request], bool], queued: Callable[[Request], bool]) -> None:
        """Ends the task, and withdraws the waiting requests, that those say yes to."""
        withdrawn = list(filter(queued, self._requests()))
        for request in withdrawn:
            self._queue.remove(request)
        if (current := self._running) and running(current.task.request):
            withdrawn += current.steering.unheard()
            current.task.life.end(Ending(Outcome.STOPPED))
        for request in withdrawn:
            self._reporter.withdrawn(request)
        self._changed()

    def decide(self, id_: str, decision: Decision) -> bool:
        return bool(self._running and self._running.approvals.decide(id_, decision))

    def note(self, text: str, audience: Audience) -> None:
        self._history.note(text, audience)

    def compact(self, request: Request, report: Callable[[bool], None]) -> None:
        async def run() -> None:
            report(await self._history.compact(request))

        self._enqueue(Chore(run, request.route))

    def stand_still(self, until: asyncio.Event) -> asyncio.Event:
        """Lets go of its history, for an erasure. The event that it returns says when."""
        at_rest = asyncio.Event()

        async def run() -> None:
            await self._let_go(at_rest)
            await until.wait()
            self._oversight.reset()
            self._history.reload()

        # The channel's earlier lines must not come back with a request that is still waiting.
        self._queue = deque(
            replace(each, backlog=()) if isinstance(each, Request) else each for each in self._queue
        )
        chores = itertools.takewhile(lambda each: isinstance(each, Chore), self._queue)
        self._enqueue(Chore(run), at=len(list(chores)))
        return at_rest

    def end(self, after: asyncio.Task[None] | None = None) -> None:
        async def run() -> None:
            if after:
                await asyncio.wait([after])
            await self._history.end()

        self._enqueue(Chore(run))

    def cool(self) -> None:
        self._enqueue(Chore(self._history.disconnect))

    def leave(self) -> None:
        """It is at rest, and will not be used again."""
        self._oversight.close()

    def close(self) -> asyncio.Task[None] | None:
        """The plugin is going. Returns what to wait for."""
        self._closing = True
        for request in self._requests():
            self._reporter.turned_away(request)
        self._queue.clear()
        if self._running:
            self._running.task.interrupt(_("I was reloaded"))
        return self._worker

    async def _let_go(self, at_rest: asyncio.Event) -> None:
        try:
            await self._history.disconnect()
        finally:
            at_rest.set()

    def _reassure(self, id_: int, route: Route, waited: float) -> None:
        task = self._running.task if self._running else None
        life = task.life if task and task.request.id == id_ else None
        say = partial(self._output.say, route, passing=True)
        if waited == PLACE_SECONDS:
            if life and life.place_in_line:
                say(_("I'm busy. You are number %d in line.") % life.place_in_line)
        elif life and life.state is State.STARTING:
            say(_("I'm still getting started."))
        elif any(each.id == id_ for each in self._requests()):
            say(_("I'll get to that once your earlier request is done."))

    def _requests(self) -> list[Request]:
        return [each for each in self._queue if isinstance(each, Request)]

    def _enqueue(self, item: Request | Chore, *, at: int | None = None) -> None:
        self._queue.insert(len(self._queue) if at is None else at, item)
        if self._worker is None:
            self._start_next()
        self._changed()

    def _start_next(self) -> None:
        # Not left to the worker, so that a task exists from the moment it can be stopped.
        item = self._queue.popleft()
        work: Awaitable[None]
        if isinstance(item, Request):
            self._running = self._new_task(item, self._changed)
            self._reporter.started(item)
            work = self._run(self._running)
        else:
            work = item.run()
        self._worker = self._background.start(self._work(work, item.route))

    async def _work(self, work: Awaitable[None], route: Route | None) -> None:
        try:
            await work
        except Exception as error:
            line = self._log.explain(error)
            if route:
                self._output.say(route, line)
        self._running = self._worker = None
        if self._queue:
            self._start_next()
        else:
            self._rested()
        self._changed()

    async def _run(self, running: Running) -> None:
        request = running.task.request
        ending = await running.task.run(partial(self._conclude, running))
        self._running = None
        self._changed()
        if self._closing or ending.outcome is not Outcome.ANSWERED:
            return
        if running.afterwards:
            self._afterwards(request, running.afterwards)
        elif is_too_long(request, running.meter.context):
            try:
                await self._history.compact(request)
            except Trouble as trouble:
                # Nobody asked for it, and it will be tried again after the next answer.
                self._log.explain(trouble)

    def _conclude(self, running: Running, ending: Ending) -> None:
        # What came too late to steer it is answered next.
        request, places = running.task.request, itertools.count(ending.outcome is Outcome.AMENDED)
        for late in running.steering.unheard():
            if self._closing:
                self._reporter.turned_away(late)
            elif late.thread == request.thread:
                self._queue.insert(next(places), late)
            else:
                self._submit(late)
        took = self._clock.time() - running.task.life.since
        was_long = bool(running.progress.steps) and took > LONG_TASK_SECONDS
        self._ending = ending
        if not request.job:
            self._reporter.ended(request, ending, running.speaker.last_text, was_long=was_long)
        self._changed()

    def _changed(self) -> None:
        status = self._running.status() if self._running else Status()
        self._publish(replace(status, queued=tuple(self._requests())))
