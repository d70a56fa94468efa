"""What tasks take turns at: running at all, and changing a workspace."""

import asyncio
from pathlib import Path


class Slots:
    """The right to run, granted in order of asking."""

    def __init__(self) -> None:
        self._holders: set[object] = set()
        self._waiting: dict[object, asyncio.Event] = {}
        self._limit = 1

    async def acquire(self, holder: object, limit: int) -> None:
        """Returns once `holder` has a slot, or has been released."""
        self._limit = limit
        if holder not in self._holders:
            turn = self._waiting.setdefault(holder, asyncio.Event())
            self._grant()
            await turn.wait()

    def release(self, holder: object) -> None:
        self._holders.discard(holder)
        if turn := self._waiting.pop(holder, None):
            turn.set()
        self._grant()

    def _grant(self) -> None:
        while self._waiting and len(self._holders) < self._limit:
            holder = next(iter(self._waiting))
            self._holders.add(holder)
            self._waiting.pop(holder).set()


class WorkspaceLocks:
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
        if self._holders.pop(holder, None):
            self._released.set()
            self._released = asyncio.Event()
