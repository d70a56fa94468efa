"""Commands on the actions and plans that wait for an approver."""

import re
import time
from collections.abc import Collection

from supybot.commands import optional

from ..agent.runner import Runner
from ..core.audience import ANYONE
from ..core.commands import APPROVAL_ID
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.status import Board, Decision, Pending, Plan
from ..intake.caller import Caller, private_route
from ..output.pager import Pager
from ..policy import approval
from ..settings.values import value
from ..store.state import Store
from .base import Group, command, require, require_approver, require_present
from .desk import Desk, split_approval_id, split_id

_ID = optional(("matches", re.compile(rf"(?i)^{APPROVAL_ID}$"), "Not an id."))


def require_second_approver(caller: Caller, askers: Collection[str]) -> None:
    """Holds the caller to `selfApproval`. `askers` are the own keys of those who asked."""
    allowed = value("selfApproval", caller.network, caller.channel)
    approval.require_another(caller.person, askers, self_approval=allowed)


class Approvers(Group):
    """For approvers."""

    _board: Board
    _desk: Desk
    _pager: Pager
    _runner: Runner
    _store: Store

    @command(_ID, optional(("literal", ("task",))))
    def approve(self, caller: Caller, id_: re.Match[str] | None, task: str | None) -> None:
        """[<id>] [task]

        Allows the waiting action once, or starts the proposed plan. With 'task', it also allows
        further ordinary edits, or that exact command again, until the task ends.
        """
        pending = self._pending(caller, id_[0] if id_ else "")
        require_second_approver(caller, pending.askers)
        if isinstance(pending, Plan):
            self._require_settled(pending)
            text = f"The plan is approved. Carry it out.\n{pending.detail}"
            request = self._intake.take(
                caller, text, words=pending.words, author=pending.author, authors=pending.askers
            )
            self._runner.post(lambda agent: agent.resume(request), request.route)
        self._decide(caller, pending, Decision(True, caller.person.user, whole_task=bool(task)))

    @command(optional("text"))
    def deny(self, caller: Caller, text: str | None) -> str:
        """[<id>] [<reason>]

        Refuses the waiting action or plan. The model is told an approver's reason. An op of the
        channel can refuse one too.
        """
        id_, reason = split_approval_id(text or "")
        pending = self._pending(caller, id_, ops_too=True)
        reason = reason if caller.person.approver else ""
        withheld = self._intake.withholds(caller, reason) if reason else ""
        reason = "" if withheld else reason
        audience = caller.audience if reason else ANYONE
        decider = caller.person.user or caller.person.hostmask
        self._decide(caller, pending, Decision(False, decider, reason, audience=audience))
        return f"{_('Denied %s.') % pending.id} {withheld}".strip()

    @command(_ID)
    def show(self, caller: Caller, id_: re.Match[str] | None) -> str | None:
        """[<id>]

        Shows the waiting action or plan whole, with its diff.
        """
        pending = self._pending(caller, id_[0] if id_ else "", deciding=False)
        private = pending.sensitive and caller.channel
        route = private_route(caller.irc, caller.person) if private else caller.route
        self._pager.show(route, pending.detail)
        return _("It concerns a secret file, so I sent it to you in private.") if private else None

    @command(optional("text"))
    def revise(self, caller: Caller, text: str | None) -> None:
        """[<id>] <text>

        Has the agent go on with a job, or make another version of a plan. For an approver, or the
        plan's author. After a job's conflict, its id is enough.
        """
        if self._means_a_job(caller, text or "", "revise"):
            id_, wish = split_id(text or "")
            self._desk.revise(caller, self._desk.meant(caller, id_, "revise"), wish)
        else:
            self._revise_plan(caller, *split_approval_id(text or ""))

    @command(optional("text"))
    def discard(self, caller: Caller, id_: str | None) -> str | None:
        """[<id>]

        Drops a job and erases its copy, or drops a plan. For its asker or an approver.
        """
        if not self._means_a_job(caller, id_ or "", "discard"):
            return self._discard_plan(caller, id_ or "")
        self._desk.discard(caller, id_ or "")
        return None

    def _means_a_job(self, caller: Caller, text: str, verb: str) -> bool:
        plans = [plan.id for plan in self._store.plans.get(caller.conversation)]
        return self._desk.means_a_job(caller, text, verb, plans)

    def _revise_plan(self, caller: Caller, id_: str, wish: str) -> None:
        plan = self._own_plan(caller, id_)
        self._require_settled(plan)
        if not wish:
            raise Trouble(_("Say what to change, as in: copilot revise %s add a test") % plan.id)
        text = f"Revise the plan, and give all of it again: {wish}\nThe plan so far:\n{plan.detail}"
        words = f"{plan.words}\n{wish}"
        authors = (*plan.askers, *caller.person.own_keys)
        request = self._intake.take(
            caller, text, plan=True, words=words, author=plan.author, authors=authors
        )
        self._store.plans.revise(caller.conversation, plan, request.id)
        self._runner.post(lambda agent: agent.resume(request), request.route)

    def _discard_plan(self, caller: Caller, id_: str) -> str:
        plan = self._own_plan(caller, id_)
        self._decide(caller, plan, Decision(False, caller.person.user))
        return _("Discarded %s.") % plan.id

    def _own_plan(self, caller: Caller, id_: str) -> Plan:
        self._intake.admit(caller)
        plans = self._store.plans.get(caller.conversation)
        plan = approval.plan_meant(plans, id_, caller.person)
        allowed = caller.person.approver or plan.author in caller.person.own_keys
        require(caller, allowed, _("Only the plan's author or an approver can do that."))
        require_present(caller)
        return plan

    def _require_settled(self, plan: Plan) -> None:
        if self._store.plans.is_being_revised(plan):
            raise Trouble(_("%s is being revised. Wait for the new version.") % plan.id)

    def _pending(
        self, caller: Caller, id_: str, *, deciding: bool = True, ops_too: bool = False
    ) -> Pending:
        require_approver(caller, or_op=ops_too)
        conversation = caller.conversation
        waiting = [*self._board.pending(conversation), *self._store.plans.get(conversation)]
        decided_at = self._board.settled.get(conversation) if deciding else None
        since = float("inf") if decided_at is None else time.monotonic() - decided_at
        return approval.meant(waiting, id_, since_decision=since)

    def _decide(self, caller: Caller, pending: Pending, decision: Decision) -> None:
        conversation = caller.conversation
        self._board.settled[conversation] = time.monotonic()
        if not isinstance(pending, Plan):
            self._runner.post(
                lambda agent: agent.decide(conversation, pending.id, decision), caller.route
            )
            return
        self._store.plans.remove(conversation, pending.author)
        if not decision.allowed:
            thread, revision = conversation.thread_of(pending.author), pending.revision
            note = f"The plan was turned down. {decision.reason}".strip()
            self._runner.post(lambda agent: agent.stop(conversation, lambda r: r.id == revision))
            self._runner.post(lambda agent: agent.note(thread, note, decision.audience))
