"""Keeps the backlogs in step with the settings and with the channels that the bot is in."""

from dataclasses import dataclass
from typing import Any

from supybot import world

from ..core.i18n import _
from ..core.protocols import Inbox
from ..core.request import ConversationId
from ..irc.mainthread import MainThread
from ..irc.names import fold
from ..irc.routes import channel_route
from ..output.outbox import Outbox
from ..output.pager import Pager
from ..store.announcements import Announcements
from .backlog import Backlogs, is_on


@dataclass(frozen=True)
class Switch:
    backlogs: Backlogs
    outbox: Outbox
    pager: Pager
    inbox: Inbox
    main: MainThread
    announcements: Announcements

    def review(self) -> None:
        for irc in world.ircs:
            for channel in list(irc.state.channels):
                self.review_channel(irc, channel)

    def review_channel(self, irc: Any, channel: str) -> None:
        conversation = ConversationId(irc.network, fold(irc, channel))
        if not is_on(irc.network, channel):
            self.announcements.remove(conversation)
            self.switch_off(irc, channel)
            return
        if self.backlogs.get(irc, channel) is None:
            # Not before the command in hand has been answered, as importing the SDK is slow.
            self.main.call(self.inbox.start)
        self.backlogs.open(irc, channel)
        if self.announcements.add(conversation):
            self._announce(irc, channel)

    def switch_off(self, irc: Any, channel: str) -> None:
        """Ends all work there, and forgets what was said and what was still to be sent."""
        if self.backlogs.get(irc, channel) is None:
            return
        self.backlogs.close(irc, channel)
        network, folded = irc.network, fold(irc, channel)

        def there(conversation: ConversationId) -> bool:
            return (conversation.network, conversation.channel) == (network, folded)

        self.pager.drop(lambda route: there(route.conversation))
        self.inbox.dismiss(there)

    def _announce(self, irc: Any, channel: str) -> None:
        notice = _(
            "An AI model now reads this channel and answers when you say %s: and a question. "
            "Recent lines go to its provider as background. To keep yours out, say "
            "copilot optout"
        )
        self.outbox.say(channel_route(irc, channel), notice % irc.nick)
