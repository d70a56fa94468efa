"""A task's use of its workspace: having it to itself, and leaving it tidy."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..core.action import Action, Kind
from ..core.background import in_thread
from ..core.errors import Trouble
from ..core.i18n import _
from ..runtime import processes
from ..runtime.session import Session
from ..workspace import changes
from ..workspace.actions import describe
from .lifecycle import Lifecycle
from .slots import WorkspaceLocks


class Workbench:
    def __init__(
        self, life: Lifecycle, locks: WorkspaceLocks, say_once: Callable[[str], None]
    ) -> None:
        self._life = life
        self._locks = locks
        self._say_once = say_once
        self._watch: changes.Watch | None = None
        self._ran_commands_in = ""

    async def describe(self, session: Session, tool: str, arguments: Any) -> Action:
        assert session.blueprint.workspace
        return await in_thread(describe, tool, arguments, session.blueprint.workspace)

    async def reserve(self, session: Session, action: Action) -> None:
        """Comes before the approval, so that the diff is still true when it is applied."""
        if action.kind is Kind.SHELL and session.shell_refusal:
            self._say_once(session.shell_refusal)
            raise Trouble("The shell is not available. The asker has been told why.")
        if action.kind in (Kind.WRITE, Kind.SHELL) and session.blueprint.workspace:
            await self.claim(session.blueprint.workspace)

    async def claim(self, workspace: Path) -> None:
        if not self._life.is_over and not self._locks.try_acquire(self, workspace):
            self._say_once(
                _("Another conversation is changing this workspace, so I'll wait for it.")
            )
            await self._life.wait(asyncio.ensure_future(self._locks.acquire(self, workspace)))
        if self._life.is_over:
            raise Trouble("The task is over.")
        self._watch = self._watch or changes.Watch(workspace)

    async def prepare(self, session: Session, tool: str, arguments: Any, action: Action) -> Any:
        """Returns what the permitted tool is to be run with."""
        # A command may have swapped a directory for a link in the meantime.
        again = await self.describe(session, tool, arguments)
        if (again.files, again.arguments) != (action.files, action.arguments):
            raise Trouble("The path changed while it waited. Try again.")
        if self._watch and action.kind in (Kind.WRITE, Kind.SHELL):
            await in_thread(self._watch.expect, action.files, anything=action.kind is Kind.SHELL)
        if action.kind is Kind.SHELL:
            self._ran_commands_in = session.id
        return action.arguments

    async def close(self) -> None:
        """Ends what the task left running, says what it changed, and frees the workspace."""
        try:
            if self._ran_commands_in:
                await in_thread(processes.kill_commands, self._ran_commands_in)
            if self._watch and (changed := await in_thread(self._watch.changed)):
                self._say_once(changes.summary(changed))
        finally:
            self._locks.release(self)
