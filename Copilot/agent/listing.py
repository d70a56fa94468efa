"""Lists a provider's models, for people to choose from."""

import asyncio
from collections.abc import Iterable

from ..core.background import in_thread
from ..core.clock import Clock, Countdown
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.settings import Access
from ..providers import catalog
from ..runtime import github
from ..runtime.pool import Runtimes
from ..store.models import ModelFacts

PATIENCE_SECONDS = 3.0


class Listing:
    def __init__(self, runtimes: Runtimes, facts: ModelFacts, clock: Clock, log: Log) -> None:
        self._runtimes = runtimes
        self._facts = facts
        self._clock = clock
        self._log = log

    async def fetch(self, access: Access) -> list[str]:
        # Not cancelled: a list that comes late is still worth having next time.
        asking = asyncio.ensure_future(self._ask(access))
        asking.add_done_callback(lambda late: late.cancelled() or late.exception())
        patient = asyncio.get_running_loop().create_future()
        patience = Countdown(self._clock, PATIENCE_SECONDS, patient.cancel)
        patience.resume()
        await asyncio.wait([asking, patient], return_when=asyncio.FIRST_COMPLETED)
        patience.pause()
        if not asking.done():
            raise Trouble(_("The list of models took over %d seconds.") % PATIENCE_SECONDS)
        return asking.result()

    async def lines(self, access: Access, configured: Iterable[str]) -> list[str]:
        try:
            return [_("Models: %s") % (", ".join(await self.fetch(access)) or _("none"))]
        except Trouble as trouble:
            lines = [self._log.explain(trouble)]
        if known := self._facts.names(access.source):
            lines.append(_("Last known: %s") % ", ".join(known))
        if configured := list(configured):
            lines.append(_("Configured: %s") % ", ".join(configured))
        return lines

    async def spelling(self, access: Access, name: str) -> str:
        """The name as the provider has it, or Trouble if it looks like a mistake."""
        try:
            listed = await self.fetch(access)
        except Trouble:
            listed = []
        # Azure is asked for a deployment, which its list does not name.
        if not listed or (access.provider and access.provider.config()["type"] == "azure"):
            return name
        spelled = {each.lower().removesuffix(":latest"): each for each in listed}
        name = name if name in listed else spelled.get(name.lower(), name)
        if name not in listed:
            raise Trouble(
                _("The provider does not list %s. %s To use it anyway, set plugins.Copilot.model.")
                % (name, catalog.suggestion(name, listed))
            )
        return name

    async def _ask(self, access: Access) -> list[str]:
        if access.provider:
            names = await in_thread(catalog.list_models, access.provider, 10 * PATIENCE_SECONDS)
        else:
            offers = await github.models(await self._runtimes.get(access.runtime), access)
            names = [model.id for model in offers if model.enabled]
        self._facts.put_names(access.source, names)
        return names
