"""Stores the lines of the channels that have a history, from when they have been told so."""

from functools import partial
from typing import Any

from ..core.audience import Bound, Circle
from ..core.i18n import _
from ..core.passage import Passage
from ..core.protocols import Inbox
from ..core.request import ConversationId
from ..output.announcer import Announcer, Notice
from ..settings.values import value
from ..store.recordings import Recordings
from . import readers
from .backlog import Backlog, Backlogs, Said, is_on


class Recorder:
    def __init__(
        self, recordings: Recordings, backlogs: Backlogs, announcer: Announcer, inbox: Inbox
    ) -> None:
        self._backlogs = backlogs
        self._recordings = recordings
        self.announcer = announcer
        self._inbox = inbox

    def record(self, irc: Any, backlog: Backlog, said: Said) -> None:
        """A request is left out, as it is stored with its answer."""
        conversation, days = backlog.conversation, self._recordings.days
        if not days or said.is_request or conversation not in days:
            return
        if (line := self._backlogs.readable(irc, backlog, said)) is None:
            return
        audience = readers.audience_of(irc, conversation.channel)
        # Until the server has given the channel's modes, it may be closed.
        if backlog.name in irc.startedSync:
            audience = frozenset({Circle(Bound.MEMBERS, conversation.channel)})
        passage = Passage(
            line.text, at=line.at, speaker=line.nick, keys=line.keys, audience=audience
        )
        self._recordings.add(conversation, passage)
        self._inbox.stored()

    def review(self) -> None:
        """Also where the bot is not present, a history ends or shortens with its setting."""
        for conversation, days in self._recordings.days.items():
            if (wanted := _days(conversation)) < days:
                if wanted:
                    self._recordings.keep(conversation, wanted)
                else:
                    self._recordings.end(conversation)
                self._inbox.stored()

    def review_channel(self, irc: Any, conversation: ConversationId) -> None:
        days = _days(conversation)
        if days <= self._recordings.days.get(conversation, 0):
            self.announcer.withdraw(conversation)
            return
        notice = _(
            "From now on I store this channel's lines for %d days, and an AI model can search "
            "them. To keep yours out and erase them, say copilot optout"
        )
        told = partial(self._told, conversation, days)
        self.announcer.announce(irc, conversation, Notice(notice % days, told))

    def _told(self, conversation: ConversationId, days: int) -> None:
        if days := min(days, _days(conversation)):
            self._recordings.keep(conversation, days)


def _days(conversation: ConversationId) -> int:
    where = conversation.network, conversation.channel
    return int(value("history.days", *where)) if is_on(*where) else 0
