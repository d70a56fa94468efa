"""Other plugins' tools."""

import traceback
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from ..core.action import Action, Kind
from ..core.audience import ANYONE
from ..core.blueprint import Result, ToolSpec
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.plugins import Asker, Plugin, Plugins
from ..core.request import Request
from ..text.plain import one_line
from ..text.quoting import quoted
from ..workspace.actions import describe_mcp
from .lane import Blocked, Lane
from .offers import Offer, Offers
from .tool import Intent

MOST_USES = 10
MOST_THREADS = 4
MAX_SECONDS = 30.0
_MOST_PROBLEMS = 5

T = TypeVar("T")


class PluginTools:
    """For all tasks, since the threads of each tool are bounded for the whole bot."""

    def __init__(
        self, plugins: Plugins, own: Collection[str], log: Log, seconds: float = MAX_SECONDS
    ) -> None:
        self._plugins = plugins
        self._offers = Offers(plugins, own)
        self._log = log
        self._seconds = seconds
        self._lanes: WeakKeyDictionary[Plugin, dict[str, Lane]] = WeakKeyDictionary()

    async def specs(self, request: Request) -> tuple[ToolSpec, ...]:
        offered = await self._offers.of(request.settings.plugins)
        return tuple(offer.function.spec for offer in offered.tools.values())

    async def check(self, names: Sequence[str]) -> str:
        """For the owner: what these plugins offer, or Trouble if anything is left out."""
        offered = await self._offers.of(names)
        if offered.problems:
            more = len(offered.problems) - _MOST_PROBLEMS
            rest = [_("There are %d more problems.") % more] if more > 0 else []
            raise Trouble(self._log.scrub(" ".join(offered.problems[:_MOST_PROBLEMS] + rest)))
        return ", ".join(offered.tools) or (_("none offers a tool") if names else "")

    async def review(self, lists: Iterable[Sequence[str]], tell: Callable[[str], None]) -> None:
        """Tells what is left out of each list, once."""
        problems: dict[str, None] = {}
        for names in lists:
            try:
                await self.check(names)
            except Trouble as trouble:
                problems[str(trouble)] = None
        for problem in problems:
            tell(problem)

    async def declare(self, request: Request, name: str, given: dict[str, Any]) -> Intent:
        offer = (await self._offers.of(request.settings.plugins)).tools.get(name)
        if offer is None:
            raise Trouble("That tool is no longer on offer.")
        plugin, function = offer
        # Its validators are its author's code too.
        arguments = await self._run(request, offer, given, lambda asker: function.parse(given))

        async def run() -> Result:
            text = await self._run(request, offer, given, partial(function.call, arguments))
            await self._screen(request, text)
            return Result(text, audience=ANYONE)

        # With approval it is judged as an MCP server's tool is, and without as a bot command.
        full_name = f"{plugin.name()}.{name}"
        if function.needs_approval:
            return Intent(describe_mcp(full_name, given), run)
        return Intent(Action(Kind.COMMAND, record=f"call {full_name}"), run)

    async def _screen(self, request: Request, text: str) -> None:
        try:
            await self._plugins.screen(request, text)
        except Trouble as trouble:
            raise Trouble(f"The tool ran, but its result is withheld. {trouble}") from None

    async def _run(
        self, request: Request, offer: Offer, given: dict[str, Any], work: Callable[[Asker], T]
    ) -> T:
        plugin, name = offer.plugin, offer.function.spec.name
        words = list(_words(list(given.values())))

        async def prepare() -> Callable[[], T]:
            # At the last moment, as an approval or a place may have been long in coming.
            asker = await self._plugins.admit(request, plugin, name, words)
            return partial(self._guarded, f"{plugin.name()}.{name}", partial(work, asker))

        lanes = self._lanes.setdefault(plugin, {})
        try:
            return await lanes.setdefault(name, Lane(MOST_THREADS, self._seconds)).run(prepare)
        except _Refused as refused:
            await self._screen(request, str(refused))
            raise Trouble(f"The tool refused:\n{quoted('|', str(refused))}") from None
        except Blocked:
            problem = "Nothing was run, as that tool is still busy with earlier calls."
        except TimeoutError:
            problem = f"The tool gave no result in {self._seconds:g} seconds. It may still finish."
        raise Trouble(problem, detail=f"{plugin.name()}.{name}")

    def _guarded(self, full_name: str, work: Callable[[], T]) -> T:
        try:
            return work()
        except Trouble:
            raise
        except self._plugins.refusal as error:
            raise _Refused(one_line(str(error)[:1000])) from None
        # Even SystemExit. What an exception says may hold a key, so only the log gets it.
        except BaseException as error:
            raise Trouble(
                f"{full_name} failed with {type(error).__name__}. The bot's log has the details.",
                detail="".join(traceback.format_exception(error)),
            ) from None


class _Refused(Exception):
    pass


def _words(value: Any) -> Iterator[str]:
    """Every string in some JSON."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _words(each)
