"""What can be done to a thread's history between its tasks."""

import asyncio
from collections.abc import Callable

from ..core import events
from ..core.audience import Audience
from ..core.errors import Trouble
from ..core.failures import Cause, Failure
from ..core.i18n import _
from ..core.request import Request
from ..runtime.oneshot import Observer
from ..text.reasoning import without_reasoning
from . import prompt
from .attempts import Attempts
from .memory import Memory
from .meter import Meter
from .sessions import Sessions

# Of a model's window, how much may fill before a chat is compacted whatever `compactAt` says.
_FULLEST = 0.6


def is_too_long(request: Request, context: events.Context | None) -> bool:
    """In a workspace the runtime sees to it."""
    if context is None or request.settings.workspace:
        return False
    nearly_full = context.tokens >= _FULLEST * context.limit
    return context.history >= request.settings.compact_at or nearly_full


class History:
    def __init__(
        self,
        memory: Memory,
        sessions: Sessions,
        new_attempts: Callable[[Request], Attempts],
        new_meter: Callable[[Request], Meter],
    ) -> None:
        self._memory = memory
        self._sessions = sessions
        self._new_attempts = new_attempts
        self._new_meter = new_meter

    @property
    def connected(self) -> bool:
        return self._sessions.connected

    def note(self, text: str, audience: Audience) -> None:
        self._memory.read(audience)
        self._memory.notes.append(text)

    async def compact(self, request: Request) -> bool:
        """Returns whether there was anything to compact."""
        if not self._memory.record.session:
            return False
        attempts, meter = self._new_attempts(request), self._new_meter(request)
        setup = await attempts.prepare()
        await meter.admit(setup.access)
        session = await self._sessions.open(request, setup)
        session.handler = Observer(meter.on_event)
        coding = session.blueprint.workspace is not None
        try:
            async with asyncio.timeout(request.settings.limits.silence):
                summary = await session.compact("" if coding else prompt.COMPACTION)
        except TimeoutError:
            await self.disconnect()
            raise Trouble(
                _("The model took too long to summarise. The history is as it was.")
            ) from None
        except Failure as failure:
            if failure.cause is not Cause.TOO_LONG:
                raise
            # The request for a summary is itself too much for a small window.
            await self._sessions.open(request, attempts.shortened(failure))
            return True
        finally:
            session.handler = None
        summary = without_reasoning(summary).strip()
        if summary and not coding:
            # The runtime keeps every user message beside its summary, so a chat would never get
            # smaller. A new session that starts from the summary alone does.
            await self._sessions.replace(
                request, f"{summary}\n{self._memory.record.summary}".strip()
            )
        return bool(summary)

    async def end(self) -> None:
        """The next request starts a new session, from the conversation's exchanges."""
        await self.disconnect()
        self._memory.leave_session("", doomed=True)

    def reload(self) -> None:
        self._memory.reload()

    async def disconnect(self) -> None:
        await self._sessions.close()
