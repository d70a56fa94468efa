"""Commands on what a job or the last task changed."""

from pathlib import Path

from supybot.commands import optional

from ..agent.runner import Runner
from ..intake.caller import Caller, private_route
from ..store.state import Store
from .base import Group, command, require_typed
from .desk import Desk, split_id


class Changes(Group):
    """For the workspace."""

    _desk: Desk
    _runner: Runner
    _store: Store

    @command(optional("text"))
    def diff(self, caller: Caller, id_: str | None) -> None:
        """[<id>|last]

        Shows a job's change, or that of the last task that changed the workspace itself.
        """
        request, person = self._intake.lookup(caller, ""), caller.person
        workspace = Path(request.settings.workspace).expanduser().resolve()
        recorded = self._store.journals.has(caller.conversation, workspace)
        others = ["last"] * (recorded or id_ == "last")
        if self._desk.means_a_job(caller, id_ or "", "diff", others) or split_id(id_ or "")[0]:
            job = self._desk.meant(caller, id_, "diff")
            private = (
                private_route(caller.irc, person) if person.approver and person.typed else None
            )
            self._runner.post(
                lambda agent: agent.handover.diff(job.id, request, private), caller.route
            )
        else:
            self._runner.post(lambda agent: agent.changes.show(request), request.route)

    @command(optional(("literal", ("last",))))
    def undo(self, caller: Caller, last: str | None) -> None:
        """[last]

        Takes back what 'copilot diff last' shows, and spares other people's edits. For the task's
        asker or an approver. After a job, it needs 'last'.
        """
        require_typed(caller)
        request = self._intake.lookup(caller, "")
        self._runner.post(
            lambda agent: agent.changes.undo(request, agent.note, named=bool(last)), request.route
        )
