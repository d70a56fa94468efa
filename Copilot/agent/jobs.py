"""Starts, continues and stops jobs. stages.py has what each goes through."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.audience import Bound, Circle
from ..core.background import Background
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.job import Job, Stage
from ..core.log import Log
from ..core.request import Assignment, ConversationId, Request, ThreadId
from ..core.status import Board
from ..policy import delegating
from ..runtime.pool import Runtimes
from ..store.state import Store
from ..workspace.checkout import Checkout
from ..workspace.copies import Copies
from .blueprints import recipe_of
from .job_reports import JobReports
from .stages import Stages
from .thread import Thread


@dataclass(frozen=True)
class _Run:
    request: Request
    task: asyncio.Task[None]


@dataclass(kw_only=True)
class Jobs:
    store: Store
    board: Board
    copies: Copies
    reports: JobReports
    runtimes: Runtimes
    thread_of: Callable[[ThreadId], Thread]
    background: Background
    log: Log

    def __post_init__(self) -> None:
        self._jobs = self.store.jobs
        self._runs: dict[int, _Run] = {}
        self._turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.stages = Stages(
            store=self.store,
            board=self.board,
            copies=self.copies,
            reports=self.reports,
            thread_of=self.thread_of,
            log=self.log,
        )

    async def start(self, request: Request) -> Job:
        """`request` is on a job's terms. This returns once the asker has been told."""
        checkout = await self.checkout_for(request)
        head, is_dirty = await asyncio.gather(checkout.head(), checkout.is_dirty())
        if len(self._jobs.of(request.conversation)) >= delegating.MOST_JOBS:
            line = _("There are %d jobs here already. Merge or discard one first.")
            raise Trouble(line % delegating.MOST_JOBS)
        asker, workspace = request.asker, str(checkout.path)
        job = Job(
            id=0,
            conversation=request.conversation,
            target=request.route.target,
            hostmask=asker.hostmask,
            askers=asker.own_keys,
            asked=(request.text,),
            workspace=workspace,
            audience=request.audience | {Circle(Bound.EQUIPMENT, workspace, request.readers.allow)},
        )
        job = self._jobs.add(job)
        self.reports.started(request, job, head, is_dirty=is_dirty)
        self._launch(job, request, checkout)
        return job

    async def revise(self, id_: int, request: Request) -> None:
        """Without a text, it goes on from where it was held."""
        checkout = await self.checkout_for(request)
        async with self.turn(id_, request) as job:
            self._revise(job, request, checkout)

    @contextlib.asynccontextmanager
    async def turn(self, id_: int, request: Request | None = None) -> AsyncIterator[Job]:
        """Commands take turns at a job. With a `request`, it must be of that one's workspace."""
        async with self._turns[id_]:
            run, job = self._runs.get(id_), self._jobs.get(id_)
            # One that has been stopped, or has had its last line, is about to come to rest.
            if run and (run.task.cancelling() or not (job and job.is_running)):
                await asyncio.wait([run.task])
            if not (job := self._jobs.get(id_)):
                raise Trouble(_("Job %d is merged or discarded.") % id_)
            if request and job.workspace != str(recipe_of(request).workspace):
                raise Trouble(_("Job %d is of another workspace than the one that is set.") % id_)
            yield job

    def _revise(self, job: Job, request: Request, checkout: Checkout) -> None:
        id_, run = job.id, self._runs.get(job.id)
        if any(self.store.optouts.covers([key]) for key in job.askers):
            line = _("Someone who asked for job %d has opted out, so the model can't be given it.")
            raise Trouble(line % id_)
        can_steer = job.stage is Stage.WORKING and request.text
        if run and not (can_steer and self.stages.steer(job, request)):
            raise Trouble(
                _("Job %d is still running. Wait for it, or say copilot stop %d") % (id_, id_)
            )
        if job.stage is Stage.DONE:
            self._jobs.change(id_, conflicts="")
        if request.text:
            self._jobs.change(
                id_,
                askers=tuple(dict.fromkeys([*job.askers, *request.asker.own_keys])),
                asked=(*job.asked, request.text),
                audience=job.audience | request.audience,
                worked=False,
            )
        self.reports.goes_on(request, job)
        if not run:
            self._launch(job, request, checkout)

    def anticipate(self, request: Request) -> None:
        """Where jobs are set up and an approver is about, one may follow."""
        settings = request.settings
        if settings.jobs.commands.strip() and settings.sandbox and request.asker.approver:
            with contextlib.suppress(Trouble):
                self.copies.prepare_ahead(recipe_of(request))

    def stop(
        self, where: Callable[[ConversationId], bool], which: Callable[[Request], bool]
    ) -> None:
        """It keeps its work. Whoever stops it has said so."""
        for id_, run in list(self._runs.items()):
            if where(run.request.conversation) and which(run.request):
                self._jobs.change(id_, told=True)
                self.halt(id_)

    def halt(self, id_: int) -> asyncio.Task[None] | None:
        """Returns what to wait for."""
        run = self._runs.get(id_)
        if run:
            run.task.cancel()
        return run.task if run else None

    def close(self) -> None:
        """They stay on record as running, for the next start to report."""
        self.copies.close()
        runs, self._runs = self._runs, {}
        for run in runs.values():
            run.task.cancel()

    async def checkout_for(self, request: Request) -> Checkout:
        """Raises Trouble unless a job can run there."""
        checkout = await Checkout.open(recipe_of(request).workspace)
        runtime = await self.runtimes.get(request.access.runtime)
        if refusal := await runtime.shell_refusal(sandbox=True):
            raise Trouble(refusal)
        return checkout

    def forget(self, job: Job) -> None:
        """The next sweeps take its copy and its session."""
        self._jobs.remove(job.id)
        self._turns.pop(job.id, None)
        self.reports.forget(job)
        self.thread_of(job.thread).end()

    def _launch(self, job: Job, request: Request, checkout: Checkout) -> None:
        self._jobs.change(job.id, stage=Stage.PREPARING, told=False)
        # It carries the words of all who have asked, so an opt-out of any of them stops it.
        keys = (*request.passed_on, *job.askers)
        request = replace(request, job=Assignment(job.id, job.branch, Path()), passed_on=keys)

        def ended(_task: object) -> None:
            if self._runs.pop(job.id, None) and (now := self._jobs.get(job.id)) and now.is_running:
                self._jobs.change(job.id, stage=Stage.HELD)

        task = self.background.start(self.stages.run(job.id, request, checkout))
        task.add_done_callback(ended)
        self._runs[job.id] = _Run(request, task)
