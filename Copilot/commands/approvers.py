"""Commands for approvers."""

import re
import time
from dataclasses import replace

from supybot.commands import optional

from ..agent.runner import Runner
from ..core.audience import ANYONE
from ..core.i18n import _
from ..core.status import Board, Decision, Pending, Plan
from ..intake.addressing import APPROVAL_ID
from ..intake.caller import Caller, private_route
from ..output.pager import Pager
from ..policy import approval
from ..store.state import Store
from .base import Group, command, require

# Enough lines for a small change with its context.
_SHOWN = 10
_ID = optional(("matches", re.compile(rf"(?i)^{APPROVAL_ID}$"), "Not an id."))


class Approvers(Group):
    """For approvers."""

    _board: Board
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
        if isinstance(pending, Plan):
            text = f"The plan is approved. Carry it out.\n{pending.detail}"
            request = self._intake.take(caller, text, words=pending.words, author=pending.author)
            self._runner.post(lambda agent: agent.resume(request), request.route)
        self._decide(caller, pending, Decision(True, caller.person.user, whole_task=bool(task)))

    @command(optional("text"))
    def deny(self, caller: Caller, text: str | None) -> str:
        """[<id>] [<reason>]

        Refuses the waiting action or plan. The model is told an approver's reason. An op of the
        channel can refuse one too.
        """
        id_, _space, reason = (text or "").partition(" ")
        if not re.fullmatch(APPROVAL_ID, id_.lower()):
            id_, reason = "", text or ""
        pending = self._pending(caller, id_, ops_too=True)
        reason = reason if caller.person.approver else ""
        withheld = self._intake.withholds(caller, reason) if reason else ""
        reason = "" if withheld else reason
        audience = caller.audience if reason else ANYONE
        if isinstance(pending, Plan):
            thread = caller.conversation.thread_of(pending.author)
            note = f"The plan was turned down. {reason}".strip()
            self._runner.post(lambda agent: agent.note(thread, note, audience))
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
        self._pager.show(replace(route, max_lines=max(route.max_lines, _SHOWN)), pending.detail)
        return _("It concerns a secret file, so I sent it to you in private.") if private else None

    def _pending(
        self, caller: Caller, id_: str, *, deciding: bool = True, ops_too: bool = False
    ) -> Pending:
        person = caller.person
        require(
            caller, person.approver or (ops_too and person.op), _("Only an approver can do that.")
        )
        require(caller, caller.is_present, _("Only someone who can see this channel can do that."))
        conversation = caller.conversation
        waiting = [*self._board.pending(conversation), *self._store.plans.get(conversation)]
        decided_at = self._board.settled.get(conversation) if deciding else None
        since = float("inf") if decided_at is None else time.monotonic() - decided_at
        return approval.meant(waiting, id_, since_decision=since)

    def _decide(self, caller: Caller, pending: Pending, decision: Decision) -> None:
        conversation = caller.conversation
        self._board.settled[conversation] = time.monotonic()
        if isinstance(pending, Plan):
            self._store.plans.remove(conversation, pending.author)
        else:
            self._runner.post(
                lambda agent: agent.decide(conversation, pending.id, decision), caller.route
            )
