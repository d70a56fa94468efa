"""Puts one request to a model, and follows the session's events until the task is over."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from ..core import events
from ..core.alert import Event
from ..core.blueprint import Result, Verdict
from ..core.errors import Trouble
from ..core.failures import Cause, Failure
from ..core.i18n import _
from ..core.log import Log
from ..core.request import Request
from ..runtime.session import Session
from ..tools.toolbox import Toolbox
from . import prompt
from .attempts import Attempts
from .ending import Ending, Outcome, interrupted
from .gate import Gate
from .lifecycle import Lifecycle
from .memory import Memory
from .meter import Meter, OverBudget
from .references import References
from .sessions import Sessions
from .speaker import Speaker
from .steering import Steering

# The runtime would go on for up to a minute, while the asker heard nothing.
_MOST_CALLS_FAILED = 3
_OVER = Verdict(False, "The task is over.")

Listener = Callable[[events.Event], None]


class Task:
    """It is its session's Handler."""

    def __init__(
        self,
        request: Request,
        life: Lifecycle,
        *,
        attempts: Attempts,
        sessions: Sessions,
        memory: Memory,
        references: References,
        speaker: Speaker,
        meter: Meter,
        gate: Gate,
        toolbox: Toolbox,
        steering: Steering,
        listeners: Sequence[Listener],
        log: Log,
    ) -> None:
        self.request = request
        self.life = life
        self._attempts = attempts
        self._sessions = sessions
        self._memory = memory
        self._references = references
        self._speaker = speaker
        self._meter = meter
        self._gate = gate
        self._toolbox = toolbox
        self._steering = steering
        self._listeners = [speaker.on_event, meter.on_event, steering.on_event, *listeners]
        self._log = log
        self._session: Session | None = None
        self._opening: asyncio.Future[Session] | None = None
        # Of the attempt in hand: how it failed, and whether the session has taken its prompt.
        self._failure: asyncio.Future[Failure] | None = None
        self._accepted = False
        self._failed_calls: list[Failure] = []
        self._steps = 0
        life.on_silent_model = self._silent

    async def run(self, conclude: Callable[[Ending], None]) -> Ending:
        """`conclude` has the last word, as soon as the outcome is known."""
        work = asyncio.create_task(self._work())
        ending = await self.life.ending
        work.cancel()
        await self.life.wind_down(
            lambda: self._speaker.close(cut=ending.outcome in (Outcome.STOPPED, Outcome.AMENDED)),
            lambda: self._memory.conclude(
                self.request, ending, self._speaker.last_text, self._steering.heeded
            ),
            self._meter.close,
            lambda: conclude(ending),
            self._settle,
            self._gate.close,
            report=self._log.explain,
        )
        return ending

    @property
    def can_start_over(self) -> bool:
        said = self._speaker.is_midway or self._speaker.last_text
        return not (said or self._attempts.has_acted or self.life.is_over)

    def interrupt(self, cause: str, event: Event | None = None) -> None:
        # In a workspace, a background command may still have more for the model to say.
        done = self._speaker.has_finished and not self.request.settings.workspace
        self.life.end(Ending(Outcome.ANSWERED) if done else interrupted(cause, event))

    async def _work(self) -> None:
        try:
            if self.request.wait:
                await self.life.wait(asyncio.Future(), self.request.wait)
            while True:
                await self.life.start()
                if self.life.is_over:
                    return
                try:
                    await self._attempt()
                except Failure as failure:
                    await self._recover(failure)
        except Exception as error:
            self._fail(error)

    async def _recover(self, failure: Failure) -> None:
        """Gets ready for another attempt, or raises."""
        can_remedy = self._can_remedy(failure)
        self._meter.close()
        await self._settle()
        if not can_remedy:
            raise await self._attempts.diagnose(failure)
        self._log.explain(failure)
        self._attempts.remedy(failure)
        if failure.cause in (Cause.RUNTIME_GONE, Cause.SESSION_MISSING):
            await self._sessions.close()

    def _can_remedy(self, failure: Failure) -> bool:
        midway = self._speaker.is_midway
        return not midway and self._attempts.can_remedy(failure, begun=self._accepted)

    async def _attempt(self) -> NoReturn:
        """It is cancelled when the task ends."""
        request, attempts = self.request, self._attempts
        self._accepted, self._failed_calls = False, []
        self._meter.check()
        # No limit applies to installing a runtime.
        await self._sessions.runtime(request)
        self.life.silence.resume()
        setup = await attempts.prepare()
        await self._meter.admit(setup.access)
        # Shielded, as a session that is left half open could never be closed.
        self._opening = asyncio.ensure_future(self._sessions.open(request, setup))
        passages = [] if attempts.has_acted else await self._references.offer()
        earlier = self._session
        self._session = session = await asyncio.shield(self._opening)
        if attempts.has_acted and earlier and earlier.id != session.id:
            # A new session has neither the request nor what its tools have done.
            raise Trouble(_("The model failed halfway, and no other can take over. Ask again."))
        failure: asyncio.Future[Failure] = asyncio.get_running_loop().create_future()
        self._failure = failure
        session.handler = self
        self._speaker.expect(setup.traits, [tool.name for tool in session.blueprint.tools])
        text = prompt.GO_ON
        if not attempts.has_acted:
            text = self._memory.prompt(request, passages, bare=setup.bare)
        self.life.work()
        await session.send(text)
        if not (session.alive or self._accepted):
            raise Failure(Cause.RUNTIME_GONE)
        raise await failure

    async def _settle(self) -> None:
        if self._opening:
            await asyncio.gather(self._opening, return_exceptions=True)
        if self._session:
            await self._session.settle()
            self._session.handler = None

    @property
    def _is_listening(self) -> bool:
        return bool(self._failure and not self._failure.done() and not self.life.is_over)

    def on_event(self, event: events.Event) -> None:
        if not self._is_listening:
            return
        if isinstance(event, events.Accepted) and not self._accepted:
            self._accepted = True
            if not self._attempts.has_acted:
                self._memory.accepted(event.mark)
        # Anything else that comes before belongs to an earlier prompt.
        if not (self._accepted or isinstance(event, events.Failed | events.Lost)):
            return
        self.life.silence.rewind()
        try:
            for listener in self._listeners:
                listener(event)
            if self._speaker.has_begun:
                self._steering.heed()
            self._advance(event)
        except Failure as failure:
            self._call_failed(failure, final=True)
        except Exception as error:
            self._fail(error)

    async def decide(self, tool: str, arguments: Any, call: str) -> Verdict:
        verdict = _OVER
        if self._session and self._is_listening:
            # This may come before the reply that makes the call.
            self._heard(calls=True)
            verdict = await self._gate.decide(self._session, tool, arguments, call)
        if self.life.is_over:
            # A denial that overtook the abort would have the model called once more.
            await self.life.ended.wait()
            return _OVER
        return verdict

    async def call(self, tool: str, arguments: Any) -> Result:
        if not self._is_listening:
            return Result(_OVER.reason, ok=False)
        return await self._toolbox.call(tool, arguments)

    async def done(self, tool: str, arguments: Any) -> None:
        await self._gate.done(tool, arguments)

    def interjections(self) -> list[str]:
        if not self._is_listening:
            return []
        return [*self._memory.take_notes(), *map(prompt.request_frame, self._steering.take())]

    def _advance(self, event: events.Event) -> None:
        match event:
            case events.StepStarted():
                self._steps += 1
                self.life.silence.resume()
            case events.Delta() if self._speaker.cutoff.is_reached:
                self._call_failed(Failure(Cause.UNFINISHED), final=True)
            case events.Spent(agent="") if event.model:
                self._attempts.note_model(event.model)
            case events.Reply(last=True):
                self._replied(event)
            case events.CallFailed():
                self._call_failed(event.failure, final=False, nested=bool(event.agent))
            case events.Failed():
                self._call_failed(event.failure, final=True)
            case events.Lost():
                self._call_failed(Failure(Cause.RUNTIME_GONE), final=True)
            case events.Idle():
                self._call_failed(Failure(Cause.EMPTY), final=True)

    def _replied(self, reply: events.Reply) -> None:
        self._failed_calls.clear()
        # Now tools run, or a background command holds the task open.
        self.life.silence.pause()
        if reply.calls or (self._speaker.has_finished and not reply.agent):
            self._heard(calls=bool(reply.calls))
        if reply.calls and self._steps >= self.request.settings.limits.steps:
            message = _("I stopped at the limit of %d steps.") % self._steps
            self.life.end(Ending(Outcome.HELD, message, Event.TIMEOUT))
        elif reply.calls:
            self._meter.check()

    def _heard(self, *, calls: bool) -> None:
        self._memory.heard()
        self._steering.heed()
        self._attempts.worked(calls=calls, opens_in_reasoning=self._speaker.opens_in_reasoning)

    def _call_failed(self, failure: Failure, *, final: bool, nested: bool = False) -> None:
        """Unless it is `final`, the runtime may try the call again."""
        if not nested and self._speaker.is_complete_despite(failure):
            self._attempts.worked(calls=False, opens_in_reasoning=self._speaker.opens_in_reasoning)
            self.life.end(Ending(Outcome.ANSWERED))
            return
        self._failed_calls.append(failure)
        given_up = final or len(self._failed_calls) >= _MOST_CALLS_FAILED
        if self._failure and (given_up or (not nested and self._can_remedy(failure))):
            self._failure.set_result(failure)

    def _silent(self) -> None:
        silent = Failure(Cause.SILENT, number=self.request.settings.limits.silence)
        if self._is_listening:
            self._call_failed(self._failed_calls[-1] if self._failed_calls else silent, final=True)
        else:
            self._fail(silent)

    def _fail(self, error: Exception) -> None:
        line = self._log.explain(error)
        cause = error.cause if isinstance(error, Failure) else None
        if cause is Cause.RUNTIME_GONE:
            self.interrupt(_("The Copilot runtime stopped"), Event.ERROR)
            return
        event = Event.TIMEOUT if cause is Cause.SILENT else Event.ERROR
        event = Event.BUDGET if isinstance(error, OverBudget) else event
        self.life.end(Ending(Outcome.FAILED, line, event, cause=cause))
