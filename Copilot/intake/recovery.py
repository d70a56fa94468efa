"""Tells people about the requests that the last run of the plugin left unanswered."""

from collections import defaultdict
from functools import partial
from typing import Any

from ..core.i18n import _
from ..core.request import ConversationId, Route, Unfinished
from ..irc import routes
from ..irc.roster import Roster
from ..output.outbox import Outbox
from ..store.tasks import Tasks


def report_unfinished(irc: Any, tasks: Tasks, roster: Roster, outbox: Outbox) -> None:
    """The outbox keeps each line until the bot is back in its channel."""

    def route(task: Unfinished) -> Route:
        seat = None if task.target else roster.seat(irc, task.hostmask, live=False)
        return routes.route(irc, task.conversation, task.target, seat)

    cut_off, never_started = tasks.take_unreported(irc.network)
    for task in cut_off:
        held = tasks.hold(task, _("A restart cut it off."))
        line = _("A restart cut off my task for %s. Say copilot resume to go on, or copilot abort.")
        outbox.say(route(task), line % task.nick, partial(tasks.reported, held))
    by_conversation: defaultdict[ConversationId, list[Unfinished]] = defaultdict(list)
    for task in never_started:
        by_conversation[task.conversation].append(task)
    for waiting in by_conversation.values():
        nicks = ", ".join(dict.fromkeys(task.nick for task in waiting))
        outbox.say(
            route(waiting[0]),
            _("I restarted before I got to the requests of %s. Please ask again.") % nicks,
        )
        for task in waiting:
            outbox.say(route(task), "", partial(tasks.finish, task.id))
