"""Notes and docs: teaching, listing and searching."""

import re

from .. import contenders
from .inputs import NOTES, PAGES, span
from .row import compare, compare_steps
from .tools import tool

HELP = "#help"
QUERY = "which fields get their default?"
FOUND = "Fields that are missing"


def knowledge(worlds):
    for world in worlds:
        _teach(world)
    steps = ("`copilot remember`", "`copilot notes`", "`copilot forget`")
    yield from compare_steps(worlds, steps, span(NOTES, "notes"), _note)
    known = f"{span(PAGES, 'pages')}, {span(NOTES, 'notes')}"
    yield compare(worlds, "`copilot search`", known, _search)
    yield compare(worlds, "`search`", known, tool(FOUND, "search", HELP, query=QUERY))
    yield compare(worlds, "A mention that gets passages", known, _mention)


def _teach(world):
    def doctor():
        world.say(f"copilot doctor {HELP}", "bot")
        docs = world.expect(" docs: ")
        world.expect("Done: ")
        return docs.text

    contenders.wait_indexed(doctor, world.pick(*PAGES))
    for number in range(world.pick(*NOTES)):
        world.time(f"@copilot remember build {number} is kept on shelf {number}", "Note ", HELP)


def _note(world):
    sent = world.say("@copilot remember the mascot is a walrus", HELP)
    kept = world.expect(r"Note \d+: the mascot")
    listed = world.time("@copilot notes", r"\): the mascot", HELP)
    world.wait_idle(HELP)
    number = re.search(r"Note (\d+)", kept.text)[1]
    return kept.time - sent, listed, world.time(f"@copilot forget {number}", "is dropped", HELP)


def _search(world):
    seconds = world.time(f"@copilot search {QUERY}", FOUND, HELP)
    world.wait_idle(HELP)
    return seconds


def _mention(world):
    world.start_afresh(HELP)
    seconds = world.ask(target=HELP, text="which port does the frobnicator listen on?")
    assert "port 7100" in world.model.requests[0].last_user
    return seconds
