"""What the plugin costs in bytes: those sent to the model, and those in memory."""

import itertools
from concurrent.futures import ThreadPoolExecutor

from .. import contenders
from ..measure import anonymous_memory, memory, settle
from ..units import byte_count, megabytes
from .row import Row

FIRST_ANSWERS = 3
CONVERSATIONS = 1000


def request():
    ours, usual, lone = _after_first_answers(lambda contender: contender.model.requests)
    stable = all(_extends(*pair) for pair in itertools.pairwise(ours))
    yield Row(
        "Size of the first request",
        *(requests[0].size for requests in (ours, usual, lone)),
        unit=byte_count,
        target="at most 5,000 B with the IRC tools; a stable prefix",
        met=ours[0].size <= 5000 and "irc_read" in ours[0].tool_names and stable,
        margin=f"{len(ours[0].tool_names)} tools, prefix {'stable' if stable else 'changes'}",
    )


def resident():
    taken = _after_first_answers(lambda each: (memory(each.pid), anonymous_memory(each.pid)))
    figures, anonymous = zip(*taken, strict=True)
    yield Row(
        "Memory of bot and runtime after the first answers",
        *figures,
        unit=megabytes,
        target="at most 220 MB",
        met=figures[0] <= 220e6,
    )
    yield Row("Of that, not backed by a file", *anonymous, unit=megabytes)
    with contenders.plugin() as ours, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: _converse(ours.bot, number), range(CONVERSATIONS)))
        settle(ours.pid)
        size = memory(ours.pid)
    yield Row(
        f"Memory after {CONVERSATIONS:,} conversations, no throttle",
        size,
        unit=megabytes,
        target="at most 350 MB",
        met=size <= 350e6,
    )


def _after_first_answers(take):
    with contenders.rivals() as rivals:
        for contender in rivals * FIRST_ANSWERS:
            contender.ask()
        return [take(contender) for contender in rivals]


def _extends(earlier, later):
    before, after = earlier.body["messages"], later.body["messages"]
    return earlier.body["tools"] == later.body["tools"] and after[: len(before)] == before


def _converse(bot, number):
    visitor = bot.person(f"visitor{number}")
    visitor.send("PRIVMSG bot :what is it?")
    visitor.expect("OK", target=visitor.nick)
    visitor.quit()
