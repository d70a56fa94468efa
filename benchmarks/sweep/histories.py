"""Long and crowded conversations: going on with them, taking them up again, and ending them."""

import itertools

from harness import Call

from .commands import stop
from .inputs import THREADS, TURNS, span
from .row import compare, compare_commands, compare_steps
from .world import CHANNELS, worlds

LONG = span(TURNS, "turns")
CROWDED = span(THREADS, "threads")
_numbers = itertools.count()


def histories():
    # Or no history would grow long.
    with worlds({"compactAt": 10**6}) as both:
        for world in both:
            _grow(world)
        yield compare(both, "A mention", LONG, lambda world: world.ask())
        yield compare(both, "A mention that resumes its session", LONG, _reconnect)
        yield from compare_steps(both, ("`copilot resume`", "`copilot abort`"), LONG, _held, 3)
        # Compacting and clearing each use one up.
        yield from compare_commands(both, LONG, {"`copilot compact`": "summary"}, "#other", 1)
        yield from compare_commands(both, LONG, {"`copilot clear`": "erased"}, rounds=1)


def threads():
    with worlds() as both:
        for world in both:
            world.converse(world.members[: world.pick(*THREADS) - 1], "#chan")
        yield compare(both, "A mention", CROWDED, lambda world: world.ask())
        yield compare(both, "A newcomer's mention", CROWDED, _newcomer)
        yield compare(both, "`copilot stop`", CROWDED, stop)
        yield from compare_commands(both, CROWDED, {"`copilot status`": "State: "})
        ending = {"`copilot compact`": "summary", "`copilot clear`": "erased"}
        yield from compare_commands(both, CROWDED, ending, rounds=1)


def _grow(world):
    for turn in range(world.pick(*TURNS)):
        answer = world.script()
        for channel in CHANNELS:
            world.say(f"bot: and what about number {turn}?", channel)
        for _ in CHANNELS:
            world.expect(answer)


def _newcomer(world):
    nick = f"newcomer{next(_numbers)}"
    world.ircd.send(f":{nick}!{nick}@people.test JOIN #chan")
    return world.ask(nick=nick)


def _reconnect(world):
    # A session is opened anew for a changed prompt, as it is after it was idle.
    world.configure("systemPrompt", f"Version {next(_numbers)}.")
    return world.ask()


def _held(world):
    def hold():
        world.script(Call("irc_channels"))
        world.time("bot: look around", "Say @copilot resume")
        world.wait_idle()

    world.configure("limits.steps", 1)
    hold()
    resumed = world.time("@copilot resume", world.script())
    world.wait_idle()
    hold()
    return resumed, world.time("@copilot abort", "dropped")
