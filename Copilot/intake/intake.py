"""Admits a request, and hands it to the agent's thread with all that it needs."""

import time
from dataclasses import dataclass, replace
from typing import Any

from supybot import callbacks, ircdb

from ..core.audience import Audience, Readers
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.protocols import Inbox, Output
from ..core.request import ConversationId, Person, Request, Route, Unfinished
from ..core.status import Board
from ..irc import routes
from ..irc.channels import member_nicks
from ..irc.names import fold, userhost
from ..irc.roster import Roster
from ..output.mutes import Muted, Mutes
from ..policy import admission
from ..policy.pacing import Loop, LoopGuard, Rate
from ..settings import access, snapshot
from ..settings.values import value
from ..store.state import Store
from . import readers
from .backlog import Backlogs, is_on
from .consent import opted_out
from .identity import Identities, history_owner, is_relayed
from .passwords import may_hold_password

# In private, only an approver has a workspace or MCP servers.
_ONE_PERSON = Readers(allow="approvers", trusted=True)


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

    @property
    def is_present(self) -> bool:
        """Whether they see what is said where they spoke. An outsider may write there too."""
        conversation = self.conversation
        state = self.irc.state.channels.get(conversation.channel)
        if state is None:
            return not conversation.channel
        vouched_for = "n" in state.modes or is_relayed(self.person.hostmask)
        rank = conversation.scope
        return readers.has_rank(state, self.person.nick, rank) or (vouched_for and not rank)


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
    identities: Identities
    backlogs: Backlogs
    output: Output
    inbox: Inbox
    mutes: Mutes

    def __post_init__(self) -> None:
        self.loops = LoopGuard()
        self._rate = Rate()

    def caller(self, irc: Any, msg: Any, *, typed: bool, channel: str | None = None) -> Caller:
        """`channel` judges their authority there, wherever they spoke."""
        target = msg.args[0]
        here = irc.stripChannelPrefix(target)
        here = here if irc.isChannel(here) else ""
        channel = channel or here
        person = self.identities.identify(irc, msg, channel, typed=typed)
        msgid = (msg.server_tags.get("msgid") or "") if typed else ""
        if here:
            conversation = ConversationId(irc.network, fold(irc, here), target.removesuffix(here))
            route = routes.route(irc, conversation, target, person.seat, msgid)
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
        if self.audience(caller) and not caller.is_present:
            raise Trouble(_("I answer there only those who can read it."))

    def ask(self, caller: Caller, text: str, *, plan: bool = False) -> bool:
        """Returns whether the request was taken. If not, the caller has been told why."""
        if ircdb.checkIgnored(caller.person.hostmask, caller.channel) or self._loops(caller):
            return False
        try:
            request = self.take(caller, text, plan=plan)
        except Muted:
            return False
        except Trouble as trouble:
            unseen = caller.person.typed and self.audience(caller) and not caller.is_present
            route = private_route(caller.irc, caller.person) if unseen else caller.route
            self.output.refuse(route, caller.person, str(trouble))
            return False
        self.inbox.submit(request)
        return True

    def take(
        self,
        caller: Caller,
        text: str,
        *,
        plan: bool = False,
        words: str | None = None,
        author: str = "",
    ) -> Request:
        """A request that is admitted and stored, so that it will be answered or explained.

        `words` is as much of it as people wrote, if that is not all.
        """
        words = text if words is None else words
        request = replace(self.request(caller, words, plan=plan), text=text, author=author)
        self.store.tasks.add(Unfinished.of(request))
        return request

    def request(self, caller: Caller, words: str = "", *, plan: bool = False) -> Request:
        """An admitted request within the limits, or Trouble."""
        self.admit(caller)
        for command in (["copilot"], ["copilot", "ask"]):
            if callbacks.checkCommandCapability(caller.msg, self.plugin, command):
                raise Trouble(_("The bot's admins have turned me off for you."))
        if refusal := self.withholds(caller, words):
            raise Trouble(refusal)
        self.mutes.admit(caller.route)
        request = self.errand(caller, words, plan=plan)
        if request.access.provider and not request.access.model:
            raise Trouble(admission.no_model())
        self._check_rate(caller, request.settings.limits.per_minute)
        return request

    def withholds(self, caller: Caller, words: str) -> str:
        """Why the model may not see these words of the caller's, or nothing if it may."""
        if self.store.optouts.covers(caller.person.keys):
            return opted_out()
        if len(words) > admission.LONGEST_REQUEST:
            too_long = _("That is over %d characters. Send me a link to it instead.")
            return too_long % admission.LONGEST_REQUEST
        if may_hold_password(words):
            return _(
                "That may hold a password or key, so the model has not seen it. If not, reword it."
            )
        return ""

    def errand(self, caller: Caller, words: str = "", *, plan: bool = False) -> Request:
        """A request without the checks, for commands that need the model's settings."""
        irc, network, channel = caller.irc, caller.network, caller.channel
        self.roster.keep(irc, caller.person.seat)
        approvers = self.identities.approvers.ids(network, channel)
        settings = snapshot.settings(network, channel, caller.person, approvers, self.log)
        backlog = self.backlogs.get(irc, channel) if channel else None
        first = access.first_choice(network, channel, self.log)
        try:
            fallback = access.fallback(first, network, channel, self.log)
        except Trouble:
            # That must not keep the first choice from answering. Doctor names it.
            fallback = None
        rank = caller.conversation.scope if caller.conversation.channel else ""
        return Request(
            text=words,
            words=words,
            asker=caller.person,
            route=caller.route,
            settings=settings,
            access=first,
            fallback=fallback,
            backlog=self.backlogs.lines(
                irc, backlog, settings.backlog_lines, requests=False, only_from=settings.only_from
            )
            if backlog
            else (),
            bot_nick=irc.nick,
            nicks=member_nicks(irc, channel),
            audience=self.audience(caller),
            readers=readers.in_channel(irc, channel, rank, own=True) if channel else _ONE_PERSON,
            plan=plan,
        )

    def awaits_answer(self, caller: Caller) -> bool:
        return any(
            status.awaits_answer
            and status.running
            and status.running.asker.seat is caller.person.seat
            for status in self.board.busy(caller.conversation)
        )

    def audience(self, caller: Caller) -> Audience:
        conversation = caller.conversation
        return readers.audience_of(caller.irc, conversation.channel, conversation.scope)

    def _loops(self, caller: Caller) -> bool:
        person = caller.person
        if (person.approver and not person.bot) or self.awaits_answer(caller):
            return False
        speaker, now = userhost(person.hostmask), time.monotonic()
        loop = self.loops.asked(caller.conversation, speaker, now, flagged=person.bot)
        if loop is Loop.FOUND:
            # Addressed to nobody, so that it does not start another round.
            route = routes.channel_route(caller.irc, caller.channel) if caller.channel else None
            self.output.say(
                route if route and not caller.conversation.scope else caller.route,
                _("This looks like two bots talking, so I'll wait until someone else speaks.")
                if route
                else _("This looks like two bots talking, so I'll be quiet for five minutes."),
            )
        return loop is not Loop.NONE

    def _check_rate(self, caller: Caller, per_minute: int) -> None:
        if self.awaits_answer(caller):
            return
        if refusal := self._rate.refusal(caller.person, per_minute, time.monotonic()):
            raise Trouble(refusal)
