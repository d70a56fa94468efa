"""Builds threads and tasks, and hands each of their parts what it uses."""

import uuid
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from ..core import events
from ..core.background import Background
from ..core.clock import Clock
from ..core.job import Job
from ..core.log import Log
from ..core.protocols import Commands, Output, View
from ..core.request import ConversationId, Request, Route, ThreadId, Unfinished
from ..core.status import Board
from ..knowledge.library import Library
from ..runtime.pool import Runtimes
from ..store import connections
from ..store.state import Store
from ..supervision.supervisor import Supervisor
from ..tools.plugins import PluginTools
from ..tools.toolbox import Toolbox
from . import blueprints, judge, summary
from .approvals import Approvals
from .attempts import Attempts
from .changes import Changes
from .context import ToolContext
from .conversation import Conversation
from .draft import Draft
from .ending import Ending
from .gate import Gate
from .history import History
from .inheritance import Inheritance
from .lifecycle import Lifecycle
from .memory import Memory
from .meter import Meter
from .models import Models
from .oversight import Oversight
from .progress import Progress
from .proposals import Proposals
from .references import References
from .reporter import Reporter
from .running import Running
from .sessions import Sessions
from .slots import Slots, WorkspaceLocks
from .speaker import Speaker
from .steering import Steering
from .subscription import Subscription
from .sweeper import Sweeper
from .task import Task
from .thread import Thread
from .trail import Trail
from .volunteer import Volunteer
from .web import Web
from .workbench import Workbench


@dataclass(kw_only=True)
class Assembly:
    directory: Path
    store: Store
    board: Board
    output: Output
    view: View
    commands: Commands
    plugins: PluginTools
    library: Library
    runtimes: Runtimes
    models: Models
    subscription: Subscription
    sweeper: Sweeper
    supervisor: Supervisor
    delegate: Callable[[Request], Awaitable[Job]]
    clock: Clock
    background: Background
    log: Log

    def __post_init__(self) -> None:
        store = self.store
        self._slots = Slots()
        self.locks = WorkspaceLocks()
        self._reported: dict[ConversationId, set[str]] = {}
        self.changes = Changes(store, self.locks, self.output)
        proposals = Proposals(store.plans, self.view, self.output, self.background)
        self._reporter = Reporter(self.output, store.tasks, proposals)
        self._recall = self.library.recall
        self._inheritance = Inheritance(store.threads, store.exchanges)
        self.volunteer = Volunteer(
            self.library, self.runtimes, store.volunteered, self._attempts, self._meter, self.log
        )

    def conversation(
        self,
        rested: Callable[[ThreadId], None],
        afterwards: Callable[[Request, Collection[str]], None],
    ) -> Conversation:
        new_thread = partial(self._thread, rested=rested, afterwards=afterwards)
        return Conversation(new_thread, self._slots, self._reporter)

    async def sum_up(self, request: Request) -> bool:
        """Stores a summary of a channel's exchanges. Returns whether there were any."""
        exchanges = self._recall.readable(request, summary.MOST_SUMMED_UP)
        if not any(each.nick for each in exchanges):
            return False
        attempts, meter = self._attempts(request), self._meter(request)
        made = await summary.sum_up(request, exchanges, attempts, meter, self.runtimes)
        newest = max(each.id for each in exchanges)
        late = self._recall.readable(request, summary.MOST_SUMMED_UP, after=newest)
        self.store.exchanges.add(request.conversation, summary.stored(made, exchanges, late))
        self.library.follow()
        return True

    def _thread(
        self,
        id_: ThreadId,
        submit: Callable[[Request], None],
        *,
        rested: Callable[[ThreadId], None],
        afterwards: Callable[[Request, Collection[str]], None],
    ) -> Thread:
        memory, sessions = self._memory(id_, self.output.say)
        ask = partial(judge.ask, models=self.models, runtimes=self.runtimes, new_meter=self._meter)
        oversight = Oversight(self.supervisor, ask, memory.notes)
        return Thread(
            History(memory, sessions, self._attempts, self._meter),
            oversight,
            partial(self._task, memory=memory, sessions=sessions, oversight=oversight),
            reporter=self._reporter,
            output=self.output,
            clock=self.clock,
            background=self.background,
            log=self.log,
            publish=partial(self.board.__setitem__, id_),
            rested=partial(rested, id_),
            afterwards=afterwards,
            submit=submit,
        )

    async def rehearse(self, request: Request) -> Ending:
        """Runs `request` as any other, but posts no answer and keeps no history."""
        # As of a connection that is gone, so that what a crash leaves of it expires.
        scratch = ConversationId(
            request.conversation.network, "", f"{connections.PREFIX}{uuid.uuid4()}"
        )
        memory, sessions = self._memory(ThreadId(scratch), lambda route, text: None)
        memory.keeps_exchanges = False
        request = replace(
            request,
            route=replace(request.route, conversation=scratch),
            settings=replace(request.settings, page_url=""),
            knowledge=(),
        )
        running = self._task(request, lambda: None, memory=memory, sessions=sessions, silent=True)
        try:
            return await running.task.run(lambda ending: None)
        finally:
            await sessions.close()
            self.store.eraser.discard(scratch)
            await self.sweeper.sweep(request.access.runtime, scratch)

    def _memory(
        self, thread: ThreadId, say: Callable[[Route, str], None]
    ) -> tuple[Memory, Sessions]:
        memory = Memory(thread, self.store.threads, self._recall)
        draw = partial(blueprints.draw, commands=self.commands, plugins=self.plugins, log=self.log)
        return memory, Sessions(
            memory,
            draw,
            self.library.first_notes,
            self._inheritance,
            self.runtimes,
            self.sweeper,
            say,
            self.output.alert,
            self._reported,
            self.log,
        )

    def _attempts(self, request: Request) -> Attempts:
        return Attempts(request, self.models, self.output)

    def _meter(self, request: Request) -> Meter:
        return Meter(request, self.store.usage, self.subscription)

    def _task(
        self,
        request: Request,
        changed: Callable[[], None],
        *,
        memory: Memory,
        sessions: Sessions,
        oversight: Oversight | None = None,
        silent: bool = False,
    ) -> Running:
        store, output = self.store, self.output
        life = Lifecycle(request.settings.limits, self.clock, self._slots)
        attempts, meter = self._attempts(request), self._meter(request)
        steering = Steering(request, life, store.tasks.finish, memory.read, changed)
        # Nobody waits on a job, so it gives no signs of life.
        act = (
            (lambda line: None) if request.job else partial(output.act, request.route, passing=True)
        )
        progress = Progress(life, self.clock, act, changed)
        extend = (lambda *lines, **options: None) if silent else output.extend
        draft = partial(Draft, request=request, progress=progress, pages=store.pages, extend=extend)
        references = References(request, self.library, store.notes, memory)
        speaker = Speaker(request, draft, output.drop, references)
        approvals = Approvals(
            request,
            life,
            steering=steering,
            view=self.view,
            output=output,
            pages=store.pages,
            plans=store.plans,
            changed=changed,
        )
        say_once = cache(partial(output.say, request.route))
        trail = Trail(request, store.audit)
        recorder = None if request.job else partial(self.changes.recorder, request)
        gate = Gate(
            request,
            life,
            memory=memory,
            meter=meter,
            approvals=approvals,
            workbench=Workbench(life, self.locks, self.directory, say_once, recorder),
            trail=trail,
            steering=steering,
            say_once=say_once,
        )
        context = ToolContext(
            request,
            self.view,
            self.commands,
            references=references,
            web=Web(self.runtimes, meter, memory),
            attempts=attempts,
            memory=memory,
            speaker=speaker,
            steering=steering,
            output=output,
            delegate=self.delegate,
            notes=self.library.first_notes,
        )
        watching = [oversight.listener(request, life)] if oversight else []

        def note_answer(event: events.Event) -> None:
            # The task ends only when the runtime is idle, and a kill may come before that.
            is_whole = isinstance(event, events.Reply) and speaker.has_finished
            if is_whole and not (silent or request.settings.workspace):
                store.tasks.answered(Unfinished.of(request))

        task = Task(
            request,
            life,
            attempts=attempts,
            sessions=sessions,
            memory=memory,
            references=references,
            speaker=speaker,
            meter=meter,
            gate=gate,
            toolbox=Toolbox(context, self.plugins, gate, self.log),
            steering=steering,
            listeners=[trail.on_event, progress.on_event, note_answer, *watching],
            log=self.log,
        )
        return Running(task, steering, approvals, progress, speaker, meter, context.afterwards)
