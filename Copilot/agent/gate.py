"""Decides every tool call of a task, its subagents' too. Whatever it cannot judge, it denies."""

from pathlib import Path
from typing import Any

from ..core.action import Action, Kind
from ..core.background import in_thread
from ..core.blueprint import Verdict
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.status import Decision
from ..runtime import processes
from ..runtime.session import Session
from ..workspace import changes
from ..workspace.actions import describe, describe_mcp
from .approvals import Waiting
from .turn import Turn


class Gate:
    def __init__(self, turn: Turn, waiting: Waiting) -> None:
        self._turn = turn
        self._waiting = waiting
        self._watch: changes.Watch | None = None
        self._ran_commands_in = ""

    async def decide(self, session: Session, tool: str, arguments: Any) -> Verdict:
        try:
            return Verdict(True, arguments=await self._check(session, tool, arguments))
        except Trouble as trouble:
            return Verdict(False, str(trouble))

    async def close(self) -> None:
        """Ends what the task left running, says what it changed, and frees the workspace."""
        turn = self._turn
        try:
            if self._ran_commands_in:
                await in_thread(processes.kill_commands, self._ran_commands_in)
            if self._watch and (changed := await in_thread(self._watch.changed)):
                turn.shared.bridge.say(turn.request.route, changes.summary(changed))
        finally:
            turn.shared.workspaces.release(self)

    async def _check(self, session: Session, tool: str, arguments: Any) -> Any:
        blueprint, turn = session.blueprint, self._turn
        workspace = blueprint.workspace
        if any(spec.name == tool for spec in blueprint.tools):
            return None
        if any(tool.startswith(f"{server}-") for server in blueprint.mcp_servers):
            action = describe_mcp(tool, arguments)
            if workspace and turn.rule(action) != "deny":
                await self._claim(workspace)
            await turn.permit(action)
            return None
        if workspace is None:
            raise Trouble("There is no such tool.")
        action = await self._describe(tool, arguments, workspace)
        changing = action.kind in (Kind.WRITE, Kind.SHELL) and turn.rule(action) != "deny"
        if changing and action.kind is Kind.SHELL and session.shell_refusal:
            if turn.first_time("shell refusal"):
                turn.shared.bridge.say(turn.request.route, session.shell_refusal)
            raise Trouble("The shell is not available. The asker has been told why.")
        # Before the approval, so that the diff is still true when it is applied.
        watch = await self._claim(workspace) if changing else None
        await turn.permit(action)
        # A command may have swapped a directory for a link in the meantime.
        again = await self._describe(tool, arguments, workspace)
        if (again.files, again.arguments) != (action.files, action.arguments):
            raise Trouble("The path changed while it waited. Try again.")
        if watch:
            await in_thread(watch.expect, action.files, anything=action.kind is Kind.SHELL)
        if action.kind is Kind.SHELL:
            self._ran_commands_in = session.id
        return action.arguments

    async def _describe(self, tool: str, arguments: Any, workspace: Path) -> Action:
        try:
            # Off the loop, because a diff can take long.
            return await in_thread(describe, tool, arguments, workspace)
        except Trouble as trouble:
            self._turn.audit(f"{tool} {arguments}", Decision(False, "(gate)", str(trouble)))
            raise

    async def _claim(self, workspace: Path) -> changes.Watch:
        turn = self._turn
        workspaces = turn.shared.workspaces
        if not turn.over and not workspaces.try_acquire(self, workspace):
            if turn.first_time("workspace busy"):
                line = _("Another conversation is changing this workspace, so I'll wait for it.")
                turn.shared.bridge.say(turn.request.route, line)
            async with self._waiting():
                await workspaces.acquire(self, workspace)
        if turn.over:
            if not self._watch:
                workspaces.release(self)
            raise Trouble("The task is over.")
        self._watch = self._watch or changes.Watch(workspace)
        return self._watch
