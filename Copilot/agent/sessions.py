"""Keeps a thread's session connected, and moves it to a new one when it cannot go on."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

from ..core.alert import Event
from ..core.audience import Bound, Circle
from ..core.blueprint import Blueprint
from ..core.errors import Trouble
from ..core.events import Said
from ..core.failures import Cause, Failure
from ..core.i18n import _
from ..core.knowledge import Note
from ..core.log import Log
from ..core.request import ConversationId, Request, Route
from ..core.settings import Access
from ..policy.audience import excluding
from ..providers.remedies import MOST_CARRIED
from ..runtime.connection import Runtime
from ..runtime.pool import Runtimes
from ..runtime.session import Session
from ..store.threads import Record
from . import prompt
from .attempts import Setup
from .inheritance import Inheritance
from .memory import Memory
from .sweeper import Sweeper

_MOVE_SECONDS = 10.0

Notes = Sequence[tuple[ConversationId, Note]]
Blueprints = Callable[[Request, Setup, Notes], Awaitable[Blueprint]]


class Sessions:
    def __init__(
        self,
        memory: Memory,
        blueprints: Blueprints,
        notes: Callable[[Request], Notes],
        inheritance: Inheritance,
        runtimes: Runtimes,
        sweeper: Sweeper,
        say: Callable[[Route, str], None],
        alert: Callable[[Request, Event, str], None],
        reported: dict[ConversationId, set[str]],
        log: Log,
    ) -> None:
        self._memory = memory
        self._blueprints = blueprints
        self._notes = notes
        self._inheritance = inheritance
        self._runtimes = runtimes
        self._sweeper = sweeper
        self._say = say
        self._alert = alert
        self._log = log
        self._session: Session | None = None
        self._lock = asyncio.Lock()
        # The missing MCP servers, and the problems of their file, that each conversation knows of.
        self._reported = reported

    @property
    def connected(self) -> bool:
        return self._session is not None

    async def runtime(self, request: Request) -> Runtime:
        tell = partial(self._say, request.route)
        alarm = partial(self._alert, request, Event.ERROR)
        return await self._runtimes.get(request.access.runtime, tell, alarm)

    async def open(self, request: Request, setup: Setup) -> Session:
        """The session, ready for `request`, which is on record as being in it."""
        memory = self._memory
        async with self._lock:
            notes = self._notes(request)
            blueprint = await self._blueprints(request, setup, notes)
            await self._inheritance.claim(request, memory, partial(self._read, setup.access))
            await self._set_aside_if_unfit(request)
            if memory.record.unanswered and not setup.afresh:
                await self._take_back(request, blueprint)
            session = self._session
            usable = session and session.alive and session.blueprint == blueprint
            if not (session and usable) or setup.afresh or session.outdated:
                session = await self._connect(request, blueprint, setup.afresh)
            memory.save(_begun(memory.record, request, session, notes))
            return session

    async def replace(self, request: Request, summary: str) -> None:
        """Erases the session. The next one starts from `summary`."""
        await self._disconnect()
        self._memory.leave_session(summary, doomed=True)
        await self._sweeper.sweep(request.access.runtime)

    async def close(self) -> None:
        async with self._lock:
            await self._disconnect()

    async def _take_back(self, request: Request, blueprint: Blueprint) -> None:
        live = self._session if self._session and self._session.alive else None
        session = live or await self._connect(request, blueprint, 0)
        if mark := self._memory.record.unanswered:
            await session.take_back(mark)
            self._memory.save(replace(self._memory.record, unanswered=""))
            # That also undoes a change of model that came after the prompt, such as by resuming.
            if not live:
                await self._disconnect()

    async def _connect(self, request: Request, blueprint: Blueprint, afresh: int) -> Session:
        runtime = await self.runtime(request)
        await self._disconnect()
        record = self._memory.record
        if record.session and (afresh or not _can_resume(record, blueprint.access)):
            await self._carry_over(request, blueprint.access, afresh or MOST_CARRIED)
        session = await self._resume(request, runtime, blueprint)
        self._session = session = session or await Session.open(runtime, blueprint)
        self._report_servers(request, session)
        return session

    def _report_servers(self, request: Request, session: Session) -> None:
        problems, missing = session.blueprint.mcp_problems, session.missing_servers
        known = self._reported.pop(request.conversation, set())
        lines = [problem for problem in problems if problem not in known]
        if new := [name for name in missing if name not in known]:
            lines.append(
                _("I go on without these MCP servers until they connect: %s") % ", ".join(new)
            )
        if problems or missing:
            self._reported[request.conversation] = {*problems, *missing}
        for line in lines:
            self._say(request.route, line)

    async def _disconnect(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def _set_aside(self, request: Request, line: str, *, keep_summary: bool) -> None:
        await self._disconnect()
        memory = self._memory
        memory.leave_session(memory.record.summary if keep_summary else "", doomed=False)
        memory.notes.clear()
        self._say(request.route, line)

    async def _set_aside_if_unfit(self, request: Request) -> None:
        memory = self._memory
        memory.assume_audience(request)
        if memory.holds_opted_out:
            await self.replace(request, "")
            # In a channel, the exchanges that remain take the talk over.
            if not request.conversation.channel:
                line = _("I start afresh, because someone whose words I had read has opted out.")
                self._say(request.route, line)
        # In private there is one reader, for whom all of it was read.
        barred = request.conversation.channel and excluding(memory.audience, request.readers)
        if memory.record.guests and request.settings.permissions.approvers_only:
            line = _(
                "I start afresh, because with full permissions I may read only approvers' words."
            )
        elif not barred:
            return
        elif any(circle.bound is Bound.MEMBERS for circle in barred):
            line = _(
                "I start afresh, so that what was said while this channel was closed stays so."
            )
        else:
            line = _("I start afresh, so that what I read in a workspace or from MCP stays there.")
        await self._set_aside(request, line, keep_summary=False)

    async def _resume(
        self, request: Request, runtime: Runtime, blueprint: Blueprint
    ) -> Session | None:
        if not self._memory.record.session:
            return None
        try:
            session = await Session.open(runtime, blueprint, self._memory.record.session)
        except Failure as failure:
            if failure.cause not in (Cause.SESSION_MISSING, Cause.SESSION_DAMAGED):
                raise
            if not (record := self._memory.record).begun:
                self._memory.leave_session(record.summary, doomed=True)
                return None
            self._log.explain(failure)
            line = _(
                "This conversation's history is damaged or missing, so I have set it aside and "
                "start afresh."
            )
            await self._set_aside(request, line, keep_summary=True)
            return None
        if session.repaired:
            line = _(
                "This conversation's history was damaged. I repaired it, but a part may be missing."
            )
            self._say(request.route, line)
        return session

    async def _carry_over(self, request: Request, access: Access, most: int) -> None:
        """Takes the end of what was asked and answered into a new session."""
        record = self._memory.record
        try:
            transcript = await self._read(access, record)
        except (Trouble, TimeoutError):
            # Where it is the model that cannot be reached, the history can wait for it.
            if record.runtime == access.runtime.location:
                raise
            line = _(
                "This conversation moved to another runtime, and I can't reach the one that has "
                "its history."
            )
            await self._set_aside(request, line, keep_summary=True)
        else:
            said = (
                f"You answered: {each.text}" if each.by_model else each.text for each in transcript
            )
            await self.replace(request, "\n".join([*said, record.summary]).strip()[-most:])

    async def _read(self, access: Access, record: Record) -> list[Said]:
        address = self._runtimes.address_of(record.runtime, access.runtime)
        async with asyncio.timeout(_MOVE_SECONDS):
            blueprint = Blueprint(replace(access, runtime=address), prompt.COMPACTION)
            old = await Session.open(await self._runtimes.get(address), blueprint, record.session)
            try:
                if record.unanswered:
                    await old.take_back(record.unanswered)
                return await old.transcript()
            finally:
                await old.close()


def _begun(record: Record, request: Request, session: Session, notes: Notes) -> Record:
    access, workspace = session.blueprint.access, session.blueprint.workspace
    guests = not request.settings.permissions.approvers_only and bool(
        request.conversation.channel or not request.asker.approver
    )
    # A workspace's instruction files are read with every request.
    origin = session.blueprint.origin or workspace
    equipment = {Circle(Bound.EQUIPMENT, str(origin), request.readers.allow)} if origin else ()
    taught = [note.audience for _where, note in notes]
    taught += [each.audience for each in request.knowledge if each.instructions]
    return replace(
        record,
        session=session.id,
        begun=record.begun and record.session == session.id,
        runtime=access.runtime.location,
        workspace=str(workspace or ""),
        model=access.model,
        effort=access.effort,
        guests=record.guests or guests,
        unanswered="",
        audience=request.audience.union(record.audience or (), equipment, *taught),
    )


def _can_resume(record: Record, access: Access) -> bool:
    """Runtimes cannot exchange sessions, and a session cannot go back to a default."""
    back_to_default = (record.model and not access.model) or (record.effort and not access.effort)
    return record.runtime == access.runtime.location and not back_to_default
