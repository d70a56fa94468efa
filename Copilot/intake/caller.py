"""Someone speaking to the plugin, and the way back to them."""

from dataclasses import dataclass
from typing import Any

from ..core.audience import Audience, Readers
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import ConversationId, Person, Route
from ..irc import routes
from . import readers
from .identity import history_owner

# In private, only an approver has a workspace or MCP servers.
_ONE_PERSON = Readers(allow="approvers", trusted=True)


@dataclass(frozen=True)
class Caller:
    """`channel` is empty in private."""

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
    def audience(self) -> Audience:
        """Who may see what is said where they spoke."""
        return readers.audience_of(self.irc, self.conversation.channel, self.conversation.scope)

    @property
    def readers(self) -> Readers:
        """Who would see the reply."""
        if not self.channel:
            return _ONE_PERSON
        rank = self.conversation.scope if self.conversation.channel else ""
        return readers.in_channel(self.irc, self.channel, rank, own=True)

    @property
    def is_present(self) -> bool:
        """Whether they see what is said where they spoke. An outsider may write there too."""
        conversation = self.conversation
        state = self.irc.state.channels.get(conversation.channel)
        if state is None:
            return not conversation.channel
        rank = conversation.scope
        if self.person.relayed:
            return not rank
        return readers.has_rank(state, self.person.nick, rank) or ("n" in state.modes and not rank)


def private_route(irc: Any, person: Person, msgid: str = "") -> Route:
    if person.relayed:
        raise Trouble(_("I can't write in private to someone behind a bridge."))
    return routes.route(
        irc, ConversationId(irc.network, "", history_owner(person)), "", person.seat, msgid
    )
