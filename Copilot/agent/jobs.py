"""Takes a job through its stages: a prepared copy, the model's work, a commit, and the check."""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.audience import Bound, Circle
from ..core.background import Background
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.job import Job, Stage
from ..core.log import Log
from ..core.request import Assignment, ConversationId, Request, ThreadId
from ..core.status import IDLE, Board, Status
from ..policy import delegating
from ..runtime.pool import Runtimes
from ..store.state import Store
from ..workspace.checkout import Checkout
from ..workspace.copies import AT_ONCE, Copies
from ..workspace.copy import Copy
from . import prompt
from .blueprints import recipe_of
from .ending import Outcome
from .job_reports import JobReports, verdict_on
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
        self._checks = asyncio.Semaphore(AT_ONCE)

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
            askers=(asker.key,),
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
        if run and not (can_steer and self._steer(job, request)):
            raise Trouble(
                _("Job %d is still running. Wait for it, or say copilot stop %d") % (id_, id_)
            )
        if request.text:
            self._jobs.change(
                id_,
                askers=tuple(dict.fromkeys([*job.askers, request.asker.key])),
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

    async def commit(self, job: Job, copy: Copy, checkout: Checkout) -> Job:
        """Its files as they are. An earlier commit of the same files stays, with its verdict."""
        ledger = copy.ledger
        await self._settle(job, copy)
        tree = await copy.tree(job.base)
        if tree == await ledger.tree_of(job.base):
            self._jobs.change(job.id, commit="", verdict="", failure="")
        elif not job.commit or tree != await ledger.tree_of(job.commit):
            commit = await ledger.commit(tree, job.base, delegating.message(job), checkout.identity)
            self._jobs.change(job.id, commit=commit, verdict=_("not checked"), failure="")
        return self._now(job)

    def _steer(self, job: Job, request: Request) -> bool:
        return self.thread_of(job.thread).steer(self._assigned(job, request))

    def _launch(self, job: Job, request: Request, checkout: Checkout) -> None:
        self._jobs.change(job.id, stage=Stage.PREPARING, told=False)
        # It carries the words of all who have asked, so an opt-out of any of them stops it.
        keys = (*request.passed_on, *job.askers)
        request = replace(request, job=Assignment(job.id, job.branch, Path()), passed_on=keys)

        def ended(_task: object) -> None:
            if self._runs.pop(job.id, None) and (now := self._jobs.get(job.id)) and now.is_running:
                self._jobs.change(job.id, stage=Stage.HELD)

        task = self.background.start(self._run(self._now(job), request, checkout))
        task.add_done_callback(ended)
        self._runs[job.id] = _Run(request, task)

    async def _run(self, job: Job, request: Request, checkout: Checkout) -> None:
        try:
            with self._at(Stage.PREPARING, job, request, _("preparing its copy")):
                copy = await self._copy_for(job, request, checkout)
                conflicts = await self._catch_up(job, copy, checkout)
            job = self._now(job)
            if not job.worked and not await self._work(job, request, conflicts):
                return
            with self._at(Stage.CHECKING, job, request, _("running the check")):
                job = await self._commit_work(self._now(job), copy, checkout)
                if job.commit:
                    await self._check(job, copy, request.settings.jobs.check)
                self._jobs.change(job.id, stage=Stage.DONE)
                await self.reports.finished(request, self._now(job), copy, checkout)
        except Exception as error:
            self.reports.held(request, job, self.log.explain(_worded(error)))

    async def _copy_for(self, job: Job, request: Request, checkout: Checkout) -> Copy:
        recipe = recipe_of(request)
        if job.copy:
            copy = self.copies.get(job.copy, recipe)
            await self._settle(job, copy)
            return copy
        base = (await checkout.head()).commit
        copy = await self.copies.take(recipe, checkout, base)
        self._jobs.change(job.id, copy=copy.root.name, base=base)
        await copy.name_branch(job.branch)
        self.copies.prepare_ahead(recipe)
        return copy

    async def _settle(self, job: Job, copy: Copy) -> None:
        """Not sooner, as most jobs are merged without anyone needing their files again."""
        if (job := self._now(job)).unsettled:
            await copy.move(job.base, job.commit, job.branch)
            self._jobs.change(job.id, unsettled=False)

    async def _commit_work(self, job: Job, copy: Copy, checkout: Checkout) -> Job:
        try:
            return await self.commit(job, copy, checkout)
        except Trouble as trouble:
            # If its files are at fault, only the model can mend that.
            self._jobs.change(job.id, worked=False, failure=str(trouble))
            raise

    async def _catch_up(self, job: Job, copy: Copy, checkout: Checkout) -> list[str]:
        """If its change no longer merges, moves it onto the workspace, for the model to resolve."""
        head = (await checkout.head()).commit
        if not job.copy or head == job.base:
            return []
        try:
            job = await self.commit(job, copy, checkout)
        except Trouble:
            # That must not keep the model from mending it.
            return []
        if not job.commit:
            return []
        await copy.fetch(checkout, head)
        tree, conflicts = await copy.ledger.combine(job.base, job.commit, head)
        if conflicts:
            moved = await copy.ledger.commit(tree, head, delegating.message(job), checkout.identity)
            self._jobs.change(
                job.id,
                base=head,
                commit=moved,
                verdict=_("not checked"),
                unsettled=True,
                worked=False,
            )
            await self._settle(job, copy)
        return conflicts

    async def _work(self, job: Job, request: Request, conflicts: list[str]) -> bool:
        """Returns whether the model finished."""
        self._jobs.change(job.id, stage=Stage.WORKING)
        thread, text = self.thread_of(job.thread), prompt.job(job, is_resumed=not request.text)
        for note in prompt.job_notes(job, conflicts):
            thread.note(note, job.audience)
        ending = await thread.carry_out(replace(self._assigned(job, request), text=text))
        if ending.outcome is Outcome.ANSWERED:
            self._jobs.change(job.id, worked=True)
        elif ending.outcome is not Outcome.STOPPED:
            self.reports.held(request, job, ending.message, ending)
        return ending.outcome is Outcome.ANSWERED

    async def _check(self, job: Job, copy: Copy, command: str) -> None:
        verdict, failure = _("no check is set"), ""
        if command:
            async with self._checks:
                # What is checked is the commit, and not whatever else the model left around.
                await copy.tidy()
                self._jobs.change(job.id, unsettled=True)
                since = time.monotonic()
                ran = await copy.check(command)
                verdict = verdict_on(ran, time.monotonic() - since)
                failure = "" if ran.status == 0 else ran.said.strip() or _("(no output)")
        self._jobs.change(job.id, verdict=verdict, failure=failure)

    def _assigned(self, job: Job, request: Request) -> Request:
        root = self.copies.get(job.copy, recipe_of(request)).root
        return replace(request, job=Assignment(job.id, job.branch, root))

    def _now(self, job: Job) -> Job:
        return self._jobs.get(job.id) or job

    @contextlib.contextmanager
    def _at(self, stage: Stage, job: Job, request: Request, activity: str) -> Iterator[None]:
        """While no thread is at work on it, `status` and `stop` find it here."""
        self._jobs.change(job.id, stage=stage)
        entry = replace(job.thread, asker=f"{job.thread.asker} copy")
        self.board[entry] = Status(replace(request, text=job.asked[0]), time.monotonic(), activity)
        try:
            yield
        finally:
            self.board[entry] = IDLE


def _worded(error: Exception) -> Exception:
    if isinstance(error, OSError):
        return Trouble(_("I can't write its copy: %s.") % (error.strerror or error))
    return error
