"""A session that leaves nothing behind: for the supervisor's judge and the doctor."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from typing import Any

from ..core import events
from ..core.blueprint import Blueprint, Result, Verdict
from ..core.errors import Trouble
from ..core.failures import Cause, Failure
from .pool import Runtimes
from .session import Session


@contextlib.asynccontextmanager
async def scratch_session(runtimes: Runtimes, blueprint: Blueprint) -> AsyncIterator[Session]:
    address = blueprint.access.runtime
    session = await Session.open(await runtimes.get(address), blueprint)
    try:
        yield session
    finally:
        await session.settle()
        await session.close()
        with contextlib.suppress(Trouble):
            await runtimes.erase(address, session.id)


class Observer:
    """A handler that passes events on, and runs no tool."""

    def __init__(self, listen: Callable[[events.Event], None]) -> None:
        self._listen = listen

    def on_event(self, event: events.Event) -> None:
        self._listen(event)

    async def decide(self, tool: str, arguments: Any, call: str) -> Verdict:
        return Verdict(False, "There are no tools.")

    async def call(self, tool: str, arguments: Any) -> Result:
        return Result("There are no tools.", ok=False)

    async def done(self, tool: str, arguments: Any) -> None:
        pass

    def interjections(self) -> list[str]:
        return []


async def complete(
    runtimes: Runtimes, blueprint: Blueprint, prompt: str, listen: Callable[[events.Event], None]
) -> str:
    """The model's first reply to `prompt`. A failed call is not tried again."""
    outcome: asyncio.Queue[str | Trouble] = asyncio.Queue()

    def hear(event: events.Event) -> None:
        listen(event)
        match event:
            case events.Reply(last=True):
                outcome.put_nowait(event.text)
            case events.CallFailed() | events.Failed():
                outcome.put_nowait(event.failure)
            case events.Lost():
                outcome.put_nowait(Failure(Cause.RUNTIME_GONE))

    async with scratch_session(runtimes, blueprint) as session:
        session.handler = Observer(hear)
        await session.send(prompt)
        first = await outcome.get()
    if isinstance(first, Trouble):
        raise first
    return first
