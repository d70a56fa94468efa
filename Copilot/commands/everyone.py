"""Commands for anyone who talks to the agent."""

from functools import partial

from supybot.commands import optional

from ..agent.runner import Runner
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Request, Unfinished
from ..core.status import Board
from ..intake.caller import Caller
from ..intake.listener import PROMPT
from ..irc.names import fold
from ..output.outbox import Outbox
from ..output.pager import Pager
from ..policy import stopping
from ..settings.values import value
from ..store.state import Store
from .base import Group, command, require
from .desk import Desk, split_id


class Everyone(Group):
    """For everyone."""

    _board: Board
    _desk: Desk
    _outbox: Outbox
    _pager: Pager
    _runner: Runner
    _store: Store

    @command()
    def help(self, caller: Caller) -> str:
        """takes no arguments

        Says how to use the agent.
        """
        coding = _(" Approvers have copilot delegate, jobs, diff, revise, merge and undo.")
        has_workspace = value("workspace", caller.network, caller.channel)
        return _(
            "Say %s: and a question. Everyone also has copilot more, stop, search, status, usage, "
            "reminders and optout. Ops have copilot enable, disable, remember and clear.%s For "
            "one of them: %shelp Copilot <name>"
        ) % (caller.irc.nick, coding if has_workspace else "", caller.route.prefix)

    @command("text")
    def ask(self, caller: Caller, text: str) -> None:
        """<text>

        Asks the agent, as a mention does. Scheduler, Aka and MessageParser can run this.
        """
        # A trigger that fires on a mention would have it answered twice.
        if caller.msg.tagged(PROMPT) is None:
            self._intake.ask(caller, text)

    @command("text")
    def plan(self, caller: Caller, text: str) -> None:
        """<text>

        Has the agent investigate without changing anything, and propose steps that an approver
        can start with 'copilot approve'.
        """
        self._intake.ask(caller, text, plan=True)

    @command()
    def more(self, caller: Caller) -> None:
        """takes no arguments

        Sends the next lines of your last answer here, or else of the conversation's.
        """
        if caller.channel:
            self._intake.admit(caller)
        answer = self._pager.continuable(caller.route)
        if answer is None:
            raise Trouble(_("There is no more."))
        self._pager.more(answer, caller.route)

    @command(optional("text"))
    def stop(self, caller: Caller, nick: str | None) -> str:
        """[<nick>|all|<id>]

        Ends your task and drops its unsent lines. An op can stop someone else's, or all. With an
        id, or with nothing else to stop, it holds a job.
        """
        conversation, person = caller.conversation, caller.person
        statuses = self._board.busy(conversation)
        everything = [each for status in statuses for each in status.requests]
        requests = [each for each in everything if not each.job]
        routes = [*(each.route for each in requests), *self._outbox.routes(caller.network)]
        busy = {route.seat for route in routes if route.seat and route.conversation == conversation}
        own = {each.asker.seat for each in requests if each.belongs_to(person)}
        own |= busy & {person.seat}
        if split_id(nick or "")[0] or (everything != requests and not (nick or own)):
            return self._desk.stop(caller, nick)
        if nick:
            busy |= {each.asker.seat for each in everything}
            own |= busy & {person.seat}
        seats = stopping.meant(busy, own, nick or "", partial(fold, caller.irc), op=person.op)
        # A plan runs in its approver's name, whose other work is not its author's to stop.
        anyones = person.op and bool(nick or not own)

        def which(request: Request) -> bool:
            may = anyones or request.belongs_to(person)
            return may and request.asker.seat in seats and bool(nick or not request.job)

        silenced = seats if anyones else seats & {person.seat}
        silenced |= {
            each.running.asker.seat for each in statuses if each.running and which(each.running)
        }
        self._pager.drop(
            lambda route: route.conversation == conversation and route.seat in silenced
        )
        self._runner.post(lambda agent: agent.stop(conversation, which))
        return _("Stopped.")

    @command(optional("text"))
    def resume(self, caller: Caller, guidance: str | None) -> None:
        """[<id>] [<guidance>]

        Continues your task that was held or cut off, or a job. An op can continue anyone's task.
        """
        if self._desk.resume(caller, guidance or ""):
            return
        held = self._held(caller)
        if guidance and (refusal := self._intake.withholds(caller, guidance)):
            raise Trouble(refusal)
        text = f"Go on with this interrupted task. Check what is already done.\n{held.text}"
        text += f"\nGuidance: {guidance}" if guidance else ""
        own = caller.person.keys
        if not (held.typed and held.person in own and held.author in ("", *own)):
            # The words are someone else's, so they get none of the caller's authority.
            caller = self._intake.caller(caller.irc, caller.msg, typed=False)
        words = f"{held.words}\n{guidance or ''}".strip()
        authors = tuple(dict.fromkeys([held.person, *held.authors, *caller.person.own_keys]))
        request = self._intake.take(
            caller, text, plan=held.plan, words=words, author=held.author, authors=authors
        )
        self._store.tasks.release(held)
        self._runner.post(lambda agent: agent.resume(request), request.route)

    @command()
    def abort(self, caller: Caller) -> str:
        """takes no arguments

        Drops your task that was held or cut off. An op can drop anyone's.
        """
        self._store.tasks.release(self._held(caller))
        return _("The task is dropped.")

    def _held(self, caller: Caller) -> Unfinished:
        tasks = self._store.tasks
        if not tasks.held(caller.conversation):
            raise Trouble(_("No task is held here."))
        held = tasks.held_for(caller.conversation, caller.person)
        require(caller, held is not None, _("Only the asker or an op can do that."))
        assert held
        return held
