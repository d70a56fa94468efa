"""Commands that say how things stand. They never wait for the agent's thread."""

import time
from dataclasses import replace
from functools import partial

from supybot.commands import optional

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import ConversationId
from ..core.status import Board, Status
from ..intake.backlog import is_on
from ..intake.caller import Caller, private_route
from ..irc.names import fold
from ..output.pager import Pager
from ..policy import admission, budget
from ..policy.audience import excluding
from ..settings import snapshot
from ..store.state import Store
from ..text.plain import one_line, sparkline
from . import spending
from .base import command, require
from .compiling import Compiling
from .ops import model_name

_DAYS = 14
_MOST_SHOWN = 3
# So that the owner need not say `more` halfway through.
_DETAIL_LINES = 10


class Reports(Compiling):
    """Reports."""

    _board: Board
    _pager: Pager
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

    @command(optional("validChannel"))
    def usage(self, caller: Caller, channel: str | None) -> str | None:
        """[<channel>]

        Shows today's tokens against your budget and the channel's, and the last 14 days. The
        owner also sees the whole bot's, and in private where they went, in all or in <channel>.
        """
        person, network = caller.person, caller.network
        name = fold(caller.irc, channel) if channel else ""
        if name not in ("", caller.conversation.channel):
            require(caller, person.owner, _("Only the bot's owner can see another channel's."))
        if not person.owner or (caller.channel and not name):
            return self._budgets(caller)
        account = budget.conversation_account(ConversationId(network, name)) if name else None
        limit = snapshot.limits(network, name).conversation_tokens
        today = self._course(_("Today in %s") % name, account, limit) if account else ""
        today = today or self._budgets(caller)
        # Names, also of closed channels, are for the owner's eyes alone.
        route = private_route(caller.irc, person) if caller.channel else caller.route
        route = replace(route, max_lines=max(route.max_lines, _DETAIL_LINES))

        def send(lines: list[str]) -> None:
            self._pager.tell(route, [today, *lines])
            if caller.channel:
                self._outbox.say(caller.route, _("I have sent you that in private."))

        detail = partial(spending.detail, self._store.usage, _DAYS, account, network)
        self._compile(caller.route, detail, send)
        return None

    def _budgets(self, caller: Caller) -> str:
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
        return " | ".join([*fields, *(self._course(*each) for each in accounts)])

    def _course(self, name: str, account: str, limit: int) -> str:
        days = self._store.usage.history(account, _DAYS)
        credits = _(", %.2f credits") % days[-1][1] if days[-1][1] else ""
        today = _against(self._store.usage.spent(account), limit)
        chart = sparkline(tokens for tokens, _credits in days)
        return _("%s: %s%s, %d days %s") % (name, today, credits, _DAYS, chart)

    def _state(self, caller: Caller) -> list[str]:
        # What began while the channel was closed takes a moment to end, once that has opened.
        readers = caller.readers
        running = [
            each
            for each in self._board.busy(caller.conversation)
            if each.running and not excluding(each.running.audience, readers)
        ]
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
    state = _("job %d: %s") % (status.running.job.id, state) if status.running.job else state
    return _('%s on "%s" for %s, %d s') % (state, task, nick, time.monotonic() - status.since)


def _against(tokens: int, limit: int) -> str:
    return (
        _("%s of %s tokens") % (f"{tokens:,}", f"{limit:,}")
        if limit
        else _("%s tokens") % f"{tokens:,}"
    )
