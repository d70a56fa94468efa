"""Decides when a question that nobody has answered goes to the agent, and if its answer is sent.

Unlike a request, it may end in silence at any point.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from supybot import ircmsgs, world

from ..core.answer import Answer
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.offer import Offer
from ..core.request import ConversationId, Request
from ..irc.mainthread import MainThread
from ..output.announcer import Announcer, Notice
from ..output.pager import Pager
from ..settings.values import value
from ..store.gaps import Gap
from ..store.volunteering import Deed
from ..text.plain import is_command
from . import relays
from .backlog import Backlog, Said, is_on
from .identity import BOT_FLAGS
from .intake import Intake
from .reading import text_of

if TYPE_CHECKING:
    from ..knowledge.waiting import Question, Waiting

# One that has had to wait so much longer than it should have is no longer on anyone's mind.
_LATEST_SECONDS = 300

Outcome = Offer | Gap | None
Consider = Callable[[Request, Callable[[Outcome], None]], None]


class _Asked(NamedTuple):
    msg: Any
    said: Said


@dataclass
class _Channel:
    seconds: float
    waiting: "Waiting[_Asked]"
    # The agent has one of its questions.
    is_busy: bool = False


class Volunteering:
    """`consider` hands a request to the agent, which calls back from its own thread."""

    def __init__(
        self,
        intake: Intake,
        main: MainThread,
        pager: Pager,
        announcer: Announcer,
        consider: Consider,
    ) -> None:
        # Those that have it on, and have been told. While there are none, nothing here is called.
        self.channels: dict[ConversationId, _Channel] = {}
        self.announcer = announcer
        self._intake = intake
        self._store = intake.store
        self._main = main
        self._pager = pager
        self._consider = consider
        self._has_begun = False

    def review_channel(self, irc: Any, conversation: ConversationId) -> None:
        minutes, told = _minutes(conversation), self._store.volunteering
        if not minutes:
            self.announcer.withdraw(conversation)
            self.channels.pop(conversation, None)
            told.remove(conversation)
        elif told.is_due(conversation):
            notice = _(
                "From now on, if nobody answers a question here and my docs or notes do, an AI "
                "model may answer it unasked. To keep your lines from it, say copilot optout"
            )
            self.announcer.announce(
                irc, conversation, Notice(notice, partial(self._told, irc, conversation))
            )
        else:
            self._watch(conversation, minutes * 60)

    def hear(self, irc: Any, backlog: Backlog, msg: Any) -> None:
        """Any line may be a reply, also a command or one that the model may not read."""
        channel = self.channels.get(backlog.conversation)
        if channel and (state := irc.state.channels.get(backlog.name)):
            is_member, own = state.users.__contains__, msg.nick in (irc.nick, "")
            channel.waiting.hear(msg.nick, text_of(msg), time.time(), is_member, own=own)

    def collect(self, backlog: Backlog, msg: Any, said: Said) -> None:
        """Takes a line that has gone into the backlog, as it may be a question."""
        if not (channel := self.channels.get(backlog.conversation)) or said.is_request:
            return
        text = text_of(msg)
        is_own_talk = BOT_FLAGS.isdisjoint(msg.server_tags) and not relays.parse(text)
        is_reply = "+reply" in msg.server_tags or "+draft/reply" in msg.server_tags
        if is_own_talk and not (is_reply or ircmsgs.isAction(msg) or is_command(text)):
            channel.waiting.consider(said.nick, text, said.at, _Asked(msg, said))

    def _told(self, irc: Any, conversation: ConversationId) -> None:
        self._store.volunteering.add(conversation)
        self.review_channel(irc, conversation)

    def _watch(self, conversation: ConversationId, seconds: float) -> None:
        from ..knowledge.waiting import Waiting  # A bot that never volunteers need not load it.

        self.channels.setdefault(conversation, _Channel(seconds, Waiting())).seconds = seconds
        if not self._has_begun:
            self._has_begun = True
            self._main.each_turn(self._take_due, self.channels.__len__)

    def _take_due(self) -> None:
        now = time.time()
        for conversation, channel in self.channels.items():
            if channel.is_busy or not channel.waiting.open:
                continue
            question = channel.waiting.open[0]
            if (late := now - question.at - channel.seconds) < 0:
                continue
            has_room = late < _LATEST_SECONDS and self._store.volunteered.has_room(conversation)
            if request := has_room and self._request(conversation, question.line):
                channel.is_busy = True
                self._hand_over(request, partial(self._done, conversation, channel, question))
            else:
                channel.waiting.close(question)
                self._main.wake_in(0)

    def _hand_over(self, request: Request, done: Callable[[Outcome], None]) -> None:
        self._consider(request, lambda outcome: self._main.call(done, outcome))

    def _request(self, conversation: ConversationId, asked: _Asked) -> Request | None:
        """If the asker is still there, and would be admitted and see the answer."""
        intake, irc, said = self._intake, world.getIrc(conversation.network), asked.said
        backlog = irc and intake.backlogs.get(irc, conversation.channel)
        # Whatever erases a channel's lines or a person's takes them from there.
        if not (backlog and said in backlog.buffer and _has_stayed(irc, backlog, said)):
            return None
        if not (line := intake.backlogs.readable(irc, backlog, said)):
            return None
        # They typed it, but not to the bot, so it carries no authority.
        caller = intake.caller(irc, asked.msg, typed=False)
        if intake.mutes.is_blocked(caller.route):
            return None
        try:
            request = intake.admitted(caller, line.text)
        except Trouble:
            return None
        # By now it stands far from the question.
        msgid = asked.msg.server_tags.get("msgid") or ""
        return replace(request, route=replace(request.route, nick_prefix=True, msgid=msgid))

    def _done(
        self,
        conversation: ConversationId,
        channel: _Channel,
        question: "Question[_Asked]",
        outcome: Outcome,
    ) -> None:
        channel.is_busy = False
        is_wanted = channel.waiting.close(question) and self.channels.get(conversation) is channel
        if not (is_wanted and outcome and (request := self._request(conversation, question.line))):
            return
        if isinstance(outcome, Gap):
            self._store.gaps.add(conversation, outcome)
        elif self._store.volunteered.add(conversation, Deed.ANSWER):
            self._store.exchanges.add(conversation, outcome.exchange)
            self._intake.inbox.stored()
            self._pager.extend(Answer(request.route), outcome.lines, complete=True)
            channel.waiting.answered(question, time.time())


def _minutes(conversation: ConversationId) -> float:
    where = conversation.network, conversation.channel
    return float(value("volunteer", *where)) if is_on(*where) and reads_along(*where) else 0


def reads_along(network: str, channel: str) -> bool:
    """Whether lines that do not name the bot are collected."""
    return bool(value("backlogLines", network, channel) and value("bufferSize", network, channel))


def _has_stayed(irc: Any, backlog: Backlog, said: Said) -> bool:
    """Of someone behind a bridge, that cannot be known."""
    state = irc.state.channels.get(backlog.name)
    is_there = state and said.nick in state.users
    left = any(each.nick == said.nick and each.number > said.number for each in backlog.departures)
    return bool(
        is_there and irc.state.nicksToHostmasks.get(said.nick) == said.hostmask and not left
    )
