"""What people are told of a job. It rests on git and exit codes, and never on the model's word."""

import threading
from dataclasses import dataclass
from functools import partial

from ..core.alert import Event
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.job import Job, Stage
from ..core.protocols import Output
from ..core.request import Request
from ..store.state import Store
from ..text.plain import clip, one_line, size, visible
from ..workspace.changes import listed
from ..workspace.checkout import Checkout, Head
from ..workspace.copy import Copy
from ..workspace.ledger import Change, unmarked
from ..workspace.paths import names_a_secret
from ..workspace.programs import Ran
from . import diffs
from .approvals import action_width
from .ending import Ending

_NOT_FOUND = 127


@dataclass
class JobReports:
    store: Store
    output: Output

    def __post_init__(self) -> None:
        # For each job, the commit whose line is on its way, and whether that has gone out.
        self._showing: dict[int, tuple[str, threading.Event]] = {}
        # For each job, what its last page was made of, and that page's token.
        self._pages: dict[int, tuple[object, str]] = {}

    def started(self, request: Request, job: Job, head: Head, *, is_dirty: bool) -> None:
        line = _("Job %d has started on %s, from %s") % (
            job.id,
            job.branch,
            head.branch or head.commit[:8],
        )
        self.record(request, f"start job {job.id}")
        dirty = _(" without the workspace's uncommitted changes") if is_dirty else ""
        self._say(request, f"{line}{dirty}.")

    def goes_on(self, request: Request, job: Job) -> None:
        self.record(request, f"revise job {job.id}")
        self._say(request, _("Job %d goes on.") % job.id)

    def held(self, request: Request, job: Job, why: str, ending: Ending | None = None) -> None:
        self.store.jobs.change(job.id, stage=Stage.HELD)
        how = _("Say copilot resume %d to go on, or copilot discard %d") % (job.id, job.id)
        line = _("Job %d is held: %s") % (job.id, why if why.endswith(".") else f"{why}.")
        detail = ending.detail if ending else ""
        self.output.alert(request, (ending and ending.event) or Event.ERROR, line, detail)
        room = request.route.width - request.route.opening - size(request.route.spell(how)) - 10
        line = one_line(f"{line} ({detail})" if detail else line, room)
        self.output.say(request.route, f"{line} {how}", partial(self.store.jobs.tell, job.id))

    async def finished(self, request: Request, job: Job, copy: Copy, checkout: Checkout) -> None:
        await self.result(request, job, copy, checkout)
        summary = _("Job %d is done: %s.") % (job.id, job.verdict or _("nothing changed"))
        self.output.alert(request, Event.COMPLETE, summary, job.asked[0])

    async def result(self, request: Request, job: Job, copy: Copy, checkout: Checkout) -> None:
        """As an action, which the model cannot imitate. What it chose, such as names, is last."""
        route, id_ = request.route, job.id
        if not job.commit:
            line = _("Job %d changed nothing. Say copilot revise %d and how, or copilot discard %d")
            self.output.say(route, line % (id_, id_, id_), partial(self.store.jobs.tell, id_))
            return
        change = await copy.ledger.change(job.commit)
        facts = [job.verdict, _extent(change)]
        if await copy.ledger.has_markers(job.commit):
            facts.append(_("CONFLICT MARKERS are left in it"))
        if count := unmarked(job.conflicts):
            facts.append(_("READ THE DIFF for %d conflicts that git can't mark") % count)
        later = checkout.running_later(change.files, request.settings.jobs.commands)
        if later:
            facts.append(_("%d of them run code later") % len(later))
        how = _("Say copilot diff %d or copilot merge %d") % (id_, id_)
        if job.failure:
            how = _("Say copilot diff %d, or copilot revise %d and how") % (id_, id_)
        link = await self.page(request, job, copy, change)
        whom = _(" for %s") % job.nick if route.target else ""
        is_done = job.stage is Stage.DONE
        head = _("finished job %d%s: %s.") if is_done else _("holds unfinished job %d%s: %s.")
        head %= (id_, whom, ", ".join(facts))
        head = " ".join(filter(None, [route.marker, head, route.spell(how), link and f"({link})"]))
        failure = job.failure.rpartition("\n")[2]
        rest = listed(change.files, later) + (f" | {one_line(failure, 150)}" if failure else "")
        room = action_width(route) - size(f"{head} → …")
        shown = threading.Event()
        self._showing[id_] = job.commit, shown
        self.output.act(route, f"{head} → {clip(rest, room)}{'…' * (size(rest) > room)}", shown)
        self.output.say(route, "", partial(self._delivered, id_))

    async def page(self, request: Request, job: Job, copy: Copy, change: Change) -> str:
        """Its link, if there can be one."""
        url, content = request.settings.page_url, (job.commit, job.verdict, job.failure)
        if not url or any(map(names_a_secret, change.files)):
            return ""
        made_of, token = self._pages.get(job.id, (None, ""))
        if made_of == content and self.store.pages.get(token):
            return url + token
        try:
            diff, patch = await copy.ledger.diff(job.commit), await copy.ledger.patch(job.commit)
        except Trouble:
            # It deletes more than can be shown, which must not keep it from being merged.
            return ""
        title = _("Job %d: %s") % (job.id, visible(one_line(job.asked[0], 200)))
        sections = {f"{job.branch}: {job.verdict}": job.failure}
        link = diffs.page(self.store.pages, request, title, diff, patch, sections)
        self._pages[job.id] = content, link.removeprefix(url)
        return link

    def was_shown(self, job: Job) -> bool:
        commit, shown = self._showing.get(job.id, ("", threading.Event()))
        return job.shown == job.commit or (commit == job.commit and shown.is_set())

    def forget(self, job: Job) -> None:
        self._showing.pop(job.id, None)
        self._pages.pop(job.id, None)

    def record(self, request: Request, what: str) -> None:
        asker = request.asker
        decider = asker.user or asker.hostmask
        self.store.audit.add(request.conversation, asker.hostmask, decider, what, allowed=True)

    def _say(self, request: Request, line: str) -> None:
        # As urgent as an answer, so that the model's words do not overtake it.
        self.output.say(request.route, line, lambda: None)

    def _delivered(self, id_: int) -> None:
        commit, shown = self._showing.get(id_, ("", threading.Event()))
        if shown.is_set():
            self.store.jobs.tell(id_, commit)


def verdict_on(check: Ran, seconds: float) -> str:
    if check.status == 0:
        return _("check passed in %d s") % round(seconds)
    if check.status is None:
        return _("check RAN OUT OF TIME")
    if check.status == _NOT_FOUND:
        return _("check COULD NOT START (the owner can run doctor)")
    return _("check FAILED with exit code %d") % check.status


def _extent(change: Change) -> str:
    count = len(change.files)
    files = _("1 file") if count == 1 else _("%d files") % count
    binary = _(", %d binary") % change.binary if change.binary else ""
    return f"{files} (+{change.added} -{change.removed}{binary})"
