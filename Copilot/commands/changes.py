"""Commands on what the last task changed in the workspace."""

from ..agent.runner import Runner
from ..intake.caller import Caller
from .base import Group, command, require


class Changes(Group):
    """For the workspace."""

    _runner: Runner

    @command()
    def diff(self, caller: Caller) -> None:
        """takes no arguments

        Shows what was changed by the last task here that changed the workspace.
        """
        request = self._intake.lookup(caller, "")
        self._runner.post(lambda agent: agent.changes.show(request), request.route)

    @command()
    def undo(self, caller: Caller) -> None:
        """takes no arguments

        Takes back what 'copilot diff' shows, and spares other people's edits. For the task's asker
        or an approver.
        """
        require(caller, True, "")
        request = self._intake.lookup(caller, "")
        self._runner.post(lambda agent: agent.changes.undo(request, agent.note), request.route)
