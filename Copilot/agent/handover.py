"""What people do with a job's change: read it, merge it, push it or throw it away."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator
from dataclasses import dataclass

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.job import Job, Stage
from ..core.protocols import Output
from ..core.request import Request, Route
from ..policy import delegating
from ..store.state import Store
from ..workspace.changes import listed
from ..workspace.checkout import Checkout
from ..workspace.copy import Copy
from ..workspace.paths import names_a_secret
from . import diffs
from .blueprints import recipe_of
from .job_reports import JobReports
from .jobs import Jobs
from .slots import WorkspaceLocks


@dataclass(kw_only=True)
class Handover:
    store: Store
    jobs: Jobs
    reports: JobReports
    locks: WorkspaceLocks
    output: Output

    def __post_init__(self) -> None:
        # For each job, the commit that each person last read with `diff`.
        self._read: defaultdict[int, dict[str, str]] = defaultdict(dict)

    async def diff(self, id_: int, request: Request, private: Route | None) -> None:
        """`private` is the way to the asker alone, if they may see a secret file."""
        async with self._at_rest(id_, request) as (job, copy, _checkout):
            change, route = await copy.ledger.change(job.commit), request.route
            if any(map(names_a_secret, change.files)):
                if private is None:
                    raise Trouble(_("It concerns a secret file, so only an approver may read it."))
                if route.target:
                    line = _("It concerns a secret file, so I sent it to you in private.")
                    self.output.say(route, line)
                route = private
            link = await self.reports.page(request, job, copy, change)
            diffs.show(self.output, route, await copy.ledger.diff(job.commit), link)
            self._read[id_][request.asker.key] = job.commit
            self.store.jobs.tell(id_, job.commit)

    async def merge(self, id_: int, request: Request) -> None:
        async with self._at_rest(id_, request) as (job, copy, checkout):
            if not await self._was_seen(job, request, copy, checkout):
                return
            if not self.locks.try_acquire(copy, checkout.path):
                line = _("Another task is changing this workspace, so I'll wait for it.")
                self.output.say(request.route, line, passing=True)
                await self.locks.acquire(copy, checkout.path)
            try:
                line = await self._merge(job, request, copy, checkout)
            finally:
                self.locks.release(copy)
            self.reports.record(request, f"merge job {id_}")
            self.output.say(request.route, line)
            self._forget(job)
        self.jobs.copies.prepare_ahead(recipe_of(request))
        self.jobs.background.start(self.jobs.copies.sweep())

    async def push(self, id_: int, request: Request) -> None:
        async with self._at_rest(id_, request) as (job, copy, checkout):
            if not await self._was_seen(job, request, copy, checkout):
                return
            await checkout.refuse_filtered((await copy.ledger.change(job.commit)).files)
            await checkout.receive(await copy.ledger.pack(job.commit))
            remote = request.settings.jobs.remote
            link = await checkout.push(remote, job.commit, job.branch, job.pushed)
            self.store.jobs.change(id_, pushed=job.commit)
            self.reports.record(request, f"push job {id_}")
            offer = _(" To open a pull request: %s") % link if link else ""
            self.output.say(
                request.route, _("Job %d is pushed as %s.%s") % (id_, job.branch, offer)
            )

    async def discard(self, id_: int, request: Request) -> None:
        async with self.jobs.turn(id_) as job:
            if run := self.jobs.halt(id_):
                await asyncio.wait([run])
            self._forget(job)
        self.reports.record(request, f"discard job {id_}")
        await self.jobs.copies.sweep()
        self.output.say(request.route, _("Job %d is discarded.") % id_)

    async def _merge(self, job: Job, request: Request, copy: Copy, checkout: Checkout) -> str:
        head, ledger, commit = await checkout.head(), copy.ledger, job.commit
        if not head.branch:
            raise Trouble(_("The workspace is on no branch, so I merge nothing."))
        if head.commit != job.base:
            await copy.fetch(checkout, head.commit)
            tree, conflicts, _report = await ledger.combine(job.base, job.commit, head.commit)
            if conflicts:
                line = _(
                    "Nothing is merged. Say copilot revise %d to have it resolve the conflict in %s"
                )
                raise Trouble(line % (job.id, listed(conflicts)))
            if tree == await ledger.tree_of(head.commit):
                return _("Job %d is in %s already.") % (job.id, head.branch)
            commit = await ledger.commit(
                tree, head.commit, delegating.message(job), checkout.identity
            )
        files = (await ledger.change(commit)).files
        await checkout.refuse_filtered(files)
        await checkout.receive(await ledger.pack(commit))
        await checkout.advance(head, commit)
        line = _("Job %d is merged into %s as %s.") % (job.id, head.branch, commit[:8])
        if job.failure or job.stage is Stage.HELD:
            line += _(" Its last result: %s.") % job.verdict
        if commit != job.commit:
            line += _(" The branch had moved on, so the two are not checked together.")
        if later := checkout.running_later(files, request.settings.jobs.commands):
            line += _(" These run code later: %s") % listed(later)
        return line

    async def _was_seen(self, job: Job, request: Request, copy: Copy, checkout: Checkout) -> bool:
        """If not, this shows it."""
        read = self._read[job.id].pop(request.asker.key, job.commit)
        if read == job.commit and self.reports.was_shown(job):
            return True
        line = _("Job %d has changed since it was shown to you, so ask again if you want this:")
        if read == job.commit and not job.shown:
            line = _("Job %d has not been shown yet, so ask again if you want this:")
        self.output.say(request.route, line % job.id, lambda: None)
        await self.reports.result(request, job, copy, checkout)
        return False

    @contextlib.asynccontextmanager
    async def _at_rest(
        self, id_: int, request: Request
    ) -> AsyncIterator[tuple[Job, Copy, Checkout]]:
        """A job that has a change, which nothing else touches meanwhile."""
        async with self.jobs.turn(id_, request) as job:
            if job.is_running:
                raise Trouble(_("Job %d is still running.") % id_)
            checkout = await Checkout.open(recipe_of(request).workspace)
            if job.copy:
                copy = self.jobs.copies.get(job.copy, recipe_of(request))
                if job.stage is Stage.HELD:
                    job = await self.jobs.stages.commit(job, copy, checkout)
            if not job.commit:
                raise Trouble(_("Job %d has changed nothing.") % id_)
            yield job, copy, checkout

    def _forget(self, job: Job) -> None:
        self.jobs.forget(job)
        self._read.pop(job.id, None)
