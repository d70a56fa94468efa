"""Tools, from the model's request before the call to its request with the result."""

import contextlib
import functools
import threading
import uuid
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from harness import Call

from .inputs import BUFFER, FILES, MEMBERS, TEXT, html, markdown, source, span
from .row import compare

CROWD = span(MEMBERS, "members")
TREE = span(FILES, "files")
BYTES = span(TEXT, "bytes")


def irc(worlds):
    yield compare(
        worlds, "`irc_read`", span(BUFFER, "lines"), tool("member", "irc_read", limit=500)
    )
    yield compare(worlds, "`irc_who`", CROWD, tool("in #chan", "irc_who"))
    yield compare(worlds, "`irc_channels`", CROWD, tool("#chan", "irc_channels"))
    yield compare(worlds, "`irc_ask`, answered at once", CROWD, _ask)
    echo = tool("hello", "bot_command", command="echo hello")
    yield compare(worlds, "`bot_command`", CROWD, echo)
    yield compare(worlds, "`read_url`", BYTES, _read_url, 3)
    yield compare(worlds, "`irc_send`", BYTES, _send, 3)


def workspace(worlds):
    at_work = functools.partial(tool, channel="#work")
    for name, inputs, take in (
        ("view", BYTES, at_work("LEVEL", "view", path="long.py", view_range=[1, 200])),
        ("grep", TREE, at_work("long.py", "grep", pattern="LEVEL", output_mode="content")),
        ("glob", TREE, at_work("module1.py", "glob", pattern="**/module1.py")),
        ("bash", TREE, at_work("long.py", "bash", command="ls", description="List")),
        ("edit", BYTES, _edit),
        ("create", BYTES, _create),
    ):
        yield compare(worlds, f"`{name}`", inputs, take, 3)


def tool(result, name, channel="#chan", **arguments):
    def take(world):
        world.ask(Call(name, **arguments), target=channel)
        return _round_trip(world, result, channel)

    return take


def _round_trip(world, result, target="#chan"):
    before, after, *_ = [request for request in world.model.requests if request.tool_names]
    # A refusal would be quick too.
    assert result in after.tool_results[-1], after.tool_results[-1][:500]
    world.start_afresh(target)
    return after.time - before.time


def _ask(world):
    answer = world.script(Call("irc_ask", question="What colour?"))
    world.time("bot: paint it", "What colour")
    world.time("bot: blue", answer)
    return _round_trip(world, "blue")


def _send(world):
    return tool("Sent", "irc_send", target="#chan", message=markdown(world.pick(*TEXT)))(world)


def _edit(world):
    change = {"old_str": "LEVEL = ", "new_str": "LEVEL = 1 + "}
    return tool("long.py", "edit", "#work", path="long.py", **change)(world)


def _create(world):
    path, text = f"{uuid.uuid4().hex}.py", source(world.pick(*TEXT))
    seconds = tool(path, "create", "#work", path=path, file_text=text)(world)
    (world.workspace / path).unlink()
    return seconds


def _read_url(world):
    (world.workspace / "page.html").write_text(html(world.pick(*TEXT)))
    with _site(world.workspace) as site:
        url = f"{site}/page.html"
        world.ask(Call("read_url", url=url), text=f"what does {url} say?")
    return _round_trip(world, "Record 1 ")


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
