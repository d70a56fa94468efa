"""Runs the commands that Limnoria's dispatcher must not get.

Its flood guard would ignore someone for following the bot's hints, or a whole bridge for what its
people say. So these commands have a pace of their own, which punishes nobody.
"""

import time
from typing import Any

from supybot import callbacks, conf, ircdb, ircmsgs

from ..core.job import Stage
from ..core.request import Route
from ..output.outbox import Outbox
from ..output.pager import Pager
from ..policy.pacing import Rate
from ..settings.values import value
from . import typed
from .addressing import Command
from .botcommands import Outer
from .caller import Caller
from .intake import Intake

HINTED = frozenset({"more", "stop", "resume", "abort", "approve", "deny", "show"})
HINTED |= {"diff", "undo", "revise", "discard", "merge", "push"}
# More than anyone can read pages.
_USEFUL_PER_MINUTE = 30
_PAGES_AHEAD = 2


class _InChannel(Outer):
    """Limnoria may be set to reply in private, which would reach whoever has the nick on IRC."""

    def __init__(self, irc: Any, msg: Any, outbox: Outbox, route: Route) -> None:
        super().__init__(irc, msg)
        self._outbox = outbox
        self._route = route

    def reply(self, text: object, *args: object, **options: Any) -> None:
        self._outbox.say(self._route, str(text))


class Controls:
    def __init__(self, intake: Intake, outbox: Outbox, pager: Pager) -> None:
        self._intake = intake
        self._outbox = outbox
        self._pager = pager
        self._useful, self._others = Rate(), Rate()

    def applies(self, caller: Caller, name: str) -> bool:
        """Whether that command, or a bare "yes", has something to act on."""
        intake, conversation = self._intake, caller.conversation
        jobs = intake.store.jobs.of(conversation)
        match name:
            # The word may be the answer to the agent's question.
            case "undo" | "merge" | "push" | "discard" if intake.awaits_answer(caller):
                return False
            case "more":
                return self._pager.continuable(caller.route) is not None
            case "stop":
                return bool(intake.board.busy(conversation)) or self._outbox.has_lines(conversation)
            case "resume" | "abort":
                held = any(job.stage is Stage.HELD for job in jobs)
                return bool(intake.store.tasks.held(conversation)) or (held and name == "resume")
            case "diff" | "undo":
                return bool(value("workspace", caller.network, caller.channel))
            case "merge" | "push":
                return bool(jobs)
            case "revise" | "discard":
                return bool(jobs or intake.store.plans.get(conversation))
            case "yes":
                return self._is_asked_to_decide(caller) and not intake.awaits_answer(caller)
        return bool(intake.board.pending(conversation) or intake.store.plans.get(conversation))

    def run(self, irc: Any, said: Any, command: Command) -> None:
        # A copy, since to the other plugins the line is no command.
        msg = ircmsgs.IrcMsg(msg=said)
        msg.channel = said.channel
        msg.tag("addressed", command.text)
        caller = self._intake.caller(irc, msg, typed=True)
        if ircdb.checkIgnored(msg.prefix) or not self._keeps_pace(caller, command.name):
            return
        typed.issue(irc, msg)
        outer = irc
        if caller.person.relayed:
            # Otherwise it is an alias, or has another plugin's command nested in it.
            if not msg.tagged(typed.TICKET):
                return
            outer = _InChannel(irc, msg, self._outbox, caller.route)
        words = callbacks.tokenize(command.text, channel=msg.channel, network=irc.network)
        callbacks.NestedCommandsIrcProxy(outer, msg, words)
        typed.expire(msg)

    def _keeps_pace(self, caller: Caller, name: str) -> bool:
        person, guard = caller.person, conf.supybot.abuse.flood.command
        if name == "more" and self._is_far_ahead(caller):
            return False
        if self._is_useful(caller, name):
            rate, limit = self._useful, 0 if person.approver else _USEFUL_PER_MINUTE
        else:
            rate, limit = self._others, guard.maximum() if guard() and not person.owner else 0
        if refusal := rate.refusal(person, limit, time.monotonic()):
            self._intake.output.refuse(caller.route, person, refusal)
        return not refusal

    def _is_useful(self, caller: Caller, name: str) -> bool:
        """Whether it does more than draw an error. A refusal must never stand in its way."""
        person = caller.person
        if name in ("approve", "show", "deny", "merge", "push", "discard") and not (
            person.approver or person.op
        ):
            return False
        return name == "optout" or (name in HINTED and self.applies(caller, name))

    def _is_far_ahead(self, caller: Caller) -> bool:
        """Whether the pages that have been asked for are yet to go out, with their hint."""
        answer, seat = self._pager.continuable(caller.route), caller.person.seat
        if answer is None:
            return False
        # Any number of names can ask for more of someone else's answer, so they count together.
        waiting = sum(
            route.conversation == caller.conversation
            and (route.seat is seat or answer.route.seat is not seat)
            for route in self._outbox.routes(caller.network)
        )
        return waiting >= _PAGES_AHEAD * answer.route.max_lines

    def _is_asked_to_decide(self, caller: Caller) -> bool:
        """To anyone but an approver or its asker, what waits is none of their business. Nor
        does a "yes" to their own talk with the agent approve what waits for someone else."""
        person, conversation = caller.person, caller.conversation
        for plan in self._intake.store.plans.get(conversation):
            if not plan.needs_id and (person.approver or plan.author == person.key):
                return True
        return any(
            status.pending
            and status.running
            and (person.approver or status.running.belongs_to(person))
            and conversation.thread_of(person.key) not in status.pending.overtaken_by
            for status in self._intake.board.busy(conversation)
        )
