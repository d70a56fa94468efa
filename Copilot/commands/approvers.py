"""Commands for approvers."""

import re
from dataclasses import replace

from supybot.commands import optional

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Request
from ..core.status import Decision, Pending
from ..intake.addressing import APPROVAL_ID
from ..intake.intake import Caller, private_route
from .base import Group, command, require

# Enough lines for a small change with its context.
_SHOWN = 10
_ID = optional(("matches", re.compile(rf"(?i)^{APPROVAL_ID}$"), "Not an id."))


class Approvers(Group):
    """For approvers."""

    @command(_ID, optional(("literal", ("task",))))
    def approve(self, caller: Caller, id_: re.Match[str] | None, task: str | None) -> None:
        """[<id>] [task]

        Allows the waiting action once, or starts the proposed plan. With 'task', it also allows
        further ordinary edits, or that exact command again, until the task ends.
        """
        pending = self._pending(caller, id_ and id_[0])
        request = None
        if pending.is_plan:
            text = f"The plan is approved. Carry it out.\n{pending.detail}"
            request = self.parts.intake.request(caller, text, vetted=True)
        self._decide(
            caller, pending, Decision(True, caller.person.user, whole_task=bool(task)), request
        )

    @command(optional("text"))
    def deny(self, caller: Caller, text: str | None) -> str:
        """[<id>] [<reason>]

        Refuses the waiting action or plan. The model is told the reason.
        """
        id_, _space, reason = (text or "").partition(" ")
        if not re.fullmatch(APPROVAL_ID, id_.lower()):
            id_, reason = "", text or ""
        pending = self._pending(caller, id_)
        if self.parts.store.optouts.covers(caller.person.keys):
            reason = ""
        self._decide(caller, pending, Decision(False, caller.person.user, reason), None)
        return _("Denied %s.") % pending.id

    @command(_ID)
    def show(self, caller: Caller, id_: re.Match[str] | None) -> str | None:
        """[<id>]

        Shows the waiting action or plan whole, with its diff.
        """
        pending = self._pending(caller, id_ and id_[0])
        private = pending.sensitive and caller.channel
        route = private_route(caller.irc, caller.person) if private else caller.route
        self.parts.pager.show(
            replace(route, max_lines=max(route.max_lines, _SHOWN)), pending.detail
        )
        return _("It concerns a secret file, so I sent it to you in private.") if private else None

    def _pending(self, caller: Caller, id_: str | None) -> Pending:
        require(caller, caller.person.approver, _("Only an approver can do that."))
        pending = self.parts.board[caller.conversation].pending
        if pending is None or not pending.shown.is_set():
            raise Trouble(_("Nothing here is waiting for a decision."))
        if pending.needs_id and not id_:
            raise Trouble(
                _("Only an earlier plan is waiting. Give its id, %s, if you mean it.") % pending.id
            )
        if id_ and id_.lower() != pending.id:
            raise Trouble(_("%s is not waiting for a decision; %s is.") % (id_, pending.id))
        return pending

    def _decide(
        self, caller: Caller, pending: Pending, decision: Decision, request: Request | None
    ) -> None:
        self.parts.runner.post(
            lambda agent: agent.conversation(caller.conversation).decide(
                pending.id, decision, request
            ),
            caller.route,
        )
