"""What all conversations share: the runtimes, the turns to run, and the workspaces."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec, TypeVar

from ..core.background import Jobs
from ..runtime.pool import Runtimes
from ..supervision.supervisor import Supervisor
from .services import Services

P = ParamSpec("P")
T = TypeVar("T")


class Slots:
    """The right to run, granted in order of asking."""

    def __init__(self) -> None:
        self._holders: set[object] = set()
        self._waiting: deque[tuple[object, asyncio.Future[None]]] = deque()
        self._limit = 1

    async def acquire(self, holder: object, limit: int) -> None:
        self._limit = limit
        granted = asyncio.get_running_loop().create_future()
        self._waiting.append((holder, granted))
        self._grant()
        await granted

    def release(self, holder: object) -> None:
        self._holders.discard(holder)
        for waiter, granted in self._waiting:
            if waiter is holder:
                granted.cancel()
        self._grant()

    def _grant(self) -> None:
        while self._waiting and len(self._holders) < self._limit:
            holder, granted = self._waiting.popleft()
            if not granted.done():
                self._holders.add(holder)
                granted.set_result(None)


class Workspaces:
    """The right to change a directory, which includes those inside it."""

    def __init__(self) -> None:
        self._holders: dict[object, Path] = {}
        self._released = asyncio.Event()

    def try_acquire(self, holder: object, path: Path) -> bool:
        for other, held in self._holders.items():
            if other is not holder and (held.is_relative_to(path) or path.is_relative_to(held)):
                return False
        self._holders[holder] = path
        return True

    async def acquire(self, holder: object, path: Path) -> None:
        while not self.try_acquire(holder, path):
            await self._released.wait()

    def release(self, holder: object) -> None:
        with contextlib.suppress(KeyError):
            del self._holders[holder]
            self._released.set()
            self._released = asyncio.Event()


class Shared:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.log = services.log
        self.store = services.store
        self.bridge = services.bridge
        self.jobs = Jobs(services.log)
        self.runtimes = Runtimes(services.directory, services.log, self.jobs)
        self.slots = Slots()
        self.workspaces = Workspaces()
        self.supervisor = Supervisor(services.log.logger)

    async def on_main(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self.bridge.ask(function, *args, **kwargs))
