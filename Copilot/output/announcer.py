"""Tells a channel what it must know, and tries again until the server has accepted that."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from supybot import world

from ..core.request import ConversationId, Route
from ..irc.routes import channel_route
from .mutes import Mutes
from .outbox import Outbox


class Notice(NamedTuple):
    text: str
    # Called once the channel has been told.
    told: Callable[[], None]


class Announcer:
    """For one kind of notice."""

    def __init__(self, outbox: Outbox, mutes: Mutes) -> None:
        self._outbox = outbox
        self._mutes = mutes
        self._notices: dict[ConversationId, Notice] = {}
        self._under_way: dict[ConversationId, Route] = {}
        self._unheard: dict[ConversationId, Route] = {}
        # After the mutes' own, which may lift a block.
        outbox.on_accepted.append(self._accepted)

    def announce(self, irc: Any, conversation: ConversationId, notice: Notice) -> None:
        """The first try is made whatever the modes say, since the bot may be exempt from them."""
        if conversation in self._under_way:
            return
        self._notices[conversation] = notice
        if conversation in self._unheard:
            self.retry(conversation)
        else:
            self._post(irc, conversation)

    def retry(self, conversation: ConversationId) -> None:
        """If it has gone unheard there, and might now be heard."""
        route, irc = self._unheard.get(conversation), world.getIrc(conversation.network)
        if route and irc and not self._mutes.is_blocked(route):
            del self._unheard[conversation]
            self._post(irc, conversation)

    def withdraw(self, conversation: ConversationId) -> None:
        self._under_way.pop(conversation, None)
        self._unheard.pop(conversation, None)
        self._notices.pop(conversation, None)

    def _post(self, irc: Any, conversation: ConversationId) -> None:
        self._under_way[conversation] = route = channel_route(irc, conversation.channel)
        self._outbox.say(
            route, self._notices[conversation].text, partial(self._settled, route), probe=True
        )

    def _accepted(self, route: Route) -> None:
        conversation = route.conversation
        if self._under_way.get(conversation) is not route:
            self.retry(conversation)
        # Some servers accept a muted member's line, and show it only to the ops.
        elif not self._mutes.goes_to_ops(route):
            del self._under_way[conversation]
            self._notices.pop(conversation).told()

    def _settled(self, route: Route) -> None:
        if self._under_way.get(route.conversation) is route:
            self._unheard[route.conversation] = self._under_way.pop(route.conversation)
