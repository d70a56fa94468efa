"""What tasks take turns at: running at all, and changing a workspace."""

import asyncio
from pathlib import Path


class Slots:
    """The right to run, granted in order of asking."""

    def __init__(self) -> None:
        self._holders: set[object] = set()
        self._waiting: dict[object, asyncio.Event] = {}
        self._limit = 1

    def ask(self, holder: object, limit: int) -> asyncio.Event:
        """The event is set once `holder` has a slot, or has been released."""
        self._limit = limit
        turn = self._waiting.get(holder) or asyncio.Event()
        if holder in self._holders:
            turn.set()
        else:
            self._waiting[holder] = turn
            self._grant()
        return turn

    def are_taken(self, limit: int) -> bool:
        return len(self._holders) >= limit

    def place_of(self, holder: object) -> int:
        """In the line, counting from 1, or 0 if it is not waiting."""
        return next((at for at, each in enumerate(self._waiting, 1) if each is holder), 0)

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
