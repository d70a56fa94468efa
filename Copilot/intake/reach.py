"""Which channels someone reaches from a private conversation, and what a request may draw on."""

import os
from dataclasses import dataclass
from typing import Any

from supybot import ircdb

from ..core.errors import Trouble
from ..core.knowledge import Knowledge
from ..core.log import Log
from ..core.request import ConversationId, Request
from ..irc.names import fold
from ..irc.roster import Roster
from ..policy import admission
from ..settings import access, snapshot
from ..settings.values import value
from ..store.state import Store
from . import readers
from .backlog import Backlogs
from .identity import Identities


@dataclass(frozen=True)
class Reach:
    store: Store
    roster: Roster
    identities: Identities
    backlogs: Backlogs
    log: Log

    def is_member(self, irc: Any, request: Request, channel: str) -> bool:
        # A trigger or an alias gets no further than its own conversation.
        seat, state = request.asker.seat, irc.state.channels.get(channel)
        present = state is not None and seat.nick in state.users
        return request.asker.typed and present and self.roster.holds_nick(irc, seat)

    def may_read(self, irc: Any, request: Request, channel: str) -> bool:
        """A channel's words go to no provider that the owner has not named for that channel."""
        if not self.is_member(irc, request, channel):
            return False
        where = irc.network, channel, self.log
        try:
            first = access.first_choice(*where)
            named = {each.source for each in (first, access.fallback(first, *where)) if each}
        except Trouble:
            return False
        return all(each.source in named for each in (request.access, request.fallback) if each)

    def knowledge(
        self, irc: Any, msg: Any, request: Request, channel: str
    ) -> tuple[Knowledge, ...]:
        """Of `channel`, or without one that of each channel in which the asker might have asked."""
        full = request.settings.permissions.full
        if channel:
            return (self._of(irc, channel, full=full),)
        network = irc.network
        own = Knowledge("", docs=tuple(value("docs", network)), docs_url=value("docs.url", network))
        joined = (each.name for each in self.backlogs.on(irc))
        shared = [self._of(irc, n, full=full) for n in joined if self.is_member(irc, request, n)]
        return own, *(
            each
            for each in shared
            if self._holds_anything(network, each)
            and self._may_ask(irc, msg, each.channel)
            and self.may_read(irc, request, each.channel)
        )

    def _of(self, irc: Any, channel: str, *, full: bool) -> Knowledge:
        """Under `full` permissions the model reads nothing that others than approvers can write."""
        network, name = irc.network, fold(irc, channel)
        factoids = None if full else irc.getCallback("Factoids")
        instructions = value("systemPrompt", network, channel)
        is_own = not full and instructions != value("systemPrompt", network)
        return Knowledge(
            name,
            readers.audience_of(irc, channel),
            tuple(value("docs", network, channel)),
            value("docs.url", network, channel),
            factoids=os.path.abspath(factoids.makeFilename(channel)) if factoids else "",
            has_history=not full and ConversationId(network, name) in self.store.recordings.days,
            instructions=instructions if is_own else "",
        )

    def _holds_anything(self, network: str, known: Knowledge) -> bool:
        is_set = known.docs or known.factoids or known.has_history or known.instructions
        return bool(is_set or self.store.notes.of(ConversationId(network, known.channel)))

    def _may_ask(self, irc: Any, msg: Any, channel: str) -> bool:
        there = self.identities.identify(irc, msg, channel, typed=True)
        return not (
            admission.channel_refusal(snapshot.allow(irc.network, channel), there)
            or ircdb.checkIgnored(there.hostmask, channel)
            or ircdb.checkCapability(there.hostmask, f"{channel},-copilot")
        )
