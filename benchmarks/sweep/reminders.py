"""Reminders: setting, listing, cancelling and delivering one among many."""

import re

from . import stores
from .inputs import REMINDERS, span
from .row import compare, compare_commands, compare_steps
from .world import worlds

MANY = span(REMINDERS, "reminders")


def reminders():
    with worlds(prepare=stores.reminders) as both:
        yield from compare_steps(both, ("`remind`", "`copilot cancel`"), MANY, _set)
        replies = {"`copilot reminders`": "water plant", "`copilot timezone Berlin`": "go by"}
        yield from compare_commands(both, MANY, replies)
        yield compare(both, "A line, to the reminder that waited for it", MANY, _deliver)


def _set(world):
    cost = world.call("is set for", "remind", when="friday 9:00", text="stand up")
    number = re.search(r"Reminder (\d+)", world.model.requests[-1].tool_results[-1])[1]
    return cost, world.time(f"@copilot cancel {number}", "is cancelled")


def _deliver(world):
    world.call("waits up to", "remind", when="back", text="it is fixed", to="member0")
    return world.time("good morning", "from owner.*it is fixed", nick="member0")
