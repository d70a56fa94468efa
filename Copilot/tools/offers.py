"""Asks other plugins which tools they offer. It asks anew each time, so none is ever stale."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..core.background import in_thread
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.plugins import Plugin, Plugins
from ..text.plain import one_line
from .functions import Function, Shape

# Providers take 128 tools at most, and a workspace and MCP servers need room too.
MOST_TOOLS = 64
_LISTING_SECONDS = 2.0
# The gate and the runtime both know the runtime's tools by name.
_RUNTIME = """
    apply_patch bash create edit glob grep list_agents list_bash read_agent read_bash rg skill sql
    stop_bash task task_complete tool_search_tool view web_fetch write_agent
"""
RUNTIME_TOOLS = frozenset(_RUNTIME.split())

# The functions, and the problems.
_Listing = tuple[list[Function], list[str]]
# Weak, as a function may hold on to its plugin.
_Shapes = WeakKeyDictionary[object, Shape]


class Offer(NamedTuple):
    plugin: Plugin
    function: Function


@dataclass
class Offered:
    tools: dict[str, Offer] = field(default_factory=dict)
    # For the owner: why something is left out.
    problems: list[str] = field(default_factory=list)


class Offers:
    """`own` names the tools of this plugin."""

    def __init__(
        self, plugins: Plugins, own: Collection[str], seconds: float = _LISTING_SECONDS
    ) -> None:
        self._plugins = plugins
        self._taken = {*own, *RUNTIME_TOOLS}
        self._seconds = seconds
        self._asked: dict[Plugin, tuple[asyncio.Task[_Listing], float]] = {}
        self._shapes: WeakKeyDictionary[Plugin, _Shapes] = WeakKeyDictionary()

    async def of(self, names: Sequence[str]) -> Offered:
        """Of two tools with one name, that of the plugin which is named first."""
        offered = Offered()
        plugins = await self._plugins.loaded(names) if names else []
        listings = await asyncio.gather(*map(self._listing, names, plugins))
        for plugin, (functions, problems) in zip(plugins, listings, strict=True):
            offered.problems += problems
            for function in functions:
                assert plugin
                if reason := self._obstacle(function.spec.name, offered):
                    offered.problems.append(_left_out(plugin, function.spec.name, reason))
                else:
                    offered.tools[function.spec.name] = Offer(plugin, function)
        return offered

    def _obstacle(self, name: str, offered: Offered) -> str:
        if name in self._taken:
            return _("I have a tool of that name")
        if name in offered.tools:
            return _("%s has a tool of that name") % offered.tools[name].plugin.name()
        return _("there are %d already") % MOST_TOOLS if len(offered.tools) == MOST_TOOLS else ""

    async def _listing(self, name: str, plugin: Plugin | None) -> _Listing:
        if plugin is None:
            return [], [_("%s is not loaded.") % name]
        # Those who ask meanwhile share the answer, so one that hangs costs one thread and one wait.
        if plugin not in self._asked:
            shapes = self._shapes.setdefault(plugin, WeakKeyDictionary())
            asking = asyncio.create_task(in_thread(_inspect, plugin, shapes))
            asking.add_done_callback(lambda _done: self._asked.pop(plugin))
            self._asked[plugin] = asking, asking.get_loop().time() + self._seconds
        asking, deadline = self._asked[plugin]
        try:
            async with asyncio.timeout_at(deadline):
                return await asyncio.shield(asking)
        except TimeoutError:
            slow = _("%s.copilotTools does not return within %g seconds.")
            return [], [slow % (plugin.name(), self._seconds)]


def _inspect(plugin: Plugin, shapes: _Shapes) -> _Listing:
    if not hasattr(plugin, "copilotTools"):
        hint = _("%s has no copilotTools. For its commands, use plugins.Copilot.tools.commands.")
        return [], [hint % plugin.name()]
    try:
        listed = plugin.copilotTools()
        if not isinstance(listed, list | tuple):
            raise Trouble(_("it must return a list of functions"))
    except BaseException as error:
        return [], [_("%s.copilotTools failed: %s.") % (plugin.name(), _reason(error))]
    functions, problems = [], []
    for each in listed:
        name = _name(each)
        try:
            if not plugin.isDisabled(name):
                functions.append(Function.of(each, shapes))
        except Exception as error:
            problems.append(_left_out(plugin, name, _reason(error)))
    return functions, problems


def _name(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def _left_out(plugin: Plugin, name: str, reason: str) -> str:
    return _("%s.%s is left out: %s.") % (plugin.name(), name, reason)


def _reason(error: BaseException) -> str:
    text = str(error) if isinstance(error, Trouble) else f"{type(error).__name__}: {error}"
    # Pydantic goes on with advice that is not for this author.
    return one_line(text.partition(". ")[0], 160).rstrip(".: ")
