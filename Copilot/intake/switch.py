"""Keeps the backlogs in step with the settings and with the channels that the bot is in."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from supybot import world

from ..core.i18n import _
from ..core.protocols import Inbox
from ..core.request import ConversationId
from ..core.status import Board
from ..irc.channels import is_secret
from ..irc.mainthread import MainThread
from ..irc.names import fold
from ..irc.quiets import Quiets
from ..irc.routes import channel_route
from ..output.announcer import Announcer, Notice
from ..output.outbox import Outbox
from ..output.pager import Pager
from ..store.state import Store
from .backlog import Backlogs, is_on
from .recorder import Recorder
from .volunteering import Volunteering


@dataclass(frozen=True)
class Switch:
    backlogs: Backlogs
    pager: Pager
    inbox: Inbox
    main: MainThread
    outbox: Outbox
    announcer: Announcer
    recorder: Recorder
    store: Store
    board: Board
    quiets: Quiets
    volunteering: Volunteering

    def review(self) -> None:
        self.recorder.review()
        for irc in world.ircs:
            for channel in list(irc.state.channels):
                self.review_channel(irc, channel)

    def review_channel(self, irc: Any, channel: str) -> None:
        conversation = ConversationId(irc.network, fold(irc, channel))
        if not is_on(irc.network, channel):
            self.announcer.withdraw(conversation)
            self.store.announcements.remove(conversation)
            self.store.reminders.end(conversation)
            self.recorder.review_channel(irc, conversation)
            self.volunteering.review_channel(irc, conversation)
            self.switch_off(irc, channel)
            return
        if self.backlogs.get(irc, channel) is None:
            # Not before the command in hand has been answered, as importing the SDK is slow.
            self.main.call(self.inbox.start)
        self.backlogs.open(irc, channel)
        self.quiets.follow(irc, channel)
        self.review_modes(irc, channel)
        if self.store.announcements.is_due(conversation):
            told = partial(self.store.announcements.add, conversation)
            self.announcer.announce(irc, conversation, Notice(_notice(irc.nick), told))
        self.recorder.review_channel(irc, conversation)
        self.volunteering.review_channel(irc, conversation)

    def review_modes(self, irc: Any, channel: str) -> None:
        """What was said in a closed channel is not for those who come once it is open."""
        conversation = ConversationId(irc.network, fold(irc, channel))
        if channel not in irc.state.channels:
            return
        self.announcer.retry(conversation)
        self.recorder.announcer.retry(conversation)
        self.volunteering.announcer.retry(conversation)
        if is_secret(irc, channel):
            self.store.closures.add(conversation)
        elif conversation in self.store.closures and channel not in irc.startedSync:
            if self._forget(conversation):
                line = _("This channel is no longer closed, so I dropped what was unfinished.")
                self.outbox.say(channel_route(irc, channel), line)
            self.store.closures.remove(conversation)

    def switch_off(self, irc: Any, channel: str) -> None:
        """Ends all work there, and forgets what was said and what was still to be sent."""
        if self.backlogs.get(irc, channel) is None:
            return
        self.backlogs.close(irc, channel)
        self.quiets.forget(irc, channel)
        network, folded = irc.network, fold(irc, channel)
        self.volunteering.channels.pop(ConversationId(network, folded), None)

        def there(conversation: ConversationId) -> bool:
            return (conversation.network, conversation.channel) == (network, folded)

        self.pager.drop(lambda route: there(route.conversation))
        self.inbox.dismiss(there)

    def _forget(self, conversation: ConversationId) -> bool:
        """Returns whether anyone was still waiting for something."""
        plans, tasks = self.store.plans, self.store.tasks
        stored = plans.get(conversation) or tasks.held(conversation)
        waiting = stored or self.board.busy(conversation) or self.outbox.has_lines(conversation)
        self.inbox.dismiss(conversation.__eq__)
        self.backlogs.erase(conversation)
        self.pager.drop(lambda route: route.conversation == conversation)
        plans.erase(conversation)
        tasks.erase(conversation)
        return bool(waiting)


def _notice(nick: str) -> str:
    notice = _(
        "An AI model now reads this channel and answers when you say %s: and a question. "
        "Recent lines go to its provider as background. To keep yours out, say copilot optout"
    )
    return notice % nick
