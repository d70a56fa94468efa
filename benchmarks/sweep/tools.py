"""Tools, from the model's request before the call to its request with the result."""

import contextlib
import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from harness import Call
from harness.searxng import Searxng, found

from ..measure import settle
from .inputs import BUFFER, MEMBERS, OFFERED, RESULTS, TEXT, html, markdown, span
from .row import compare
from .world import worlds

CROWD = span(MEMBERS, "members")
BYTES = span(TEXT, "bytes")
_SHOP = """\
from supybot import callbacks

def stock(number):
    def count(item: str, size: int = 1):
        "Says how many of an item are on a shelf."
        return "seven " * size
    count.__name__ = f"count_{{number}}"
    return count

TOOLS = [stock(number) for number in range({tools})]

class Shop(callbacks.Plugin):
    def copilotTools(self):
        return TOOLS

Class = Shop
"""


def irc():
    with worlds({"tools.commands": "Utilities"}) as both:
        for label, inputs, take in (
            ("`irc_read`", span(BUFFER, "lines"), tool("member", "irc_read", limit=500)),
            ("`irc_who`", CROWD, tool("in #chan", "irc_who")),
            ("`irc_channels`", CROWD, tool("#chan", "irc_channels")),
            ("`irc_ask`, answered at once", CROWD, _ask),
            ("`bot_command`", CROWD, tool("hello", "bot_command", command="echo hello")),
            ("`compact_context`", CROWD, _chore("compact_context")),
            ("`clear_context`", CROWD, _chore("clear_context")),
            ("`irc_send`", "500 → 50,000 bytes", _send),
            ("`irc_send`, refused", "100,000 → 1,000,000 bytes", _send_too_much),
        ):
            yield compare(both, label, inputs, take, 3)


def web():
    with (
        Searxng() as searxng,
        worlds({"web.allowHosts": "127.0.0.1", "web.search": searxng.url}) as both,
    ):
        yield compare(both, "`read_url`", BYTES, _read_url, 3)
        search = functools.partial(_web_search, searxng)
        yield compare(both, "`web_search`", span(RESULTS, "results"), search)


def plugins():
    offered = span(OFFERED, "tools of another plugin")
    with worlds({"tools.plugins": "Shop"}, _open_shop) as both:
        yield compare(both, "A mention", offered, lambda world: world.ask())
        yield compare(both, "One of those tools", offered, tool("seven", "count_0", item="nails"))
        yield compare(both, "The same, by its result", BYTES, _count, 3)


def tool(result, name, /, **arguments):
    def take(world):
        world.start_afresh()
        return world.call(result, name, **arguments)

    return take


def _ask(world):
    world.start_afresh()
    answer = world.script(Call("irc_ask", question="What colour?"))
    world.time("bot: paint it", "What colour")
    world.time("bot: blue", answer)
    return world.round_trip("blue")


def _chore(name):
    def take(world):
        cost = tool("The history will be", name)(world)
        # It is done after the answer, without a word.
        settle(world.bot.pid)
        return cost

    return take


def _send(world):
    return tool("Sent", "irc_send", target="#chan", message=markdown(world.pick(500, 50_000)))(
        world
    )


def _send_too_much(world):
    message = markdown(world.pick(100_000, 1_000_000))
    return tool("at most", "irc_send", target="#chan", message=message)(world)


def _web_search(searxng, world):
    pages = range(world.pick(*RESULTS))
    searxng.reply = found(
        *((f"Frob {n}", f"https://frob.example/{n}", "Out. " * 60) for n in pages)
    )
    return tool("frob.example/0", "web_search", query="frob latest version")(world)


def _open_shop(world):
    (folder := world.bot.plugins_dir / "Shop").mkdir()
    (folder / "__init__.py").write_text(_SHOP.format(tools=world.pick(*OFFERED)))
    world.time("@load Shop", "succeeded")


def _count(world):
    return tool("seven", "count_0", item="nails", size=world.pick(*TEXT) // len("seven "))(world)


def _read_url(world):
    (world.folder / "page.html").write_text(html(world.pick(*TEXT)))
    with _site(world.folder) as site:
        url = f"{site}/page.html"
        return tool("Record 1 ", "read_url", asking=f"what does {url} say?", url=url)(world)


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, format, *args):
        """Keeps stderr for the figures."""


@contextlib.contextmanager
def _site(directory):
    handler = functools.partial(_Files, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
