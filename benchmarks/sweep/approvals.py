"""Actions and plans that wait for a person."""

from harness import Call
from harness.talk import ASKS

from .inputs import MEMBERS, TEXT, source, span
from .row import compare_steps
from .world import FOLDER, worlds

_PLANNED = r"plan with \S+ approve (\w+)"


def approvals():
    with worlds({"workspace.#chan": FOLDER, "tools.joinable": "#elsewhere"}) as both:
        steps = (
            "A request to write, to its approval line",
            "`copilot show`",
            "`copilot approve`, to the answer",
            "`copilot deny`, to the answer",
        )
        yield from compare_steps(both, steps, span(TEXT, "bytes"), _write, 3)
        moves = ("`irc_join`, once approved", "`irc_part`, once approved")
        steps = ("`copilot plan`", "`copilot approve` of a plan", *moves)
        yield from compare_steps(both, steps, span(MEMBERS, "members"), _plan, 3)


def _offer(world, text, pattern, target="#chan"):
    """The cost from a line to the one that asks for a decision, and the id that it gives."""
    cost, line = world.exchange(text, pattern, target)
    return cost, line[1]


def _write(world):
    def propose():
        world.start_afresh()
        answer = world.script(Call("create", path=path.name, file_text=source(world.pick(*TEXT))))
        return *_offer(world, "bot: write it", ASKS), answer

    path = world.folder / "proposed.py"
    proposed, id_, answer = propose()
    shown = world.time(f"@copilot show {id_}", r"\(more")
    approved = world.time(f"@copilot approve {id_}", answer)
    path.unlink()
    _, id_, answer = propose()
    return proposed, shown, approved, world.time(f"@copilot deny {id_}", answer)


def _plan(world):
    def move(name, text):
        answer = world.script(Call(name, channel="#elsewhere"))
        asked, id_ = _offer(world, text, ASKS, "#other")
        moved = world.time(f"@copilot approve {id_}", answer, "#other")
        world.wait_idle("#other")
        return asked, moved

    world.script()
    planned, id_ = _offer(world, "@copilot plan join the others", _PLANNED, "#other")
    started, joined = move("irc_join", f"@copilot approve {id_}")
    _asked, parted = move("irc_part", "bot: leave them")
    world.ircd.send(":bot!limnoria@bot.test PART #elsewhere")
    return planned, started, joined, parted
