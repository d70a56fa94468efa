"""Commands that say how things stand. They never wait for the agent's thread."""

import time

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.status import Board, Status
from ..intake.backlog import is_on
from ..intake.caller import Caller
from ..policy import admission, budget
from ..settings import snapshot
from ..store.state import Store
from ..text.plain import one_line, sparkline
from .base import Group, command
from .ops import model_name

_DAYS = 14
_MOST_SHOWN = 3


class Reports(Group):
    """Reports."""

    _board: Board
    _store: Store

    @command()
    def status(self, caller: Caller) -> str:
        """takes no arguments

        Says what the agent is doing here, who is waiting, the model and the budget.
        """
        network, channel = caller.network, caller.channel
        if fault := self._store.database.fault:
            return str(fault)
        if channel and not is_on(network, channel):
            return admission.switched_off()
        # A nested command can carry the reply to anyone.
        if not caller.is_present:
            raise Trouble(_("I answer there only those who can read it."))
        fields = self._state(caller)
        if queued := sum(len(each.queued) for each in self._board.busy(caller.conversation)):
            fields.append(_("%d in the queue") % queued)
        fields.append(_("model: %s") % model_name(self._board, network, channel))
        limit = snapshot.limits(network, channel).conversation_tokens
        spent = self._store.usage.spent(budget.conversation_account(caller.conversation))
        fields.append(_("today: %s") % _against(spent, limit))
        if caller.person.owner:
            running = sum(each.running is not None for each in self._board.busy())
            fields.append(_("tasks in the whole bot: %d") % running)
            if not self._store.database.saving:
                fields.append(_("I can't save to my database; check the disk"))
        return " | ".join(fields)

    @command()
    def usage(self, caller: Caller) -> str:
        """takes no arguments

        Shows today's tokens against your budget and the channel's, and the last 14 days. The
        owner also sees the whole bot's.
        """
        usage, person = self._store.usage, caller.person
        limits = snapshot.limits(caller.network, caller.channel)
        own = budget.spent_by(usage.spent, person)
        fields = [
            _("You today: %s") % _against(own, 0 if person.approver else limits.person_tokens)
        ]
        here = _("this channel") if caller.channel else _("all DMs")
        accounts = [
            (here, budget.conversation_account(caller.conversation), limits.conversation_tokens)
        ]
        if person.owner:
            accounts.append((_("the whole bot"), budget.TOTAL, limits.total_tokens))
        for name, account, limit in accounts:
            days = usage.history(account, _DAYS)
            credits = _(", %.2f credits") % days[-1][1] if days[-1][1] else ""
            chart = sparkline(tokens for tokens, _credits in days)
            fields.append(
                _("%s: %s%s, %d days %s")
                % (name, _against(usage.spent(account), limit), credits, _DAYS, chart)
            )
        return " | ".join(fields)

    def _state(self, caller: Caller) -> list[str]:
        running = [each for each in self._board.busy(caller.conversation) if each.running]
        own = [each for each in running if each.requests[0].belongs_to(caller.person)]
        # Their own, then what waits for a decision, then as many of the rest as a line holds.
        others = sorted(
            (each for each in running if each not in own), key=lambda each: not each.pending
        )
        fields = list(map(_doing, [*own, *others][:_MOST_SHOWN]))
        if len(running) > _MOST_SHOWN:
            fields.append(_("working for %d more") % (len(running) - _MOST_SHOWN))
        for plan in self._store.plans.get(caller.conversation):
            fields.append(_("waiting for approval of plan %s") % plan.id)
        fields += [
            _("held for %s: %s") % (held.nick, held.reason)
            for held in self._store.tasks.held(caller.conversation)[-3:]
        ]
        # "State:" comes first because a reply that opens with people's words could be a command.
        first, *rest = fields or [_("idle")]
        return [_("State: %s") % first, *rest]


def _doing(status: Status) -> str:
    assert status.running
    state = _("working (%s)") % (status.activity or _("thinking"))
    if status.pending:
        state = _("waiting for approval of %s") % status.pending.id
    elif status.awaits_answer:
        state = _("waiting for an answer")
    task, nick = one_line(status.running.text, 60), status.running.asker.seat.nick
    return _('%s on "%s" for %s, %d s') % (state, task, nick, time.monotonic() - status.since)


def _against(tokens: int, limit: int) -> str:
    return (
        _("%s of %s tokens") % (f"{tokens:,}", f"{limit:,}")
        if limit
        else _("%s tokens") % f"{tokens:,}"
    )
