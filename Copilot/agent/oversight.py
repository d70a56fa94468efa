"""A thread as the supervisor sees it."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from concurrent.futures import Future

from ..core import events
from ..core.alert import Event
from ..core.i18n import _
from ..core.request import Request
from ..supervision.steps import Call, Step
from ..supervision.supervisor import Supervisor
from .ending import Ending, Outcome
from .lifecycle import Lifecycle

_MOST_WHISPERS = 3

Judge = Callable[[Request, str, str], Awaitable[str]]


class Oversight:
    """`judge`, `whisper` and `escalate` are called on the supervisor's thread."""

    def __init__(self, supervisor: Supervisor, judge: Judge, notes: list[str]) -> None:
        self._supervisor = supervisor
        self._judge = judge
        self._notes = notes
        self._loop = asyncio.get_running_loop()
        self._latest: tuple[Request, Lifecycle] | None = None

    def listener(self, request: Request, life: Lifecycle) -> Callable[[events.Event], None]:
        """Gathers a task's events into steps."""
        # The judge's words are posted, so it reads nothing that was for other readers.
        if self._latest and self._latest[0].readers != request.readers:
            self.reset()
        self._latest = request, life
        rules = request.settings.supervision
        texts: list[str] = []
        started: dict[str, events.ToolStarted] = {}
        calls: list[Call] = []

        def listen(event: events.Event) -> None:
            match event:
                case events.Reply(agent=""):
                    texts.append(event.text)
                case events.ToolStarted(agent=""):
                    started[event.call] = event
                case events.ToolFinished() if start := started.pop(event.call, None):
                    calls.append(
                        Call(start.tool, json.dumps(start.arguments), event.result, event.ok)
                    )
                case events.StepEnded(agent="") if texts and rules:
                    step = Step(request.text, " ".join(texts), tuple(calls), request.id)
                    self._supervisor.observe(self, step, rules)
                    texts.clear()
                    calls.clear()

        return listen if rules else lambda event: None

    def reset(self) -> None:
        self._supervisor.reset(self)

    def close(self) -> None:
        self._supervisor.forget(self)

    def judge(self, instructions: str, prompt: str) -> Future[str]:
        async def ask() -> str:
            assert self._latest
            return await self._judge(self._latest[0], instructions, prompt)

        return asyncio.run_coroutine_threadsafe(ask(), self._loop)

    def whisper(self, text: str) -> None:
        self._loop.call_soon_threadsafe(self._note, text)

    def escalate(self, task: int, reason: str) -> None:
        self._loop.call_soon_threadsafe(self._hold, task, reason)

    def _note(self, text: str) -> None:
        if len(self._notes) < _MOST_WHISPERS:
            self._notes.append(text)

    def _hold(self, task: int, reason: str) -> None:
        if self._latest and self._latest[0].id == task:
            message = _("I stopped, because I was getting nowhere.")
            self._latest[1].end(Ending(Outcome.HELD, message, Event.SPIRALING, reason))
