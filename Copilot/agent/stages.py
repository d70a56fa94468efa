"""Takes a job through its stages: a prepared copy, the model's work, a commit, and the check."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.job import Job, Stage
from ..core.log import Log
from ..core.request import Assignment, Request, ThreadId
from ..core.status import IDLE, Board, Status
from ..policy import delegating
from ..store.state import Store
from ..workspace.checkout import Checkout
from ..workspace.copies import AT_ONCE, Copies
from ..workspace.copy import Copy
from . import prompt
from .blueprints import recipe_of
from .ending import Outcome
from .job_reports import JobReports, verdict_on
from .thread import Thread


@dataclass(kw_only=True)
class Stages:
    store: Store
    board: Board
    copies: Copies
    reports: JobReports
    thread_of: Callable[[ThreadId], Thread]
    log: Log

    def __post_init__(self) -> None:
        self._jobs = self.store.jobs
        self._checks = asyncio.Semaphore(AT_ONCE)

    async def run(self, id_: int, request: Request, checkout: Checkout) -> None:
        job = self._jobs.get(id_)
        assert job
        try:
            with self._at(Stage.PREPARING, job, request, _("preparing its copy")):
                copy = await self._copy_for(job, request, checkout)
                await self._catch_up(job, copy, checkout)
            job = self._now(job)
            if not job.worked and not await self._work(job, request):
                return
            with self._at(Stage.CHECKING, job, request, _("running the check")):
                job = await self._commit_work(self._now(job), copy, checkout)
                if job.commit:
                    await self._check(job, copy, request.settings.jobs.check)
                self._jobs.change(job.id, stage=Stage.DONE)
                await self.reports.finished(request, self._now(job), copy, checkout)
        except Exception as error:
            self.reports.held(request, job, self.log.explain(_worded(error)))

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

    def steer(self, job: Job, request: Request) -> bool:
        return self.thread_of(job.thread).steer(self._assigned(job, request))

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
            await copy.move(job.base, job.commit or job.base, job.branch)
            self._jobs.change(job.id, unsettled=False)

    async def _commit_work(self, job: Job, copy: Copy, checkout: Checkout) -> Job:
        try:
            return await self.commit(job, copy, checkout)
        except Trouble as trouble:
            # If its files are at fault, only the model can mend that.
            self._jobs.change(job.id, worked=False, failure=str(trouble))
            raise

    async def _catch_up(self, job: Job, copy: Copy, checkout: Checkout) -> None:
        """Moves it onto the workspace's latest commit."""
        head = (await checkout.head()).commit
        if not job.copy or head == job.base:
            return
        try:
            job = await self.commit(job, copy, checkout)
        except Trouble:
            # That must not keep the model from mending it.
            return
        await copy.fetch(checkout, head)
        moved, conflicts = "", ""
        if job.commit:
            tree, _files, conflicts = await copy.ledger.combine(job.base, job.commit, head)
            moved = await copy.ledger.commit(tree, head, delegating.message(job), checkout.identity)
        self._jobs.change(
            job.id,
            base=head,
            commit=moved,
            verdict=_("not checked"),
            unsettled=True,
            worked=job.worked and not conflicts,
            conflicts="\n".join(filter(None, [job.conflicts, conflicts])),
        )
        await self._settle(job, copy)

    async def _work(self, job: Job, request: Request) -> bool:
        """Returns whether the model finished."""
        self._jobs.change(job.id, stage=Stage.WORKING)
        thread, text = self.thread_of(job.thread), prompt.job(job, is_resumed=not request.text)
        for note in prompt.job_notes(job):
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
