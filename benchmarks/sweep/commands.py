"""Commands, from the line to its reply."""

from harness import Hang

from .inputs import BUFFER, CONVERSATIONS, MEMBERS, MODELS, span
from .row import compare, compare_commands, compare_steps
from .world import worlds

CHANNEL = f"{span(MEMBERS, 'members')}, {span(BUFFER, 'lines')}"
BUSY = span(CONVERSATIONS, "conversations")
LISTED = span(MODELS, "models")

_MODELS = {
    "`copilot models`": "Models: ",
    "`copilot model`": "The model is",
    "`copilot model scripted`": "The model is now",
}
_SWITCHES = {
    "`copilot optout`": "sees nothing",
    "`copilot optin`": "can see",
    "`copilot disable`": "now off",
    "`copilot enable`": "now reads",
}


def commands():
    with worlds(prepare=_list_models) as both:
        yield compare(both, "A mention", CHANNEL, lambda world: world.ask(), 15)
        yield compare(both, "`copilot ask`", CHANNEL, _ask, 15)
        yield from compare_commands(both, CHANNEL, {"`copilot help`": "and a question"})
        yield from compare_commands(both, LISTED, {"`copilot doctor`": "Done: "}, "bot")
        yield from compare_commands(both, LISTED, _MODELS)
        yield from compare_steps(both, _SWITCHES, CHANNEL, _switch)


def conversations():
    with worlds() as both:
        for world in both:
            world.converse(world.members[: world.pick(*CONVERSATIONS)], "bot")
        yield compare(both, "`copilot stop`", BUSY, stop)
        yield from compare_commands(both, BUSY, {"`copilot status`": "State: "})
        yield from compare_commands(both, BUSY, {"`copilot logout`": "Nobody was signed"}, "bot")
        yield from compare_commands(both, BUSY, {"`copilot doctor`": "Done: "}, "bot", 3)
        yield from compare_commands(both, BUSY, {"`copilot clear`": "erased"}, rounds=3)
        yield from compare_steps(both, ("`@reload`", "The first answer after it"), BUSY, _reload, 3)


def stop(world):
    world.script(Hang())
    world.say("bot: take your time")
    world.model.wait(lambda request: request.tool_names)
    cost = world.time("@copilot stop", "Stopped")
    world.wait_idle()
    return cost


def _list_models(world):
    world.model.names += [f"model-{number}" for number in range(world.pick(*MODELS) - 1)]


def _switch(world):
    world.start_afresh()
    return [world.time(f"@{label.strip('`')}", reply) for label, reply in _SWITCHES.items()]


def _ask(world):
    cost = world.time("@copilot ask what is it?", world.script())
    world.wait_idle()
    return cost


def _reload(world):
    return world.time("@reload Copilot", "succeeded"), world.ask()
