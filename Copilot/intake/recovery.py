"""Tells people about the requests that the last run of the plugin left unanswered, and
about jobs that have expired."""

import time
from collections import defaultdict
from functools import partial
from typing import Any

from supybot import world

from ..core.i18n import _
from ..core.job import Job, Stage
from ..core.request import ConversationId, Route, Unfinished
from ..irc import routes
from ..irc.roster import Roster
from ..output.outbox import Outbox
from ..store.jobs import Jobs
from ..store.tasks import Tasks
from .backlog import is_on


def report_unfinished(irc: Any, tasks: Tasks, roster: Roster, outbox: Outbox) -> None:
    """The outbox keeps each line until the bot is back in its channel."""
    route = partial(_route, irc, roster)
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


def report_jobs(irc: Any, jobs: Jobs, roster: Roster, outbox: Outbox) -> None:
    for job in jobs.take_unreported(irc.network):
        line = _("I restarted as job %d for %s ended. Say copilot diff %d")
        if job.stage is Stage.HELD:
            line = _("A restart cut off job %d for %s. Its work is kept. Say copilot resume %d")
        told = partial(jobs.tell, job.id)
        outbox.say(_route(irc, roster, job), line % (job.id, job.nick, job.id), told)


def expire_jobs(jobs: Jobs, roster: Roster, outbox: Outbox) -> bool:
    """Returns whether there were any."""
    expired = [job for job in jobs.all() if job.expires < time.time() and not job.is_running]
    for job in expired:
        jobs.remove(job.id)
        network, channel = job.conversation.network, job.conversation.channel
        irc = world.getIrc(network)
        if irc and routes.is_connected(irc) and (not channel or is_on(network, channel)):
            line = _("Job %d for %s lay untouched for two weeks, so I have discarded it.")
            outbox.say(_route(irc, roster, job), line % (job.id, job.nick))
    return bool(expired)


def _route(irc: Any, roster: Roster, task: Unfinished | Job) -> Route:
    seat = None if task.target else roster.seat(irc, task.hostmask, live=False)
    return routes.route(irc, task.conversation, task.target, seat)
