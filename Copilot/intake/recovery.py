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

    waiting: defaultdict[tuple[ConversationId, str], list[Unfinished]] = defaultdict(list)
    for state, task in tasks.take_unreported(irc.network):
        if state != "running":
            waiting[task.conversation, state].append(task)
            continue
        held = tasks.hold(task, _("A restart cut it off."))
        line = _("A restart cut off my task for %s. Say copilot resume to go on, or copilot abort.")
        outbox.say(route(task), line % task.nick, partial(tasks.reported, held))
    for (_conversation, state), alike in waiting.items():
        line = (
            _("I restarted, so my last answers to %s may not have arrived whole.")
            if state == "answered"
            else _("I restarted before I got to the requests of %s. Please ask again.")
        )
        outbox.say(route(alike[0]), line % ", ".join(dict.fromkeys(task.nick for task in alike)))
        for task in alike:
            outbox.say(route(task), "", partial(tasks.finish, task.id))
