"""A conversation's memory: its durable record, and the session that is connected for it."""

import asyncio
from dataclasses import replace
from functools import partial

from ..alerts.events import Event
from ..core import events
from ..core.blueprint import Blueprint
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import ConversationId, Request
from ..core.settings import Access, RuntimeAddress
from ..runtime.connection import Runtime
from ..runtime.oneshot import Observer
from ..runtime.session import Session, SessionDamaged, SessionMissing
from ..store.conversations import Record
from ..text.reasoning import without_reasoning
from . import equipment, prompt
from .meter import Meter
from .shared import Shared

# Of a model's window, how much may fill before a chat is compacted whatever `compactAt` says.
_FULLEST = 0.6
_MOST_CARRIED = 24_000
_MOVE_SECONDS = 10.0


class History:
    def __init__(self, conversation: ConversationId, shared: Shared) -> None:
        # For the model to see before its next step, or with the next request.
        self.notes: list[str] = []
        self._conversation = conversation
        self._shared = shared
        self._records = shared.store.conversations
        self._record = self._records.get(conversation)
        self._session: Session | None = None
        self._lock = asyncio.Lock()
        self._seen = 0
        # While there are any, each request tries them again.
        self._servers_down: list[str] = []

    @property
    def connected(self) -> bool:
        return self._session is not None

    async def runtime(self, request: Request) -> Runtime:
        tell = partial(self._shared.bridge.say, request.route)
        alarm = partial(self._shared.bridge.alert, request, Event.ERROR)
        return await self._shared.runtimes.get(request.access.runtime, tell, alarm)

    async def open(self, request: Request) -> Session:
        async with self._lock:
            blueprint = await equipment.blueprint(request, self._shared)
            await self._drop_if_unfit(request, blueprint)
            live = self._session
            if live and live.alive and live.blueprint == blueprint and not self._servers_down:
                return live
            runtime = await self.runtime(request)
            await self._disconnect()
            if self._record.session and not _can_resume(self._record, request.access):
                await self._carry_over(request)
            self._session = await self._resume(request, runtime, blueprint) or await Session.open(
                runtime, blueprint
            )
            self._servers_down = (
                await self._session.failed_servers() if blueprint.mcp_servers else []
            )
            if self._servers_down:
                line = _("I go on without these MCP servers, which did not connect: %s")
                self._shared.bridge.say(request.route, line % ", ".join(self._servers_down))
            return self._session

    def begin(self, request: Request) -> None:
        """Records that `request` is about to be sent."""
        assert self._session
        access, workspace = request.access, self._session.blueprint.workspace
        guests = not request.settings.permissions.full and bool(
            self._conversation.channel or not request.asker.approver
        )
        self._save(
            Record(
                self._session.id,
                access.runtime.location,
                str(workspace or ""),
                access.model,
                access.effort,
                self._record.summary,
                self._record.guests or guests,
            )
        )

    def prompt(self, request: Request) -> str:
        """The request, with all that the model has not been told yet."""
        optouts = self._shared.store.optouts
        unseen = [line for line in request.backlog if line.number > self._seen]
        self._seen = max([self._seen, *(line.number for line in unseen)])
        background = [line for line in unseen if not optouts.covers(line.keys)]
        return prompt.message(request, background, self._record.summary, self.take_notes())

    def heard(self) -> None:
        """The model has replied, so the session now holds what the record carried for it."""
        self._save(replace(self._record, summary=""))

    def take_notes(self) -> list[str]:
        notes = list(dict.fromkeys(self.notes))
        self.notes.clear()
        return notes

    async def compact_if_long(self, request: Request, context: events.Context | None) -> None:
        if context is None or request.settings.workspace:
            return
        if (
            context.history >= request.settings.compact_at
            or context.tokens >= _FULLEST * context.limit
        ):
            try:
                await self.compact(request)
            except Trouble as trouble:
                # Nobody asked for it, and it will be tried again after the next answer.
                self._shared.services.explain(trouble)

    async def compact(self, request: Request) -> bool:
        if not self._record.session:
            return False
        session = await self.open(request)
        session.handler = Observer(Meter(request, self._shared.store.usage).on_event)
        coding = session.blueprint.workspace is not None
        try:
            async with asyncio.timeout(request.settings.limits.silence):
                summary = await session.compact("" if coding else prompt.COMPACTION)
        except TimeoutError:
            await self.close()
            raise Trouble(
                _("The model took too long to summarise. The history is as it was.")
            ) from None
        finally:
            session.handler = None
        summary = without_reasoning(summary).strip()
        if summary and not coding:
            # The runtime keeps every user message beside its summary, so a chat would never get
            # smaller. A new session that starts from the summary alone does.
            await self._replace(request.access.runtime, summary)
        return bool(summary)

    async def erase(self, runtime: RuntimeAddress) -> None:
        store = self._shared.store
        async with self._lock:
            await self._retire("")
            self._record = Record()
            self.notes.clear()
            self._records.delete(self._conversation)
            store.pages.delete(self._conversation)
            for task in store.tasks.held(self._conversation):
                store.tasks.release(task)
            store.database.shred()
            try:
                for retired in self._records.retired(self._conversation):
                    await self._erase_files(retired, runtime)
            except Trouble as trouble:
                raise Trouble(
                    _(
                        "I have forgotten this conversation, but its files are not all erased. Try "
                        "copilot clear again later."
                    ),
                    detail=f"{trouble} {trouble.detail}",
                ) from trouble

    async def close(self) -> None:
        async with self._lock:
            await self._disconnect()

    async def _disconnect(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    def _save(self, record: Record) -> None:
        if record != self._record or not self._shared.store.database.saving:
            self._record = record
            self._records.put(self._conversation, record)

    async def _retire(self, summary: str) -> Record:
        """Leaves the session for good. Its files stay until they are erased."""
        await self._disconnect()
        old = self._record
        if old.session:
            self._records.retire(self._conversation, old)
        self._save(replace(old, session="", summary=summary) if summary else Record())
        return old

    async def _replace(self, runtime: RuntimeAddress, summary: str) -> None:
        old = await self._retire(summary)
        try:
            # Unless the summary is safely stored, the old files are all that a restart would have.
            if old.session and self._shared.store.database.saving:
                await self._erase_files(old, runtime)
        except Trouble as trouble:
            self._shared.services.explain(trouble)

    async def _erase_files(self, record: Record, current: RuntimeAddress) -> None:
        runtimes = self._shared.runtimes
        await runtimes.erase(runtimes.address_of(record.runtime, current), record.session)
        self._records.erased(record)

    async def _drop_if_unfit(self, request: Request, blueprint: Blueprint) -> None:
        if self._record.guests and request.settings.permissions.full:
            line = _(
                "I start afresh, because with full permissions I may read only approvers' words."
            )
        elif self._record.workspace and not blueprint.workspace and self._conversation.channel:
            line = _("I start afresh, so that what I read in the workspace stays there.")
        else:
            return
        await self._retire("")
        self._shared.bridge.say(request.route, line)

    async def _resume(
        self, request: Request, runtime: Runtime, blueprint: Blueprint
    ) -> Session | None:
        if not self._record.session:
            return None
        try:
            session = await Session.open(runtime, blueprint, self._record.session)
        except (SessionMissing, SessionDamaged) as trouble:
            self._shared.services.explain(trouble)
            await self._retire(self._record.summary)
            line = _(
                "This conversation's history is damaged or missing, so I have set it aside and "
                "start afresh."
            )
            self._shared.bridge.say(request.route, line)
            return None
        if session.repaired:
            line = _(
                "This conversation's history was damaged. I repaired it, but a part may be missing."
            )
            self._shared.bridge.say(request.route, line)
        return session

    async def _carry_over(self, request: Request) -> None:
        """Takes what was asked and answered into a new session."""
        runtimes = self._shared.runtimes
        address = runtimes.address_of(self._record.runtime, request.access.runtime)
        try:
            async with asyncio.timeout(_MOVE_SECONDS):
                blueprint = Blueprint(replace(request.access, runtime=address), prompt.COMPACTION)
                old = await Session.open(
                    await runtimes.get(address), blueprint, self._record.session
                )
                try:
                    words = "\n".join(await old.transcript())
                finally:
                    await old.close()
        except (Trouble, TimeoutError):
            await self._retire(self._record.summary)
            line = _(
                "This conversation moved to another runtime, and I can't reach the one that has "
                "its history."
            )
            self._shared.bridge.say(request.route, line)
        else:
            await self._replace(request.access.runtime, words[-_MOST_CARRIED:])


def _can_resume(record: Record, access: Access) -> bool:
    """Runtimes cannot exchange sessions, and a session cannot go back to a default."""
    back_to_default = (record.model and not access.model) or (record.effort and not access.effort)
    return record.runtime == access.runtime.location and not back_to_default
