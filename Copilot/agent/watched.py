"""A conversation as the supervisor's thread sees it."""

import asyncio
import contextlib
import json
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from ..core import events
from ..core.blueprint import Blueprint
from ..core.errors import Trouble
from ..core.request import Request
from ..policy import budget
from ..runtime import oneshot
from ..supervision.steps import Call, Step
from . import models
from .meter import Meter
from .shared import Shared

_GITHUB_JUDGE = "gpt-4.1"
_JUDGE_SECONDS = 60.0
_MOST_WHISPERS = 3


class Watched:
    """`judge`, `whisper` and `escalate` are called on the supervisor's thread."""

    def __init__(
        self, shared: Shared, notes: list[str], escalate: Callable[[int, str], None]
    ) -> None:
        self._shared = shared
        self._notes = notes
        self._escalate = escalate
        self._loop = asyncio.get_running_loop()
        self._request: Request | None = None

    def listener(self, request: Request) -> Callable[[events.Event], None]:
        """Gathers a task's events into steps."""
        self._request = request
        rules = request.settings.supervision
        texts: list[str] = []
        started: dict[str, events.ToolStarted] = {}
        calls: list[Call] = []

        def listen(event: events.Event) -> None:
            match event:
                case events.Reply(nested=False):
                    texts.append(event.text)
                case events.ToolStarted(nested=False):
                    started[event.call] = event
                case events.ToolFinished() if start := started.pop(event.call, None):
                    calls.append(
                        Call(start.tool, json.dumps(start.arguments), event.result, event.ok)
                    )
                case events.StepEnded(nested=False) if texts and rules:
                    step = Step(request.text, " ".join(texts), tuple(calls), request.id)
                    self._shared.supervisor.observe(self, step, rules)
                    texts.clear()
                    calls.clear()

        return listen if rules else lambda event: None

    def judge(self, instructions: str, prompt: str) -> Future[str]:
        return asyncio.run_coroutine_threadsafe(self._judge(instructions, prompt), self._loop)

    def whisper(self, text: str) -> None:
        self._loop.call_soon_threadsafe(self._note, text)

    def escalate(self, task: int, reason: str) -> None:
        self._loop.call_soon_threadsafe(self._escalate, task, reason)

    def _note(self, text: str) -> None:
        if len(self._notes) < _MOST_WHISPERS:
            self._notes.append(text)

    async def _judge(self, instructions: str, prompt: str) -> str:
        request, shared = self._request, self._shared
        assert request
        usage = shared.store.usage
        if spent := budget.exhausted(
            usage.spent, request.conversation, request.asker, request.settings.limits
        ):
            raise Trouble(spent)
        async with asyncio.timeout(_JUDGE_SECONDS):
            access = replace(request.access, model=await self._model(request), effort="")
            meter = Meter(request, usage)
            return await oneshot.complete(
                shared.runtimes, Blueprint(access, instructions), prompt, meter.on_event
            )

    async def _model(self, request: Request) -> str:
        access = request.access
        if request.settings.supervisor_model:
            return request.settings.supervisor_model
        if access.provider is None:
            with contextlib.suppress(Trouble):
                listed = models.last_known(self._shared, access) or await models.fetch(
                    self._shared, access
                )
                if _GITHUB_JUDGE in listed:
                    return _GITHUB_JUDGE
        return access.model
