"""Actions and plans that wait for a person."""

import re

from harness import Call
from harness.talk import ASKS

from .inputs import MEMBERS, TEXT, source, span
from .row import compare_steps

GUARDED = "#guarded"


def approvals(worlds):
    steps = (
        "A request to write, to its approval line",
        "`copilot show`",
        "`copilot approve`, to the answer",
        "`copilot deny`, to the answer",
    )
    yield from compare_steps(worlds, steps, span(TEXT, "bytes"), _write, 3)
    steps = ("`copilot plan`", "`copilot approve` of a plan", "`irc_join`, once approved")
    yield from compare_steps(worlds, steps, span(MEMBERS, "members"), _plan, 3)


def _offer(world, text, pattern, target="#chan"):
    """Seconds from a line to the one that asks for a decision, and the id that it gives."""
    sent = world.say(text, target)
    line = world.expect(pattern)
    return line.time - sent, re.search(pattern, line.text)[1]


def _write(world):
    def propose():
        world.start_afresh(GUARDED)
        answer = world.script(Call("create", path=path.name, file_text=source(world.pick(*TEXT))))
        return *_offer(world, "bot: write it", ASKS, GUARDED), answer

    path = world.workspace / "proposed.py"
    proposed, id_, answer = propose()
    shown = world.time(f"@copilot show {id_}", r"\(more", GUARDED)
    approved = world.time(f"@copilot approve {id_}", answer, GUARDED)
    path.unlink()
    _, id_, answer = propose()
    return proposed, shown, approved, world.time(f"@copilot deny {id_}", answer, GUARDED)


def _plan(world):
    world.script()
    planned, id_ = _offer(world, "@copilot plan join the others", r"plan with \S+ approve (\w+)")
    answer = world.script(Call("irc_join", channel="#elsewhere"))
    started, id_ = _offer(world, f"@copilot approve {id_}", ASKS)
    joined = world.time(f"@copilot approve {id_}", answer)
    world.wait_idle()
    world.ircd.send(":bot!limnoria@bot.test PART #elsewhere")
    return planned, started, joined
