"""A channel, a channel's ops or one person in private: threads that run side by side."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from typing import Any

from ..core.i18n import _
from ..core.request import Request, ThreadId
from .reporter import Reporter
from .slots import Slots
from .thread import Thread


class Conversation:
    """It holds only the threads that are at work, or have a session connected."""

    def __init__(
        self,
        new_thread: Callable[[ThreadId, Callable[[Request], None]], Thread],
        slots: Slots,
        reporter: Reporter,
    ) -> None:
        self.threads: dict[ThreadId, Thread] = {}
        # A summary that is being made, which must not outlast an erasure.
        self.compacting: asyncio.Task[None] | None = None
        self._new_thread = new_thread
        self._slots = slots
        self._reporter = reporter
        self._erasures: list[asyncio.Event] = []

    @property
    def is_compacting(self) -> bool:
        return bool(self.compacting and not self.compacting.done())

    @property
    def is_idle(self) -> bool:
        return not (self.threads or self._erasures or self.is_compacting)

    def thread(self, id_: ThreadId) -> Thread:
        if id_ not in self.threads:
            self.threads[id_] = thread = self._new_thread(id_, self.submit)
            for done in self._erasures:
                thread.stand_still(done)
        return self.threads[id_]

    def submit(self, request: Request) -> None:
        own, limits = self.threads.get(request.thread), request.settings.limits
        if self._erasures:
            request = replace(request, backlog=())
        # A plan runs in its approver's thread, and its author may steer it there.
        if any(each.steer(request) for each in (own, *self.threads.values()) if each):
            return
        would_wait = (own and own.is_working) or self._slots.are_taken(limits.concurrent)
        if would_wait and sum(each.waiting for each in self.threads.values()) >= limits.queue:
            self._reporter.refused(
                request, _("Too many requests are waiting here. Try again shortly.")
            )
            return
        thread = self.thread(request.thread)
        if self.is_compacting:
            thread.end(after=self.compacting)
        thread.take(request)

    def amend(self, request: Request, line: Request) -> None:
        """`request` has grown by `line`. If that comes too late, the rest of the paste is one
        further request, within the same limits as any other."""
        own = self.threads.get(request.thread)
        if not (own and (own.amend(request) or own.join(line))):
            self._reporter.taken(line)
            self.submit(line)

    def erase(self, erase: Callable[[], Awaitable[None]]) -> Coroutine[Any, Any, None]:
        """Ends every task now, and calls `erase` while no thread has hold of its history."""
        if self.compacting:
            self.compacting.cancel()
        done = asyncio.Event()
        earlier, self._erasures = self._erasures, [*self._erasures, done]
        at_rest = []
        for thread in list(self.threads.values()):
            thread.stop(running=lambda request: True, queued=lambda request: False)
            at_rest.append(thread.stand_still(done))

        async def run() -> None:
            try:
                for event in (*earlier, *at_rest):
                    await event.wait()
                await erase()
            finally:
                self._erasures.remove(done)
                done.set()

        return run()
