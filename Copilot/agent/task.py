"""One request's life, as a state machine.

    QUEUED -> STARTING -> WORKING <-> WAITING

and from any of them to ENDED, through `end`. The first ending is the one that counts.
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Sequence
from enum import Enum, auto
from typing import Any

from ..alerts.events import Event
from ..core import events
from ..core.blueprint import Result, Verdict
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Request, Unfinished
from ..core.status import Status
from ..policy import budget
from ..providers.failures import EmptyReply, RuntimeGone
from ..runtime.session import Session, SessionMissing
from ..tools import toolbox
from . import prompt
from .approvals import Approvals
from .clock import Countdown
from .ending import Ending, Outcome, failed, interrupted
from .gate import Gate
from .history import History
from .meter import Meter
from .shared import Shared
from .speaker import Speaker
from .trail import Trail
from .turn import Turn

# The runtime would go on for up to a minute, while the asker heard nothing.
_MOST_ATTEMPTS = 3

_OVER = Verdict(False, "The task is over.")

Listener = Callable[[events.Event], None]


class State(Enum):
    QUEUED = auto()  # For one of the `limits.concurrent` slots.
    STARTING = auto()  # The session is being opened.
    WORKING = auto()
    WAITING = auto()  # For a person or a workspace. It holds no slot, and its time stands still.
    ENDED = auto()


class Task:
    def __init__(
        self,
        request: Request,
        shared: Shared,
        history: History,
        listeners: Sequence[Listener],
        changed: Callable[[], None],
    ) -> None:
        self.request = request
        self.since = time.monotonic()
        self.accepted = False
        # Further words from the asker that the model has not seen yet.
        self.steering: list[Request] = []
        self.meter = Meter(request, shared.store.usage)
        self.trail = Trail(request, shared.bridge, changed)
        self.speaker = Speaker(request, shared, self.trail)
        self.approvals = Approvals(request, shared, self._waiting, changed)
        self.turn = Turn(request, shared, self.speaker, self.approvals, self._waiting, changed)
        self._gate = Gate(self.turn, self._waiting)
        self._listeners = [
            self.speaker.on_event,
            self.meter.on_event,
            self.trail.on_event,
            *listeners,
        ]
        self._shared = shared
        self._history = history
        self._state = State.QUEUED
        self._ending: asyncio.Future[Ending] = asyncio.get_running_loop().create_future()
        self._session: Session | None = None
        self._settled = asyncio.Event()
        self._prompt = ""
        self._sent = False
        # The model has had its last word, and the runtime has yet to say so.
        self._replied = False
        self._waits = self._steps = 0
        self._failures: list[Trouble] = []
        limits = request.settings.limits
        self._time = Countdown(limits.seconds, self._out_of_time)
        self._silence = Countdown(limits.silence, self._silent)
        self._opening: asyncio.Future[Session] | None = None
        self._starting = shared.jobs.start(self._start())

    async def run(self) -> Ending:
        return await self._ending

    def end(self, ending: Ending) -> None:
        if self._state is State.ENDED:
            return
        self._state = State.ENDED
        self._starting.cancel()
        self._time.pause()
        self._silence.pause()
        self.trail.close()
        self.turn.close()
        self.speaker.close(cut=ending.outcome is Outcome.STOPPED)
        self.meter.close(failed=bool(self._failures))
        self._shared.slots.release(self)
        self._ending.set_result(ending)

    def interrupt(self, cause: str, event: Event | None = None) -> None:
        # In a workspace, a background command may still have more for the model to say.
        if self._replied and not self.request.settings.workspace and self.speaker.has_answered:
            self.end(Ending(Outcome.ANSWERED))
        else:
            self.end(interrupted(cause, event))

    def stop(self) -> None:
        for withdrawn in self.steering:
            self._shared.store.tasks.finish(withdrawn.id)
        self.steering.clear()
        self.end(Ending(Outcome.STOPPED))

    async def wind_down(self) -> None:
        """Brings the session and all that the task started to rest."""
        try:
            if self._opening:
                await asyncio.gather(self._opening, return_exceptions=True)
            if self._session:
                await self._session.settle()
                self._session.handler = None
        finally:
            self._settled.set()
            await self._gate.close()

    def hear(self, request: Request) -> bool:
        """Takes further words from the asker, as an answer or to steer by."""
        mine = self.request
        if self._state is State.ENDED or request.asker.seat is not mine.asker.seat:
            return False
        if not request.asker.typed or request.plan:
            return False
        if self.turn.answer(request.text):
            return True
        same_terms = (request.settings, request.access) == (mine.settings, mine.access)
        if mine.plan or not same_terms or len(self.steering) >= mine.settings.limits.queue:
            return False
        self._shared.store.tasks.add(Unfinished.of(request))
        self.steering.append(request)
        return True

    @property
    def state(self) -> State:
        return self._state

    def status(self) -> Status:
        return Status(
            running=self.request,
            since=self.since,
            activity=self.trail.activity,
            awaits_answer=self.turn.awaits_answer,
            pending=self.approvals.pending,
        )

    # What the session asks of its handler.

    def on_event(self, event: events.Event) -> None:
        if self._state is State.ENDED:
            return
        self.accepted |= isinstance(event, events.Accepted)
        # A loss while the prompt is being sent is `_start`'s to deal with.
        early = isinstance(event, events.Failed) or (isinstance(event, events.Lost) and self._sent)
        if not (self.accepted or early):
            return
        self._silence.rewind()
        try:
            for listener in self._listeners:
                listener(event)
            self._advance(event)
        except Exception as error:
            self._fail(error)

    async def decide(self, tool: str, arguments: Any) -> Verdict:
        verdict = _OVER
        if self._session and not self._ending.done():
            verdict = await self._gate.decide(self._session, tool, arguments)
        if self._ending.done():
            # A denial that overtook the abort would have the model called once more.
            await self._settled.wait()
            return _OVER
        return verdict

    async def call(self, tool: str, arguments: Any) -> Result:
        return await toolbox.call(self.turn, tool, arguments)

    def interjections(self) -> list[str]:
        if self._state is State.ENDED:
            return []
        steering, self.steering = self.steering, []
        for request in steering:
            self.turn.note_links(request.text)
            self._shared.store.tasks.finish(request.id)
        return [*self._history.take_notes(), *map(prompt.request_frame, steering)]

    # Transitions.

    async def _start(self) -> None:
        request, shared = self.request, self._shared
        try:
            await shared.slots.acquire(self, request.settings.limits.concurrent)
            if self._over_budget():
                return
            if shared.store.optouts.covers(request.asker.keys):
                self.stop()
                return
            self._state = State.STARTING
            shared.store.tasks.start(request.id)
            try:
                await self._send()
            except (SessionMissing, RuntimeGone):
                if self.accepted:
                    raise
                # The model has seen nothing yet, so this cannot do anything twice.
                await self._history.close()
                await self._send()
        except Exception as error:
            self._fail(error)

    async def _send(self) -> None:
        self._silence.pause()
        # No limit applies to installing a runtime.
        await self._history.runtime(self.request)
        self._silence.resume()
        # Shielded, as a session that is left half open could never be closed.
        self._opening = asyncio.ensure_future(self._history.open(self.request))
        self._session = session = await asyncio.shield(self._opening)
        session.handler = self
        self._prompt = self._prompt or self._history.prompt(self.request)
        self._history.begin(self.request)
        self.turn.note_links(*(line.text for line in self.request.backlog), self.request.text)
        self._state = State.WORKING
        self._time.resume()
        self._silence.rewind()
        await session.send(self._prompt)
        self._sent = True
        if not session.alive:
            raise RuntimeGone

    def _advance(self, event: events.Event) -> None:
        match event:
            case events.StepStarted():
                self._steps += 1
                self._replied = False
                self._silence.resume()
            case events.Reply(last=True):
                self._replied = not (event.calls or event.nested)
                self._failures.clear()
                self._history.heard()
                # Now tools run, or a background command holds the task open.
                self._silence.pause()
                if event.calls and self._steps >= self.request.settings.limits.steps:
                    self._hold(_("I stopped at the limit of %d steps.") % self._steps)
                elif event.calls:
                    self._over_budget()
            case events.CallFailed():
                self._failures.append(event.trouble)
                if len(self._failures) >= _MOST_ATTEMPTS:
                    self._fail(event.trouble)
            case events.Failed():
                self._fail(event.trouble)
            case events.Lost():
                self._fail(RuntimeGone())
            case events.Idle() if self.speaker.has_answered:
                self.end(Ending(Outcome.ANSWERED))
            case events.Idle():
                self._fail(EmptyReply())

    @contextlib.asynccontextmanager
    async def _waiting(self) -> AsyncIterator[None]:
        self._waits += 1
        if self._state is State.WORKING:
            self._state = State.WAITING
            self._time.pause()
            self.trail.pause()
            self._shared.slots.release(self)
        try:
            yield
        finally:
            self._waits -= 1
            if not self._waits and self._state is State.WAITING:
                self._state = State.WORKING
                self._time.resume()
                self.trail.resume()
                await self._shared.slots.acquire(self, self.request.settings.limits.concurrent)

    def _fail(self, error: Exception) -> None:
        line = self._shared.services.explain(error)
        if isinstance(error, RuntimeGone):
            self.interrupt(_("The Copilot runtime stopped"), Event.ERROR)
        elif isinstance(error, EmptyReply) and self.speaker.has_answered:
            self.end(Ending(Outcome.ANSWERED))
        else:
            self.end(failed(line))

    def _hold(self, message: str, event: Event = Event.TIMEOUT) -> None:
        self.end(Ending(Outcome.HELD, message, event))

    def _over_budget(self) -> bool:
        request = self.request
        usage, limits = self._shared.store.usage, request.settings.limits
        if spent := budget.exhausted(usage.spent, request.conversation, request.asker, limits):
            self.end(failed(spent, Event.BUDGET))
        return bool(spent)

    def _out_of_time(self) -> None:
        self._hold(
            _("I stopped at the limit of %d seconds.") % self.request.settings.limits.seconds
        )

    def _silent(self) -> None:
        if self._failures:
            self._fail(self._failures[-1])
            return
        seconds = self.request.settings.limits.silence
        message = _("The model was silent for %d seconds, so I gave up. Ask again.")
        if self._state is State.STARTING:
            message = _("I could not get started in %d seconds. The owner can run copilot doctor.")
        self.end(failed(message % seconds, Event.TIMEOUT))
