"""Runs code that may never return, on a bounded number of threads."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from ..core.background import in_thread

T = TypeVar("T")


class Lane:
    """A thread cannot be killed, so one that was given up on keeps its place until it ends."""

    def __init__(self, width: int, seconds: float) -> None:
        self._width = width
        self._seconds = seconds
        self._free = asyncio.Semaphore(width)
        self._deadlines: dict[asyncio.Future[Any], float] = {}

    async def run(self, prepare: Callable[[], Awaitable[Callable[[], T]]]) -> T:
        """`prepare` gives the work, once it has a place. Raises Blocked if it gets none in time,
        and TimeoutError if it was started but is not done."""
        now = asyncio.get_running_loop().time
        if sum(deadline <= now() for deadline in self._deadlines.values()) == self._width:
            raise Blocked
        try:
            async with asyncio.timeout(self._seconds):
                await self._free.acquire()
        except TimeoutError:
            raise Blocked from None
        try:
            running = asyncio.ensure_future(in_thread(await prepare()))
        except BaseException:
            self._free.release()
            raise
        self._deadlines[running] = deadline = now() + self._seconds
        running.add_done_callback(self._leave)
        async with asyncio.timeout_at(deadline):
            return await asyncio.shield(running)

    def _leave(self, running: asyncio.Future[Any]) -> None:
        del self._deadlines[running]
        self._free.release()
        # Nobody else may be left to fetch it, which asyncio would log.
        if not running.cancelled():
            running.exception()


class Blocked(Exception):
    """Earlier work has every place, so this was not started."""
