"""Notes, docs and stored lines: teaching, listing and searching."""

import re
import time

from .. import contenders
from ..measure import settle
from . import stores
from .inputs import LINES, NOTES, PAGES, manual, span
from .row import Cost, compare, compare_commands, compare_steps
from .world import FOLDER, worlds

TAUGHT = span(NOTES, "notes")
KNOWN = f"{span(PAGES, 'pages')}, {TAUGHT}"
STORED = span(LINES, "stored lines")
QUERY = "which fields get their default?"
FOUND = "Fields that are missing"
QUESTION = "which port does the frobnicator daemon listen on?"
VOLUNTEER_MINUTES = 0.005


def knowledge():
    with worlds({"docs": FOLDER}, _write_docs) as both:
        for world in both:
            _wait_indexed(world)
        yield from compare_steps(both, ("`copilot remember`", "`copilot forget`"), TAUGHT, _note)
        yield from compare_steps(both, ("`remember`", "`forget`"), TAUGHT, _note_by_tools)
        yield from compare_commands(both, TAUGHT, {"`copilot notes`": "is kept on shelf"})
        yield compare(both, "`copilot search`", KNOWN, lambda world: _search(world, QUERY, FOUND))
        yield compare(both, "`search`", KNOWN, _search_by_tool)
        yield compare(both, "A mention that gets passages", KNOWN, _mention)
        for world in both:
            world.start_afresh()
            world.time(f"@config channel plugins.Copilot.volunteer {VOLUNTEER_MINUTES}", "unasked")
        # It volunteers no more in an hour.
        yield compare(both, "A volunteered answer, once it is due", KNOWN, _volunteer, 3)


def lines():
    words = stores.COMMON_WORDS
    with worlds({"history.days.#chan": stores.HISTORY_DAYS}, stores.lines) as both:
        for label, take in {
            "`copilot search`": lambda world: _search(world, words, words.split()[0]),
            "`search`": lambda world: world.call("<member", "search", query=words),
            "A mention": lambda world: world.ask(text=f"who said {words}?"),
            "`irc_read` of what was missed": lambda w: w.call("member", "irc_read", missed=True),
        }.items():
            yield compare(both, label, STORED, take)
        # Another channel's, since that leaves the lines for the next row.
        for world in both:
            world.ask(target="#other")
        elsewhere = {"`copilot clear` in another channel": "erased"}
        yield from compare_commands(both, STORED, elsewhere, "#other", 1)
        yield compare(both, "`copilot optout`", STORED, _opt_out, 1)


def _write_docs(world):
    stores.notes(world)
    for number, page in enumerate(manual(world.large)):
        (world.folder / f"page{number}.md").write_text(page)


def _wait_indexed(world):
    def doctor():
        world.say("copilot doctor #chan", "bot")
        docs = world.expect(" docs: ")
        world.expect("Done: ")
        return docs.text

    contenders.wait_indexed(doctor, world.pick(*PAGES))


def _note(world):
    kept, note = world.exchange("@copilot remember the mascot is a walrus", r"Note (\d+): the")
    return kept, world.time(f"@copilot forget {note[1]}", "is dropped")


def _note_by_tools(world):
    text = "the mascot is a walrus"
    kept = world.call("Stored", "remember", f"remember that {text}", text=text)
    number = int(world.exchange("@copilot notes", rf"Note (\d+) .*{text}")[1][1])
    return kept, world.call("Dropped", "forget", f"forget note {number}", id=number)


def _search(world, query, found):
    cost = world.time(f"@copilot search {query}", found)
    world.wait_idle()
    return cost


def _search_by_tool(world):
    world.start_afresh()
    settle(world.bot.pid)
    return world.call(FOUND, "search", query=QUERY)


def _mention(world):
    world.start_afresh()
    settle(world.bot.pid)
    cost = world.ask(text=QUESTION)
    assert "port 7100" in world.model.requests[0].last_user
    return cost


def _volunteer(world):
    nick = f"newcomer{len(world.ircd.heard)}"
    world.ircd.send(f":{nick}!{nick}@people.test JOIN #chan")
    world.model.default = lambda sent: "It is 7100. " + re.search(r"\[src:\w+\]", sent.last_user)[0]
    world.say(QUESTION, nick=nick)
    world.ircd.sync()
    time.sleep(VOLUNTEER_MINUTES * 60)
    # Or the bot would notice only at its next poll.
    due = time.perf_counter()
    world.ircd.send("PING :due")
    return Cost(world.expect("It is 7100").time - due)


def _opt_out(world):
    return world.time("@copilot optout", "sees nothing", nick="member0")
