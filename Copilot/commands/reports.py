"""Commands that say how things stand. They never wait for the agent's thread."""

import time

from ..core.i18n import _
from ..intake.backlog import is_on
from ..intake.intake import Caller
from ..policy import admission, budget
from ..settings import snapshot
from ..text.plain import one_line, sparkline
from .base import Group, command
from .ops import model_name

_DAYS = 14


class Reports(Group):
    """Reports."""

    @command()
    def status(self, caller: Caller) -> str:
        """takes no arguments

        Says what the agent is doing here, who is waiting, the model and the budget.
        """
        parts, network, channel = self.parts, caller.network, caller.channel
        if fault := parts.store.database.fault:
            return str(fault)
        if channel and not is_on(network, channel):
            return admission.switched_off()
        status = parts.board[caller.conversation]
        fields = self._state(caller)
        if status.queued:
            fields.append(_("%d in the queue") % len(status.queued))
        fields.append(_("model: %s") % model_name(network, channel))
        limit = snapshot.limits(network, channel).conversation_tokens
        spent = parts.store.usage.spent(budget.conversation_account(caller.conversation))
        fields.append(_("today: %s") % _against(spent, limit))
        if caller.person.owner:
            running = sum(each.running is not None for each in parts.board.busy())
            fields.append(_("tasks in the whole bot: %d") % running)
            if not parts.store.database.saving:
                fields.append(_("I can't save to my database; check the disk"))
        return " | ".join(fields)

    @command()
    def usage(self, caller: Caller) -> str:
        """takes no arguments

        Shows today's tokens against your budget and the channel's, and the last 14 days. The
        owner also sees the whole bot's.
        """
        usage, person = self.parts.store.usage, caller.person
        limits = snapshot.limits(caller.network, caller.channel)
        own = usage.spent(budget.person_account(person))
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
        status = self.parts.board[caller.conversation]
        fields = []
        if request := status.running:
            doing = status.activity or _("thinking")
            state = _("working (%s)") % doing
            if status.awaits_answer:
                state = _("waiting for an answer")
            seconds = time.monotonic() - status.since
            task = one_line(request.text, 60)
            if status.pending and not status.pending.is_plan:
                state = _("waiting for approval of %s") % status.pending.id
            fields.append(
                _('%s on "%s" for %s, %d s') % (state, task, request.asker.seat.nick, seconds)
            )
        if status.pending and status.pending.is_plan:
            fields.append(_("waiting for approval of plan %s") % status.pending.id)
        fields += [
            _("held for %s: %s") % (held.nick, held.reason)
            for held in self.parts.store.tasks.held(caller.conversation)[-3:]
        ]
        # "State:" comes first because a reply that opens with people's words could be a command.
        first, *rest = fields or [_("idle")]
        return [_("State: %s") % first, *rest]


def _against(tokens: int, limit: int) -> str:
    return (
        _("%s of %s tokens") % (f"{tokens:,}", f"{limit:,}")
        if limit
        else _("%s tokens") % f"{tokens:,}"
    )
