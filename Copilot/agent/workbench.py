"""A task's use of its workspace: having it to itself, and leaving it tidy."""

import asyncio
import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..core.action import Action, Kind
from ..core.background import in_thread
from ..core.errors import Trouble
from ..core.i18n import _
from ..runtime.session import Session
from ..workspace.changes import Recorder
from ..workspace.work import Work
from .lifecycle import Lifecycle
from .slots import WorkspaceLocks


class Workbench:
    """Without a `recorder` for its workspace, a task's changes are neither recorded nor named."""

    def __init__(
        self,
        life: Lifecycle,
        locks: WorkspaceLocks,
        directory: Path,
        say_once: Callable[[str], None],
        recorder: Callable[[Path], Recorder] | None,
    ) -> None:
        self._life = life
        self._locks = locks
        self._directory = directory
        self._say_once = say_once
        self._recorder = recorder
        self._work: Work | None = None

    async def describe(self, session: Session, tool: str, arguments: Any) -> Action:
        return await in_thread(self._work_in(session).describe, tool, arguments)

    def check(self, session: Session, action: Action) -> None:
        """Spares an approver what could not be done anyway."""
        if action.kind is Kind.SHELL and session.shell_refusal:
            self._say_once(session.shell_refusal)
            raise Trouble("The shell is not available. The asker has been told why.")

    async def claim(self, session: Session, action: Action) -> None:
        """Comes after the approval, so that waiting for one holds up nobody else."""
        workspace = session.blueprint.workspace
        if workspace is None or not action.may_change_files:
            return
        if not self._life.is_over and not self._locks.try_acquire(self, workspace):
            self._say_once(_("Another task is changing this workspace, so I'll wait for it."))
            await self._life.wait(asyncio.ensure_future(self._locks.acquire(self, workspace)))
        if self._life.is_over:
            raise Trouble("The task is over.")

    async def prepare(self, session: Session, tool: str, arguments: Any, action: Action) -> Any:
        """Returns what the permitted tool is to be run with."""
        await self.claim(session, action)
        return await in_thread(self._work_in(session).prepare, tool, arguments, action)

    async def done(self, tool: str, arguments: Any) -> None:
        # If this fails, the call counts as under way until the next one, or the task's end.
        with contextlib.suppress(Trouble):
            if self._work and self._work.is_watching:
                await in_thread(self._work.done, tool, arguments)

    async def close(self) -> None:
        """Ends what the task left running, says what it changed, and frees the workspace."""
        try:
            if self._work and (changed := await in_thread(self._work.finish)):
                self._say_once(_("%s (copilot diff or undo)") % changed)
        except Trouble as trouble:
            self._say_once(_("I can't tell what this task changed. %s") % trouble)
        finally:
            self._locks.release(self)

    def _work_in(self, session: Session) -> Work:
        if self._work is None:
            blueprint, workspace = session.blueprint, session.blueprint.workspace
            recorder = self._recorder(workspace) if self._recorder and workspace else None
            self._work = Work(blueprint, self._directory, session.runtime.programs, recorder)
        return self._work
