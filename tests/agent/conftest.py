"""The agent without a bot: the real runtime and a scripted model, under a clock that tests move."""

import asyncio
import base64
import inspect
import logging
import re
import time
from dataclasses import replace

import pytest
from harness import Site
from harness.clock import ManualClock
from limnoria_copilot.agent.agent import Agent
from limnoria_copilot.core import settings as plain
from limnoria_copilot.core.audience import ANYONE
from limnoria_copilot.core.log import Log
from limnoria_copilot.core.request import ConversationId, Person, Request, Route, Seat, Unfinished
from limnoria_copilot.core.status import Board
from limnoria_copilot.providers import presets
from limnoria_copilot.store.state import Store

LIMITS = plain.Limits(0, 0, 0, 0, steps=40, seconds=900, silence=120, queue=10, concurrent=32)
SETTINGS = plain.Settings(
    approvers=frozenset(),
    system_prompt="",
    backlog_lines=20,
    compact_at=16_000,
    workspace="",
    private_paths=(),
    mcp_file="",
    sandbox=True,
    read_paths=(),
    permissions=plain.Permissions(),
    commands=frozenset(),
    joinable=frozenset(),
    allow_hosts=frozenset(),
    limits=LIMITS,
    supervision=None,
    supervisor_model="",
    alerting=plain.Alerting("", None, frozenset()),
    page_url="",
)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Runs a test that is a coroutine, and its `rig`, on an event loop."""
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    arguments = {
        name: pyfuncitem.funcargs[name] for name in inspect.signature(pyfuncitem.obj).parameters
    }

    async def run():
        rig = pyfuncitem.funcargs.get("rig")
        if rig:
            rig.start()
        try:
            await pyfuncitem.obj(**arguments)
        finally:
            if rig:
                await rig.agent.close(lambda: None)

    asyncio.run(run())
    return True


class Irc:
    """The agent's Output and View: it records lines and alerts, in a channel with an approver."""

    def __init__(self):
        self.lines, self.alerts = [], []

    def say(self, route, text, then=None, *, passing=False):
        self.lines += [text] if text else []
        if then:
            then()

    def tell(self, route, paragraphs):
        self.lines += paragraphs

    def act(self, route, line, shown=None, *, passing=False):
        self.lines.append(f"* {line}")

    def extend(self, answer, lines, *, complete):
        self.lines += lines

    def refuse(self, route, person, text):
        self.lines.append(text)

    def drop(self, routes):
        pass

    def alert(self, request, event, summary, detail=""):
        self.alerts.append((event.value, summary.strip()))

    async def approver_present(self, request):
        return True

    async def channels(self, request):
        return [("#chan", 2)], ANYONE


class Rig:
    def __init__(self, directory, runtime_path, model):
        self.directory = directory
        self.clock, self.irc, self.board = ManualClock(), Irc(), Board()
        self.log = Log(logging.getLogger("test"))
        self.store = Store(directory, self.log)
        self._runtime = plain.RuntimeAddress(str(runtime_path))
        self.access = self.access_to(model)
        self._people = {}
        self._cursor = 0

    def start(self):
        self.agent = Agent(
            directory=self.directory,
            private=(self.directory,),
            semantic=False,
            store=self.store,
            board=self.board,
            output=self.irc,
            view=self.irc,
            commands=None,
            plugins=None,
            probe_webhook=None,
            clock=self.clock,
            log=self.log,
        )

    def access_to(self, model, **traits):
        provider = presets.resolve(presets.ProviderSettings("custom", model.base_url), {})
        return plain.Access(self._runtime, provider, "scripted", overrides=plain.Traits(**traits))

    def request(self, text, nick="ann", channel="#chan", *, limits=None, settings=None, **fields):
        hostmask = f"{nick}!{nick}@host"
        person = self._people.setdefault(
            nick, Person(nick, hostmask, Seat(nick, f"{nick}@host", hostmask), (f"test {nick}",))
        )
        conversation = ConversationId("test", channel)
        route = Route(conversation, channel, person.seat, 400, 12, "[AI]", 20, True, "@", "@")
        chosen = replace(SETTINGS, limits=replace(LIMITS, **limits or {}), **settings or {})
        fields = {"access": self.access, "words": text, "bot_nick": "bot", **fields}
        return Request(text, person, route, chosen, **fields)

    def submit(self, *arguments, **options):
        request = self.request(*arguments, **options)
        self.store.tasks.add(Unfinished.of(request))
        self.agent.submit(request)
        return request

    async def ask(self, *arguments, **options):
        """Returns the lines that the request led to."""
        start = len(self.irc.lines)
        self.submit(*arguments, **options)
        await self.idle()
        self._cursor = len(self.irc.lines)
        return self.irc.lines[start:]

    async def idle(self):
        await self.until(lambda: not self.board.any_busy())

    async def hear(self, pattern):
        """The next line that matches."""

        def found():
            fresh = enumerate(self.irc.lines[self._cursor :], self._cursor + 1)
            return next(((at, line) for at, line in fresh if re.search(pattern, line)), None)

        self._cursor, line = await self.until(found)
        return line

    async def until(self, condition, timeout=20):
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            assert time.monotonic() < deadline, f"{condition} is still false: {self.irc.lines}"
            await asyncio.sleep(0.005)
        return value

    def stop(self, request):
        self.agent.stop(request.conversation, lambda each: each.id == request.id)

    def open_sessions(self):
        """Those that the runtime holds a lock on."""
        return list(self.directory.glob("home/session-state/*/inuse.*.lock"))


@pytest.fixture
def rig(tmp_path, runtime_path, model, monkeypatch):
    monkeypatch.setenv("COPILOT_OFFLINE", "true")
    rig = Rig(tmp_path / "state", runtime_path, model)
    yield rig
    rig.store.database.close()


@pytest.fixture
def limits():
    return LIMITS


@pytest.fixture
def picture(running):
    png = base64.b64decode(
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
    )
    return running(Site({"/a.png": (200, {"Content-Type": "image/png"}, png)})).url + "/a.png"
