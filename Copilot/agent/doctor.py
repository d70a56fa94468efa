"""Checks the set-up, a part at a time, and names the fix for each that fails."""

import asyncio
from collections.abc import Awaitable, Callable

from ..core.background import in_thread
from ..core.blueprint import Blueprint
from ..core.errors import Trouble
from ..core.findings import finding, verdict
from ..core.i18n import _
from ..core.request import Request, Route
from ..providers import catalog
from ..providers.failures import no_credentials
from ..runtime import oneshot, signin
from ..runtime.connection import Runtime
from . import equipment, models
from .meter import Meter
from .shared import Shared

_CHECK_SECONDS = 30.0


class Doctor:
    """Each check returns what it found, or nothing if it does not apply, or raises Trouble."""

    def __init__(self, shared: Shared, request: Request, route: Route) -> None:
        self._shared = shared
        self._request = request
        self._access = request.access
        self._route = route
        self._failures = 0

    async def examine(self, failures: int) -> None:
        """`failures` counts those that the main thread's own checks have found."""
        self._failures = failures
        sound = await self._check(_("workspace"), self._workspace)
        if await self._check(_("runtime"), self._runtime, patient=True):
            if await self._check(_("credentials"), self._credentials):
                await self._check(_("models"), self._models)
                await self._check(_("completion"), self._completion)
                if sound:
                    await self._check(_("MCP"), self._mcp)
            await self._check(_("sandbox"), self._sandbox)
        await self._check(_("webhook"), self._webhook)
        self._say(verdict(self._failures))

    async def _check(
        self, name: str, check: Callable[[], Awaitable[str]], *, patient: bool = False
    ) -> bool:
        try:
            found = await asyncio.wait_for(check(), None if patient else _CHECK_SECONDS)
        except Exception as error:
            late = Trouble(_("No answer in %d seconds.") % _CHECK_SECONDS)
            problem = self._shared.services.explain(
                late if isinstance(error, TimeoutError) else error
            )
            self._failures += 1
            self._say(finding(name, problem, ok=False))
            return False
        if found:
            self._say(finding(name, found, ok=True))
        return True

    def _say(self, line: str) -> None:
        self._shared.bridge.say(self._route, line)

    async def _connect(self) -> Runtime:
        return await self._shared.runtimes.get(self._access.runtime, self._say)

    async def _runtime(self) -> str:
        address = self._access.runtime
        version = await (await self._connect()).version()
        return _("version %s, %s") % (version, address.url or address.path or _("managed"))

    async def _credentials(self) -> str:
        access = self._access
        if access.provider:
            key = _("with a key") if access.provider.secrets else _("without a key")
            return _("%s at %s, %s") % (access.provider.name, access.provider.host, key)
        if access.token_source:
            return _("GitHub, with the token in %s") % access.token_source
        if user := await signin.signed_in(await self._connect()):
            return _("GitHub, signed in as %s") % user
        raise Trouble(
            f"{no_credentials()} "
            + _(
                "To reuse Copilot CLI's sign-in, set plugins.Copilot.runtime.home to its "
                "directory; one kept in the system keychain cannot be read."
            )
        )

    async def _models(self) -> str:
        listed, model = await models.fetch(self._shared, self._access), self._access.model
        found = _("%d listed") % len(listed)
        if model and model not in listed:
            return _("%s, but not %s. %s") % (found, model, catalog.suggestion(model, listed))
        return found

    async def _completion(self) -> str:
        access = self._access
        if access.provider and not access.model:
            raise Trouble(_("No model is chosen. See copilot models, then use copilot model."))
        meter = Meter(self._request, self._shared.store.usage)
        blueprint = Blueprint(access, "You are being checked.")
        await oneshot.complete(self._shared.runtimes, blueprint, "Reply with OK.", meter.on_event)
        return _("%s answered") % (access.model or _("the default model"))

    async def _workspace(self) -> str:
        return str(equipment.workspace_of(self._request) or "")

    async def _sandbox(self) -> str:
        settings = self._request.settings
        if not settings.workspace:
            return ""
        if refusal := await (await self._connect()).shell_refusal(sandbox=settings.sandbox):
            raise Trouble(refusal)
        return (
            _("available")
            if settings.sandbox
            else _("off: commands run as the bot's user, unconfined")
        )

    async def _mcp(self) -> str:
        servers = equipment.mcp_servers(self._request, equipment.workspace_of(self._request))
        if not servers:
            return ""
        blueprint = Blueprint(self._access, "You are being checked.", mcp_servers=servers)
        async with oneshot.scratch_session(self._shared.runtimes, blueprint) as session:
            down = await session.failed_servers()
        if down:
            raise Trouble(
                _("Not connected: %s. Check the command or URL in the MCP file.") % ", ".join(down)
            )
        return _("connected to %s") % ", ".join(servers)

    async def _webhook(self) -> str:
        webhook = self._request.settings.alerting.webhook
        if webhook is None:
            return ""
        await in_thread(self._shared.services.notifier.probe, webhook)
        return _("it took a test alert")
