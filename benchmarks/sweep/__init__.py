"""Whether any cost grows faster than its input. Each workload takes both worlds and yields rows."""

from . import answers, approvals, commands, histories, knowledge, tools
from .row import HEADINGS
from .world import world

WORKLOADS = {
    "commands": commands.commands,
    "tools": tools.irc,
    "workspace": tools.workspace,
    "approvals": approvals.approvals,
    "knowledge": knowledge.knowledge,
    "pages": answers.pages,
    "stream": answers.stream,
    "history": histories.histories,
}

__all__ = ["HEADINGS", "WORKLOADS", "run"]


def run(names):
    with world(large=False) as small, world(large=True) as large:
        for name in names:
            small.start_afresh()
            large.start_afresh()
            yield from WORKLOADS[name]((small, large))
