"""Which models there are to choose from."""

import asyncio
from collections.abc import Callable, Iterable

from ..core.background import in_thread
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Request
from ..core.settings import Access
from ..providers import catalog
from .shared import Shared

PATIENCE_SECONDS = 3.0


def _source(access: Access) -> str:
    return access.provider.host if access.provider else "github"


def last_known(shared: Shared, access: Access) -> list[str]:
    return shared.store.models.get(_source(access))


async def fetch(shared: Shared, access: Access) -> list[str]:
    async def ask() -> list[str]:
        if access.provider:
            names = await in_thread(catalog.list_models, access.provider, 10 * PATIENCE_SECONDS)
        else:
            names = await (await shared.runtimes.get(access.runtime)).models(access)
        shared.store.models.put(_source(access), names)
        return names

    # Shielded: a list that comes late is still worth having next time.
    asking = asyncio.ensure_future(ask())
    try:
        return await asyncio.wait_for(asyncio.shield(asking), PATIENCE_SECONDS)
    except TimeoutError:
        asking.add_done_callback(lambda late: late.cancelled() or late.exception())
        raise Trouble(_("The list of models took over %d seconds.") % PATIENCE_SECONDS) from None


async def show(shared: Shared, request: Request, configured: Iterable[str]) -> None:
    try:
        rows = [_("Models: %s") % (", ".join(await fetch(shared, request.access)) or _("none"))]
    except Trouble as trouble:
        rows = [shared.services.explain(trouble)]
        if known := last_known(shared, request.access):
            rows.append(_("Last known: %s") % ", ".join(known))
        if configured := list(configured):
            rows.append(_("Configured: %s") % ", ".join(configured))
    shared.bridge.tell(request.route, rows)


async def choose(
    shared: Shared, request: Request, name: str, switch: Callable[[str], None]
) -> None:
    """Calls `switch` on the main thread, unless the name looks like a mistake."""
    access = request.access
    try:
        listed = await fetch(shared, access)
    except Trouble:
        listed = []
    # Azure is asked for a deployment, which its list does not name.
    if listed and not (access.provider and access.provider.config()["type"] == "azure"):
        spelled = {each.lower().removesuffix(":latest"): each for each in listed}
        name = name if name in listed else spelled.get(name.lower(), name)
        if name not in listed:
            raise Trouble(
                _("The provider does not list %s. %s To use it anyway, set plugins.Copilot.model.")
                % (name, catalog.suggestion(name, listed))
            )
    await shared.on_main(switch, name)
