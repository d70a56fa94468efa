"""A task's use of the web search that the owner has chosen."""

import asyncio

from ..core import late
from ..core.audience import Audience
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.settings import Access, WebSearch
from ..runtime import websearch
from ..runtime.pool import Runtimes
from ..web.findings import Findings
from .memory import Memory
from .meter import Meter

# A model at GitHub writes the answer, and GitHub reports no price for it. So this is a guess.
GITHUB_CREDITS = 1.0
_GITHUB_SECONDS = 120.0
_PROBE = "Limnoria"


class Web:
    def __init__(self, runtimes: Runtimes, meter: Meter, memory: Memory) -> None:
        self._runtimes = runtimes
        self._meter = meter
        self._memory = memory

    @property
    def audience(self) -> Audience:
        return self._memory.audience

    async def search(self, service: WebSearch, query: str) -> str:
        if service.problem:
            raise Trouble(service.problem)
        if service.github:
            found = await self._on_github(service.github, query)
        else:
            found = await _on_searxng(service.instance, query)
        self._memory.found_links |= found.links(query)
        return found.text

    async def _on_github(self, access: Access, query: str) -> Findings:
        runtime = await self._runtimes.get(access.runtime)
        try:
            async with (
                asyncio.timeout(_GITHUB_SECONDS),
                websearch.connected(runtime, access) as ask,
            ):
                await self._meter.spend(access, GITHUB_CREDITS)
                return await ask(query)
        except TimeoutError:
            raise Trouble(_("GitHub's web search did not answer in time.")) from None


async def check(runtimes: Runtimes, service: WebSearch | None) -> str:
    """For the doctor. It spends no credits."""
    if service is None:
        return ""
    if service.problem:
        raise Trouble(service.problem)
    if service.github:
        async with websearch.connected(await runtimes.get(service.github.runtime), service.github):
            return _("GitHub offers it")
    if not (await _on_searxng(service.instance, _PROBE)).text:
        raise Trouble(_("SearXNG finds nothing for %s. Check its engines.") % _PROBE)
    return _("SearXNG answers")


async def _on_searxng(instance: str, query: str) -> Findings:
    # Imported late, so that a bot that never searches loads no HTTP client.
    with late.importing():
        from ..web import searxng

    return await searxng.search(instance, query)
