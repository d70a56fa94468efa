"""Whether any cost grows faster than its input.

Each workload starts a small world and a large one, with only what it needs, and yields rows. A
row's label names its command or tool in backticks, which a test looks for.
"""

from . import (
    answers,
    approvals,
    commands,
    histories,
    jobs,
    knowledge,
    reminders,
    reports,
    tools,
    workspace,
)
from .row import HEADINGS

WORKLOADS = {
    "commands": commands.commands,
    "conversations": commands.conversations,
    "threads": histories.threads,
    "history": histories.histories,
    "reports": reports.reports,
    "reminders": reminders.reminders,
    "knowledge": knowledge.knowledge,
    "lines": knowledge.lines,
    "tools": tools.irc,
    "web": tools.web,
    "plugins": tools.plugins,
    "workspace": workspace.files,
    "undo": workspace.undo,
    "approvals": approvals.approvals,
    "jobs": jobs.jobs,
    "pages": answers.pages,
    "stream": answers.stream,
}

__all__ = ["HEADINGS", "WORKLOADS"]
