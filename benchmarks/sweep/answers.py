"""Long answers: streamed, continued and read as a page."""

import statistics
import time
import urllib.request

from harness import Say

from ..measure import cpu
from .inputs import TEXT, markdown, span
from .row import Cost, compare_steps
from .world import TIMEOUT, worlds

BYTES = span(TEXT, "bytes")
DELTA = 16


def pages():
    steps = ("An answer in one piece, to its link", "`copilot more`", "Its page", "Its raw text")
    with worlds() as both:
        yield from compare_steps(both, steps, BYTES, _page, 3)


def stream():
    steps = (
        f"An answer in {DELTA}-byte deltas, to its end",
        "The bot's CPU for it",
        "The runtime's CPU for it",
        "Median `@ping` meanwhile",
        "Longest `@ping` meanwhile",
    )
    with worlds() as both:
        yield from compare_steps(both, steps, BYTES, _stream, 1)


def _page(world):
    world.start_afresh()
    world.script(markdown(world.pick(*TEXT)))
    linked, link = world.exchange("bot: explain it", r"\(more: (http\S+)\)")
    world.wait_idle()
    more = world.time("@copilot more", r"\(more: http")
    return linked, more, _fetch(link[1]), _fetch(f"{link[1]}/raw")


def _fetch(url):
    start = time.perf_counter()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, timeout=TIMEOUT) as response:
        response.read()
    return Cost(time.perf_counter() - start)


def _stream(world):
    text = markdown(world.pick(*TEXT))
    world.script(Say([text[at : at + DELTA] for at in range(0, len(text), DELTA)]))
    pids = world.bot.pid, world.bot.runtime_pid()
    before = [cpu(pid) for pid in pids]
    asked = world.say("bot: explain it")
    world.expect("Step 0")
    pings = [world.time("@ping", "pong").figure]
    while not world.is_idle():
        assert time.perf_counter() - asked < TIMEOUT
        pings.append(world.time("@ping", "pong").figure)
        time.sleep(0.02)
    seconds = time.perf_counter() - asked
    used = [cpu(pid) - start for pid, start in zip(pids, before, strict=True)]
    return map(Cost, (seconds, *used, statistics.median(pings), max(pings)))
