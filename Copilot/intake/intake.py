"""Admits a request, and hands it to the agent's thread with all that it needs."""

import time
from dataclasses import dataclass, replace
from typing import Any

from supybot import callbacks, ircdb

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.protocols import Inbox, Output
from ..core.request import ConversationId, Request, Unfinished
from ..core.status import Board
from ..irc import routes
from ..irc.channels import is_secret, member_nicks, topic_of
from ..irc.names import fold
from ..irc.roster import Roster
from ..output.mutes import Muted, Mutes
from ..policy import admission
from ..policy.pacing import Loop, LoopGuard, Rate
from ..settings import access, snapshot
from ..settings.values import value
from ..store.state import Store
from .backlog import Backlogs, is_on
from .caller import Caller, private_route
from .consent import behind, opted_out
from .identity import Identities, account_of, speaker_of
from .passwords import may_hold_password
from .reach import Reach

_CHANNELS_NAMED = 3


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
        self.reach = Reach(self.store, self.roster, self.identities, self.backlogs, self.log)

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

    def where_to_ask(self, irc: Any) -> str:
        """For someone who may not ask in private."""
        names = sorted(
            each.name
            for each in self.backlogs.on(irc)
            # Until the server has given a channel's modes, it may be secret.
            if not (is_secret(irc, each.name) or each.name in irc.startedSync)
        )
        where = ", ".join(names[:_CHANNELS_NAMED]) or _("a channel")
        return _("I don't take your questions in private. Ask me in %s.") % where

    def admit(self, caller: Caller) -> None:
        """Raises Trouble unless the caller may use the agent here."""
        if self.store.database.fault:
            raise Trouble(str(self.store.database.fault))
        if not caller.channel:
            if not self.may_message(caller):
                raise Trouble(self.where_to_ask(caller.irc))
            return
        allow = snapshot.allow(caller.network, caller.channel)
        if allow != "nobody" and not is_on(caller.network, caller.channel):
            raise Trouble(admission.switched_off())
        if refusal := admission.channel_refusal(allow, caller.person):
            raise Trouble(refusal)
        if caller.audience and not caller.is_present:
            raise Trouble(_("I answer there only those who can read it."))

    def ask(
        self, caller: Caller, text: str, *, plan: bool = False, wait: float = 0.0
    ) -> Request | None:
        """Returns the request if it was taken. If not, the caller has been told why."""
        if ircdb.checkIgnored(caller.person.hostmask, caller.channel) or self._loops(caller):
            return None
        try:
            request = replace(self.take(caller, text, plan=plan), wait=wait)
        except Muted:
            return None
        except Trouble as trouble:
            self.refuse(caller, str(trouble))
            return None
        self.inbox.submit(request)
        return request

    def refuse(self, caller: Caller, text: str) -> None:
        person = caller.person
        if ircdb.checkIgnored(person.hostmask, caller.channel):
            return
        unseen = person.typed and caller.audience and not caller.is_present
        route = private_route(caller.irc, person) if unseen and not person.relayed else caller.route
        self.output.refuse(route, person, text)

    def take(
        self,
        caller: Caller,
        text: str,
        *,
        plan: bool = False,
        words: str | None = None,
        author: str = "",
        authors: tuple[str, ...] = (),
    ) -> Request:
        """A request that is admitted and stored, so that it will be answered or explained.

        `words` is as much of it as people wrote, if that is not all.
        """
        words = text if words is None else words
        request = self.request(caller, words, plan=plan)
        request = replace(request, text=text, author=author, authors=authors)
        self.store.tasks.add(Unfinished.of(request))
        return request

    def request(self, caller: Caller, words: str = "", *, plan: bool = False) -> Request:
        """An admitted request within the limits, or Trouble."""
        request = self.admitted(caller, words, plan=plan)
        self._check_rate(caller, request.settings.limits.per_minute)
        return request

    def admitted(self, caller: Caller, words: str, *, plan: bool = False) -> Request:
        """It does not count toward the caller's rate."""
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
        return request

    def lookup(self, caller: Caller, words: str) -> Request:
        """An admitted request that no model will see."""
        self.admit(caller)
        self.mutes.admit(caller.route)
        request = self.errand(caller, words)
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
        background = self.backlogs.background(irc, channel, caller.person.nick, words, settings)
        first = access.first_choice(network, channel, self.log)
        try:
            fallback = access.fallback(first, network, channel, self.log)
        except Trouble:
            # That must not keep the first choice from answering. Doctor names it.
            fallback = None
        request = Request(
            text=words,
            words=words,
            asker=caller.person,
            passed_on=behind(network, caller.person.hostmask, account_of(irc, caller.msg), words),
            route=caller.route,
            settings=settings,
            access=first,
            fallback=fallback,
            backlog=background.lines,
            omitted=background.omitted,
            bot_nick=irc.nick,
            # Anyone may have written it, and under `full` only approvers' words get through.
            topic="" if settings.permissions.full else topic_of(irc, channel),
            nicks=member_nicks(irc, channel),
            audience=caller.audience,
            readers=caller.readers,
            plan=plan,
        )
        return replace(request, knowledge=self.reach.knowledge(irc, caller.msg, request, channel))

    def awaits_answer(self, caller: Caller) -> bool:
        return any(
            status.awaits_answer
            and status.running
            and status.running.asker.seat is caller.person.seat
            for status in self.board.busy(caller.conversation)
        )

    def _loops(self, caller: Caller) -> bool:
        person = caller.person
        if (person.approver and not person.bot) or self.awaits_answer(caller):
            return False
        speaker, now = speaker_of(person.hostmask), time.monotonic()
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
