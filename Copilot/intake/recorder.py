"""Stores the lines of the channels that have a history, from when they have been told so."""

from functools import partial
from typing import Any

from ..core.i18n import _
from ..core.passage import Passage
from ..core.protocols import Inbox
from ..core.request import ConversationId, Line
from ..output.announcer import Announcer
from ..settings.values import value
from ..store.recordings import Recordings
from . import readers
from .backlog import is_on


class Recorder:
    def __init__(self, recordings: Recordings, announcer: Announcer, inbox: Inbox) -> None:
        self._recordings = recordings
        self._announcer = announcer
        self._inbox = inbox

    def record(self, irc: Any, conversation: ConversationId, line: Line) -> None:
        audience = readers.audience_of(irc, conversation.channel)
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
            self._announcer.withdraw(conversation)
            return
        notice = _(
            "From now on I store this channel's lines for %d days, and an AI model can search "
            "them. To keep yours out and erase them, say copilot optout"
        )
        told = partial(self._told, conversation, days)
        self._announcer.announce(irc, conversation, notice % days, told)

    def _told(self, conversation: ConversationId, days: int) -> None:
        if days := min(days, _days(conversation)):
            self._recordings.keep(conversation, days)


def _days(conversation: ConversationId) -> int:
    where = conversation.network, conversation.channel
    return int(value("history.days", *where)) if is_on(*where) else 0
