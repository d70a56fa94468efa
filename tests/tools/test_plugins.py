"""Plugins that hang, clash or go away."""

import asyncio
import gc
import logging
import threading
import weakref
from types import SimpleNamespace

import pytest
from harness import wait_for
from limnoria_copilot.core.background import Background
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.core.log import Log
from limnoria_copilot.core.settings import RuntimeAddress
from limnoria_copilot.runtime.options import _WORKSPACE_TOOLS
from limnoria_copilot.runtime.pool import Runtimes
from limnoria_copilot.tools.offers import MOST_TOOLS, RUNTIME_TOOLS, Offers
from limnoria_copilot.tools.plugins import MOST_THREADS, PluginTools

LOG = Log(logging.getLogger("test"))


class Plugin:
    def __init__(self, name, tools):
        self.name, self.copilotTools = lambda: name, tools

    def isDisabled(self, command):
        return False


class Bot(dict):
    """Its plugins, by name."""

    refusal = LookupError

    def load(self, name, *functions):
        self[name] = Plugin(name, lambda: functions)

    async def loaded(self, names):
        return [self.get(name) for name in names]

    async def admit(self, request, plugin, tool, words):
        return None

    async def screen(self, request, text):
        pass


def named(name, work=lambda: "ran"):
    def function():
        """Does it."""
        return work()

    function.__name__ = name
    return function


async def call(tools, name):
    request = SimpleNamespace(settings=SimpleNamespace(plugins=["A"]))
    try:
        return (await (await tools.declare(request, name, {})).run()).text
    except Trouble as trouble:
        return str(trouble)


@pytest.fixture
def over():
    yield (over := threading.Event())
    over.set()


def test_what_is_left_out_spoils_nothing_else():
    bot = Bot(
        Raises=Plugin("Raises", lambda: {}["key"]),
        Exits=Plugin("Exits", lambda: exit(1)),
        Nothing=Plugin("Nothing", lambda: None),
    )
    bot.load("A", named("search"), named("bash"), None, named("one"), named("one"))
    bot.load("B", named("one"), named("two"))
    offered = asyncio.run(Offers(bot, ["search"]).of([*bot, "Gone"]))
    assert {name: each.plugin.name() for name, each in offered.tools.items()} == {
        "one": "A",
        "two": "B",
    }
    assert offered.problems == [
        "Raises.copilotTools failed: KeyError: 'key'.",
        "Exits.copilotTools failed: SystemExit: 1.",
        "Nothing.copilotTools failed: it must return a list of functions.",
        "A.NoneType is left out: it is not a function.",
        "A.search is left out: I have a tool of that name.",
        "A.bash is left out: I have a tool of that name.",
        "A.one is left out: A has a tool of that name.",
        "B.one is left out: A has a tool of that name.",
        "Gone is not loaded.",
    ]


def test_a_functions_schema_is_worked_out_once_and_the_rest_each_time():
    bot, function = Bot(), named("one")
    bot.load("A", function)
    offers = Offers(bot, [])
    first = asyncio.run(offers.of(["A"])).tools["one"].function
    function.needs_approval, function.__doc__ = True, "Does more."
    second = asyncio.run(offers.of(["A"])).tools["one"].function
    assert second.spec.parameters is first.spec.parameters
    assert (second.needs_approval, second.spec.description) == (True, "Does more.")


def test_too_many_tools_are_told_in_few_words():
    bot = Bot()
    bot.load("A", *(named(f"tool{number}") for number in range(MOST_TOOLS + 20)))
    with pytest.raises(Trouble, match=r"^A.tool64 is left out: there are 64.* 15 more problems.$"):
        asyncio.run(PluginTools(bot, (), LOG).check(["A"]))


def test_a_listing_that_hangs_costs_one_thread(over):
    asked = []
    bot = Bot(Hangs=Plugin("Hangs", lambda: asked.append(1) or over.wait()))
    offers = Offers(bot, (), seconds=0.05)

    async def scenario():
        return [*await asyncio.gather(*map(offers.of, [["Hangs"]] * 9)), await offers.of(["Hangs"])]

    for offered in asyncio.run(scenario()):
        assert offered.problems == ["Hangs.copilotTools does not return within 0.05 seconds."]
    assert wait_for(lambda: asked) == [1]


def test_a_tool_that_hangs_has_few_threads_and_holds_up_no_other(over):
    started, bot = [], Bot()
    bot.load("A", named("hang", lambda: started.append(1) or over.wait()), named("fine"))
    tools = PluginTools(bot, (), LOG, seconds=0.5)

    async def scenario():
        results = await asyncio.gather(*(call(tools, "hang") for _call in range(20)))
        assert sum("gave no result" in each for each in results) == MOST_THREADS == len(started)
        assert sum("still busy" in each for each in results) == 20 - MOST_THREADS
        assert "still busy" in await call(tools, "hang")
        assert await call(tools, "fine") == "| ran"
        over.set()
        async with asyncio.timeout(10):
            while await call(tools, "hang") != "| true":
                await asyncio.sleep(0)

    asyncio.run(scenario())


def test_more_calls_than_threads_take_turns():
    bot = Bot()
    bot.load("A", named("fine"))
    tools = PluginTools(bot, (), LOG)

    async def scenario():
        return await asyncio.gather(*(call(tools, "fine") for _call in range(20)))

    assert asyncio.run(scenario()) == ["| ran"] * 20


@pytest.mark.parametrize("error", [SystemExit, StopIteration, TimeoutError, asyncio.CancelledError])
def test_any_exception_is_only_a_failure(error):
    def fail():
        raise error("hunter2")

    bot = Bot()
    bot.load("A", named("fail", fail))
    result = asyncio.run(call(PluginTools(bot, (), LOG), "fail"))
    assert result == f"A.fail failed with {error.__name__}. The bot's log has the details."


def test_nothing_of_an_unloaded_plugin_is_kept():
    class Kept(Plugin):
        def roll(self, sides: int = 6):
            """Rolls."""
            return sides

    bot = Bot(A=Kept("A", lambda: [bot["A"].roll]))
    tools = PluginTools(bot, (), LOG)
    with asyncio.Runner() as loop:
        assert loop.run(call(tools, "roll")) == "| 6"
        plugin = weakref.ref(bot.pop("A"))
        wait_for(lambda: gc.collect() >= 0 and plugin() is None)
        assert loop.run(call(tools, "roll")) == "That tool is no longer on offer."


def test_the_runtimes_tools_are_all_known(runtime_path, tmp_path, monkeypatch):
    monkeypatch.setenv("COPILOT_OFFLINE", "true")

    async def listed():
        runtimes = Runtimes(tmp_path, LOG, Background(LOG))
        try:
            runtime = await runtimes.get(RuntimeAddress(str(runtime_path)))
            return {tool["name"] for tool in (await runtime.request("tools.list"))["tools"]}
        finally:
            await runtimes.close()

    assert {"view"} < asyncio.run(listed()) | {*_WORKSPACE_TOOLS} <= RUNTIME_TOOLS
