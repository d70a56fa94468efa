"""Work that the agent's event loop does not wait for."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import partial
from typing import Any, ParamSpec, TypeVar

from .futures import fulfil
from .log import Log

P = ParamSpec("P")
T = TypeVar("T")


class Background:
    """Keeps hold of tasks, which asyncio does not, and logs what they raise."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._running: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._done)
        return task

    def _done(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._log.bug(error)


async def in_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Like asyncio.to_thread, but neither an unload nor the bot's exit waits for it."""
    future: Future[T] = Future()
    work = partial(function, *args, **kwargs)
    threading.Thread(target=fulfil, args=(future, work), name="Copilot worker", daemon=True).start()
    return await asyncio.wrap_future(future)
