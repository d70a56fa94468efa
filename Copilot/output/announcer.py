"""Tells a channel that a model reads it, and tries again until the server has accepted that."""

from functools import partial
from typing import Any

from supybot import world

from ..core.i18n import _
from ..core.request import ConversationId, Route
from ..irc.routes import channel_route
from ..store.announcements import Announcements
from .mutes import Mutes
from .outbox import Outbox


class Announcer:
    def __init__(self, outbox: Outbox, mutes: Mutes, announcements: Announcements) -> None:
        self._outbox = outbox
        self._mutes = mutes
        self._announcements = announcements
        self._under_way: dict[ConversationId, Route] = {}
        self._unheard: dict[ConversationId, Route] = {}
        # After the mutes' own, which may lift a block.
        outbox.on_accepted.append(self._accepted)

    def announce(self, irc: Any, conversation: ConversationId) -> None:
        """The first try is made whatever the modes say, since the bot may be exempt from them."""
        if conversation in self._unheard:
            self.retry(conversation)
        elif conversation not in self._under_way and self._announcements.is_due(conversation):
            self._post(irc, conversation)

    def retry(self, conversation: ConversationId) -> None:
        """If it has gone unheard there, and might now be heard."""
        route, irc = self._unheard.get(conversation), world.getIrc(conversation.network)
        if route and irc and not self._mutes.is_blocked(route):
            del self._unheard[conversation]
            self._post(irc, conversation)

    def withdraw(self, conversation: ConversationId) -> None:
        """The agent is off there, so the channel is told anew when it is next switched on."""
        self._under_way.pop(conversation, None)
        self._unheard.pop(conversation, None)
        self._announcements.remove(conversation)

    def _post(self, irc: Any, conversation: ConversationId) -> None:
        notice = _(
            "An AI model now reads this channel and answers when you say %s: and a question. "
            "Recent lines go to its provider as background. To keep yours out, say "
            "copilot optout"
        )
        self._under_way[conversation] = route = channel_route(irc, conversation.channel)
        self._outbox.say(route, notice % irc.nick, partial(self._settled, route), probe=True)

    def _accepted(self, route: Route) -> None:
        conversation = route.conversation
        if self._under_way.get(conversation) is not route:
            self.retry(conversation)
        # Some servers accept a muted member's line, and show it only to the ops.
        elif not self._mutes.goes_to_ops(route):
            del self._under_way[conversation]
            self._announcements.add(conversation)

    def _settled(self, route: Route) -> None:
        if self._under_way.get(route.conversation) is route:
            self._unheard[route.conversation] = self._under_way.pop(route.conversation)
