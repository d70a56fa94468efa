"""Admits a request, and hands it to the agent's thread with all that it needs."""

import time
from dataclasses import dataclass
from typing import Any

from supybot import callbacks, ircdb

from ..agent.runner import Runner
from ..alerts.events import Alert, Event
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.request import ConversationId, Person, Request, Route
from ..core.status import Board
from ..irc import routes
from ..irc.channels import is_secret, member_nicks
from ..irc.names import fold, userhost
from ..irc.roster import Roster
from ..output.alerter import Alerter
from ..output.outbox import Outbox
from ..policy import admission, budget
from ..policy.pacing import Loop, LoopGuard, Refusals, Window
from ..settings import snapshot
from ..settings.values import value
from ..store.state import Store
from .backlog import Backlogs, is_on
from .identity import history_owner, identify
from .passwords import may_hold_password


@dataclass(frozen=True)
class Caller:
    """Someone speaking to the plugin. `channel` is empty in private."""

    irc: Any
    msg: Any
    channel: str
    person: Person
    route: Route

    @property
    def network(self) -> str:
        return self.route.conversation.network

    @property
    def conversation(self) -> ConversationId:
        return self.route.conversation


def private_route(irc: Any, person: Person, msgid: str = "") -> Route:
    return routes.route(
        irc, ConversationId(irc.network, "", history_owner(person)), "", person.seat, msgid
    )


@dataclass
class Intake:
    plugin: Any
    log: Log
    store: Store
    board: Board
    roster: Roster
    backlogs: Backlogs
    outbox: Outbox
    alerter: Alerter
    runner: Runner

    def __post_init__(self) -> None:
        self.loops = LoopGuard()
        self._rate = Window()
        self._refusals = Refusals()

    def caller(self, irc: Any, msg: Any, *, typed: bool, channel: str | None = None) -> Caller:
        """`channel` judges their authority there, wherever they spoke."""
        target = msg.args[0]
        here = irc.stripChannelPrefix(target)
        here = here if irc.isChannel(here) else ""
        channel = channel or here
        seat = self.roster.seat(irc, msg.prefix, live=typed)
        approvers = snapshot.approvers(irc.network, channel)
        person = identify(irc, msg, channel, seat, approvers, typed=typed)
        msgid = (msg.server_tags.get("msgid") or "") if typed else ""
        if here:
            conversation = ConversationId(irc.network, fold(irc, here), target.removesuffix(here))
            route = routes.route(irc, conversation, target, seat, msgid)
        else:
            route = private_route(irc, person, msgid)
        return Caller(irc, msg, channel, person, route)

    def may_message(self, caller: Caller) -> bool:
        channels = caller.irc.state.channels
        member = any(
            backlog.name in channels and caller.person.nick in channels[backlog.name].users
            for backlog in self.backlogs.on(caller.irc)
        )
        policy = value("directMessages", caller.network)
        return admission.may_message(policy, caller.person, member=member)

    def admit(self, caller: Caller) -> None:
        """Raises Trouble unless the caller may use the agent here."""
        if self.store.database.fault:
            raise Trouble(str(self.store.database.fault))
        if not caller.channel:
            if not self.may_message(caller):
                raise Trouble(_("I don't take your questions in private. Ask me in a channel."))
            return
        allow = snapshot.allow(caller.network, caller.channel)
        if allow != "nobody" and not is_on(caller.network, caller.channel):
            raise Trouble(admission.switched_off())
        if refusal := admission.channel_refusal(allow, caller.person):
            raise Trouble(refusal)

    def ask(self, caller: Caller, text: str, *, plan: bool = False) -> bool:
        """Returns whether the request was taken. If not, the caller has been told why."""
        if ircdb.checkIgnored(caller.person.hostmask, caller.channel) or self._loops(caller):
            return False
        try:
            request = self.request(caller, text, plan=plan)
        except Trouble as trouble:
            self.refuse(caller.route, caller.person, str(trouble))
            return False
        self.runner.post(lambda agent: agent.submit(request), request.route)
        return True

    def request(
        self, caller: Caller, text: str, *, plan: bool = False, vetted: bool = False
    ) -> Request:
        """An admitted request within the limits, or Trouble. `vetted` text is the model's own."""
        self.admit(caller)
        self._check_asker(caller)
        if not vetted:
            _check_text(text)
        request = self.errand(caller, text, plan=plan)
        if request.access.provider and not request.access.model:
            raise Trouble(
                _("No model is chosen. The owner can see copilot models, then use copilot model.")
            )
        self._check_limits(caller)
        return request

    def errand(self, caller: Caller, text: str = "", *, plan: bool = False) -> Request:
        """A request without the checks, for commands that need the model's settings."""
        irc, network, channel = caller.irc, caller.network, caller.channel
        settings = snapshot.settings(network, channel, caller.person, self.log)
        backlog = self.backlogs.get(irc, channel) if channel else None
        return Request(
            text=text,
            asker=caller.person,
            route=caller.route,
            settings=settings,
            access=snapshot.access(network, channel, self.log),
            backlog=self.backlogs.lines(
                irc, backlog, settings.backlog_lines, requests=False, only_from=settings.only_from
            )
            if backlog
            else (),
            nicks=member_nicks(irc, channel),
            secret=bool(caller.conversation.scope) or is_secret(irc, channel),
            plan=plan,
        )

    def refuse(self, route: Route, person: Person, text: str) -> None:
        # The owner repeats a question to see whether a change of settings has helped.
        if person.owner or self._refusals.worth_saying(
            route.conversation, person, text, time.monotonic()
        ):
            self.outbox.say(route, text)

    def awaits_answer(self, caller: Caller) -> bool:
        status = self.board[caller.conversation]
        return bool(
            status.awaits_answer
            and status.running
            and status.running.asker.seat is caller.person.seat
        )

    def _loops(self, caller: Caller) -> bool:
        person = caller.person
        if (person.approver and not person.bot) or self.awaits_answer(caller):
            return False
        speaker, now = userhost(person.hostmask), time.monotonic()
        loop = self.loops.asked(caller.conversation, speaker, now, flagged=person.bot)
        if loop is Loop.FOUND:
            # Addressed to nobody, so that it does not start another round.
            route = routes.channel_route(caller.irc, caller.channel) if caller.channel else None
            self.outbox.say(
                route if route and not caller.conversation.scope else caller.route,
                _("This looks like two bots talking, so I'll wait until someone else speaks.")
                if route
                else _("This looks like two bots talking, so I'll be quiet for five minutes."),
            )
        return loop is not Loop.NONE

    def _check_asker(self, caller: Caller) -> None:
        for command in (["copilot"], ["copilot", "ask"]):
            if callbacks.checkCommandCapability(caller.msg, self.plugin, command):
                raise Trouble(_("The bot's admins have turned me off for you."))
        if self.store.optouts.covers(caller.person.keys):
            raise Trouble(
                _("You have opted out, so the model has not seen that. To undo it: copilot optin")
            )

    def _check_limits(self, caller: Caller) -> None:
        if self.awaits_answer(caller):
            return
        limits = snapshot.limits(caller.network, caller.channel)
        if spent := budget.exhausted(
            self.store.usage.spent, caller.conversation, caller.person, limits
        ):
            private = is_secret(caller.irc, caller.channel)
            summary = _("A request was refused: %s") % spent
            alert = Alert(
                Event.BUDGET, caller.network, caller.channel or None, summary, "", private
            )
            alerting = snapshot.alerting(caller.network, caller.channel, self.log)
            self.alerter.send(caller.network, alerting, alert)
            raise Trouble(spent)
        if not self._rate.admit(caller.person.key, limits.per_minute, time.monotonic()):
            raise Trouble(
                _("I take %d requests a minute from each person. Try again shortly.")
                % limits.per_minute
            )


def _check_text(text: str) -> None:
    if len(text) > admission.LONGEST_REQUEST:
        raise Trouble(
            _("That is over %d characters. Send me a link to it instead.")
            % admission.LONGEST_REQUEST
        )
    if may_hold_password(text):
        raise Trouble(
            _("That may hold a password or key, so the model has not seen it. If not, reword it.")
        )
