"""`diff` and `undo`: the last change that a conversation's tasks made in its workspace."""

import asyncio
import contextlib
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..core.audience import Audience, Bound, Circle
from ..core.background import in_thread
from ..core.errors import Trouble
from ..core.exchange import Exchange
from ..core.i18n import _
from ..core.protocols import Output
from ..core.request import Request, ThreadId
from ..policy.audience import excluding
from ..store import columns
from ..store.journals import KEPT_SECONDS
from ..store.state import Store
from ..workspace import patches, undo
from ..workspace.changes import Recorder, listed
from ..workspace.journal import Change, Journal
from . import diffs
from .blueprints import workspace_of
from .slots import WorkspaceLocks

# Long enough for a task that has just been stopped to let go of the workspace.
_PATIENCE_SECONDS = 3.0

# Tells a thread, if it is at hand.
Note = Callable[[ThreadId, str, Audience], None]


class Diff(NamedTuple):
    patch: bytes
    # Sentences on what the patch does not tell.
    remarks: list[str]


class _Label(NamedTuple):
    # Own keys, of which the first names the task's thread.
    askers: list[str]
    audience: str


class Changes:
    def __init__(self, store: Store, locks: WorkspaceLocks, output: Output) -> None:
        self._store = store
        self._locks = locks
        self._output = output

    def recorder(self, request: Request, workspace: Path) -> Recorder:
        circle = Circle(Bound.EQUIPMENT, str(workspace), request.readers.allow)
        askers = [*request.asker.own_keys, *request.askers]
        label = _Label(askers, columns.dump(request.audience | {circle}))
        stem = self._store.journals.stem(request.conversation, workspace)
        return Recorder(stem, workspace, json.dumps(label))

    async def diff(self, request: Request) -> Diff:
        """Of a task that is still running, it is the change so far. Trouble if there is none."""

        def read() -> Diff:
            with self._last(request) as (journal, change):
                patch = patches.of(journal, change)
            remarks = _naming(
                (_("Not shown, as secret: %s."), patch.secret),
                (_("Not shown, as too large or unreadable: %s."), patch.too_large),
                (_("Undone since: %s."), _undone(change)),
            )
            return Diff(patch.text, [*remarks, *_caveats(change)])

        return await in_thread(read)

    async def show(self, request: Request) -> None:
        patch, remarks = await self.diff(request)
        link = patch and diffs.page(self._store.pages, request, _("The last change"), patch, patch)
        diffs.show(self._output, request.route, patch, link or "", remarks)

    async def undo(self, request: Request, note: Note, *, named: bool) -> None:
        """Unless the change is `named`, the asker may have a later job in mind."""

        def check() -> tuple[Path, Change]:
            with self._last(request) as (journal, change):
                return journal.workspace, change

        def take_back() -> tuple[undo.Undone, Change]:
            with self._last(request, final=True) as (journal, change):
                if change.task != meant.task:
                    raise Trouble(_("A newer task has just changed files, so I undid nothing."))
                return undo.undo(journal, change), change

        workspace, meant = await in_thread(check)
        label, asker = _Label(*json.loads(meant.label)), request.asker
        if not asker.approver and set(label.askers).isdisjoint(asker.own_keys):
            raise Trouble(_("Only the one who asked for that change, or an approver, can undo it."))
        if not named and self._store.audit.has_job_since(request.conversation, meant.began):
            line = _(
                "Undo does not touch a job, which takes copilot discard, or git revert once it is "
                "merged. Say copilot undo last for the earlier change to %s"
            )
            raise Trouble(line % listed(meant.files))
        holder = object()
        try:
            await asyncio.wait_for(self._locks.acquire(holder, workspace), _PATIENCE_SECONDS)
            done, change = await in_thread(take_back)
        except TimeoutError:
            raise Trouble(
                _("A task is changing this workspace. Wait for it, or stop it first.")
            ) from None
        finally:
            self._locks.release(holder)
        report = _report(done, change)
        self._output.tell(request.route, [report])
        # Unless the conversation has been erased meanwhile.
        if done.files and self._store.journals.has(request.conversation, workspace):
            self._remember(request, report, label, note)
            record = _("undo %s") % listed(done.files)
            self._store.audit.add(
                request.conversation, asker.hostmask, asker.user or asker.nick, record, allowed=True
            )

    def _remember(self, request: Request, report: str, label: _Label, note: Note) -> None:
        """So that the model does not take its change to be there still."""
        asker, conversation, threads = request.asker, request.conversation, self._store.threads
        audience = columns.audience(label.audience) | request.audience
        thread = conversation.thread_of(label.askers[0])
        told = f"{asker.nick} had the last task's changes undone. {report}"
        note(thread, told, audience)
        # That note is lost if the thread goes, so it is stored too. A channel's later threads are
        # told its exchanges. A private thread that is at hand overwrites its summary.
        if conversation.channel:
            exchange = Exchange(time.time(), asker.key, asker.nick, "copilot undo", "", report)
            voices, guests = frozenset({request.keys}), not request.settings.permissions.full
            exchange = replace(exchange, guests=guests, voices=voices, audience=audience)
            self._store.exchanges.add(conversation, exchange)
        else:
            record = threads.get(thread)
            threads.put(thread, replace(record, summary=f"{record.summary}\n{told}".strip()))

    @contextlib.contextmanager
    def _last(self, request: Request, *, final: bool = False) -> Iterator[tuple[Journal, Change]]:
        """It blocks. With `final`, no task may be at work in the workspace."""
        if not (workspace := workspace_of(request)):
            raise Trouble(_("There is no workspace here."))
        stem = self._store.journals.stem(request.conversation, workspace)
        nothing = Trouble(_("I have no change on record here."))
        if not self._store.journals.has(request.conversation, workspace):
            raise nothing
        with contextlib.closing(Journal(stem, workspace)) as journal:
            with journal.transaction():
                journal.catch_up(final=final)
            with journal.transaction():
                change = journal.change()
                if change is None or change.began < time.time() - KEPT_SECONDS:
                    raise nothing
                audience = columns.audience(_Label(*json.loads(change.label)).audience)
                # In private there is one reader, for whom all of it was read.
                if request.conversation.channel and excluding(audience, request.readers):
                    raise Trouble(_("The last change was made for fewer people than are here now."))
                yield journal, change


def _naming(*sentences: tuple[str, list[str]]) -> list[str]:
    return [sentence % listed(files) for sentence, files in sentences if files]


def _undone(change: Change) -> list[str]:
    return change._replace(steps=[each for each in change.steps if each.undone]).files


def _caveats(change: Change) -> list[str]:
    history = _("The task also committed or changed branches in git, which is not covered.")
    cut_off = _("I was cut off in the task's last step, so files changed since may lack its part.")
    return [history] * change.changed_history + [cut_off] * change.cut_off


def _report(done: undo.Undone, change: Change) -> str:
    sentences = _naming(
        (_("Took back the change to %s."), done.files),
        (_("Left alone, as changed since: %s."), done.changed_since),
        (_("Left alone, as too large or unreadable to record: %s."), done.unrecorded),
        (_("Left alone, as the only copy: %s."), done.irreplaceable),
        (_("Left alone, as I can't write there: %s."), done.unwritable),
    )
    nothing = _("That change is undone already.") if change.files else _("No file was changed.")
    return " ".join([*(sentences or [nothing]), *_caveats(change)])
