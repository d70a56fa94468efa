"""Checks the set-up, a part at a time, and names the fix for each that fails."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from ..core.background import in_thread
from ..core.blueprint import Blueprint
from ..core.errors import Trouble
from ..core.failures import Cause, Failure
from ..core.findings import finding, verdict
from ..core.i18n import _
from ..core.log import Log
from ..core.request import Request
from ..core.settings import Access, Permissions, Traits, Webhook
from ..knowledge.library import Library
from ..policy import admission
from ..providers import catalog
from ..runtime import github
from ..runtime.connection import Runtime
from ..runtime.pool import Runtimes
from ..runtime.trials import search
from ..tools.plugins import PluginTools
from . import blueprints, survey, trials, web
from .ending import Ending, Outcome
from .jobs import Jobs
from .listing import Listing
from .models import Models

_QUESTION = "What is two plus two? Answer in one word."
_CHECK_SECONDS = 30.0


class Doctor:
    """Each check returns what it found, or nothing if it does not apply, or raises Trouble."""

    def __init__(
        self,
        request: Request,
        say: Callable[[str], None],
        *,
        rehearse: Callable[[Request], Awaitable[Ending]],
        runtimes: Runtimes,
        models: Models,
        listing: Listing,
        library: Library,
        jobs: Jobs,
        plugins: PluginTools,
        probe_webhook: Callable[[Webhook], None],
        log: Log,
    ) -> None:
        self._request = request
        self._access = request.access
        self._say = say
        self._rehearse = rehearse
        self._runtimes = runtimes
        self._models = models
        self._listing = listing
        self._library = library
        self._jobs = jobs
        self._plugins = plugins
        self._probe_webhook = probe_webhook
        self._log = log
        self._failures = 0

    async def examine(self, failures: int) -> None:
        """`failures` counts those that the main thread's own checks have found."""
        self._failures = failures
        sound = await self._check(_("workspace"), self._workspace)
        if await self._check(_("runtime"), self._runtime, patient=True):
            if await self._check(_("credentials"), self._credentials):
                await self._check(_("models"), self._list)
                if sound:
                    await self._check(_("completion"), self._completion, patient=True)
                    await self._check(_("MCP"), self._mcp)
            if sound:
                await self._check(_("fallback"), self._fallback, patient=True)
            can_run = await self._check(_("sandbox"), self._sandbox)
            if sound and self._request.settings.workspace:
                await self._check(_("search"), self._search)
                await self._check(_("skills"), partial(trials.skills, self._blueprint()))
                if can_run:
                    await self._check(_("check"), self._check_in_place, patient=True)
                    await self._check(_("jobs"), self._check_in_a_copy, patient=True)
        for source in dict.fromkeys(name for each in self._request.knowledge for name in each.docs):
            await self._check(_("docs"), partial(survey.docs, self._library, source))
        await self._check(_("index"), partial(survey.index, self._library, self._request))
        settings = self._request.settings
        await self._check(_("web search"), partial(web.check, self._runtimes, settings.web_search))
        await self._check(_("plugins"), partial(self._plugins.check, settings.plugins))
        await self._check(_("webhook"), self._webhook)
        self._say(verdict(self._failures))

    async def _check(
        self, name: str, check: Callable[[], Awaitable[str]], *, patient: bool = False
    ) -> bool:
        try:
            found = await asyncio.wait_for(check(), None if patient else _CHECK_SECONDS)
        except Exception as error:
            late = Trouble(_("No answer in %d seconds.") % _CHECK_SECONDS)
            problem = self._log.explain(late if isinstance(error, TimeoutError) else error)
            self._failures += 1
            self._say(finding(name, problem, ok=False))
            return False
        if found:
            self._say(finding(name, found, ok=True))
        return True

    async def _connect(self) -> Runtime:
        return await self._runtimes.get(self._access.runtime, self._say)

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
        try:
            user = (await github.account(await self._connect(), access)).login
            return _("GitHub, signed in as %s") % (user or _("an app"))
        except Failure as failure:
            if failure.cause is not Cause.NO_CREDENTIALS:
                raise
        raise Trouble(
            f"{Failure(Cause.NO_CREDENTIALS, access)} "
            + _(
                "To reuse Copilot CLI's sign-in, set plugins.Copilot.runtime.home to its "
                "directory; one kept in the system keychain cannot be read."
            )
        )

    async def _list(self) -> str:
        listed, model = await self._listing.fetch(self._access), self._access.model
        found = _("%d listed") % len(listed)
        if model and model not in listed:
            return _("%s, but not %s. %s") % (found, model, catalog.suggestion(model, listed))
        return found

    async def _completion(self) -> str:
        return await self._answers(self._access)

    async def _fallback(self) -> str:
        fallback = self._request.fallback
        return await self._answers(fallback) if fallback else ""

    async def _answers(self, access: Access) -> str:
        """Asks what a person might, in the same way, and finds the model's traits anew."""
        if access.provider and not access.model:
            raise Trouble(admission.no_model())
        settings = self._request.settings
        coding = bool(settings.workspace)
        resolved = await self._models.resolve(access, coding=coding)
        await self._models.start_over(resolved)
        harmless = replace(
            settings,
            permissions=Permissions("deny", "deny", "deny", "deny"),
            limits=replace(settings.limits, steps=3),
        )
        ending = await self._rehearse(
            replace(
                self._request,
                text=_QUESTION,
                settings=harmless,
                access=access,
                fallback=None,
                backlog=(),
            )
        )
        if ending.outcome is not Outcome.ANSWERED:
            raise Trouble(ending.message)
        traits = await self._models.traits(resolved)
        if traits.tools is False and (coding or settings.mcp_file):
            raise Trouble(
                _("%s answered, but it gets no tools, so it can't use a workspace or MCP servers.")
                % resolved.model
            )
        return _("%s answered (%s)") % (resolved.model or _("GitHub's default"), _described(traits))

    async def _workspace(self) -> str:
        return str(blueprints.workspace_of(self._request) or "")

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

    async def _search(self) -> str:
        await search(await self._connect(), self._blueprint())
        return _("grep and glob work")

    async def _check_in_place(self) -> str:
        return await trials.in_place(self._request, await self._connect(), self._blueprint())

    async def _check_in_a_copy(self) -> str:
        return await trials.in_a_copy(self._request, self._jobs)

    def _blueprint(self) -> Blueprint:
        settings = self._request.settings
        return Blueprint(
            self._access,
            "",
            workspace=blueprints.workspace_of(self._request),
            sandbox=settings.sandbox,
            hidden=settings.private_paths,
            read_paths=settings.read_paths,
        )

    async def _mcp(self) -> str:
        workspace = blueprints.workspace_of(self._request)
        file = blueprints.mcp_servers(self._request, workspace, self._log)
        problems = list(file.problems)
        if down := await (await self._connect()).servers.check(file.servers):
            line = _("Not connected: %s. Check the command or URL in the MCP file.")
            problems.append(line % ", ".join(down))
        if problems:
            raise Trouble(" ".join(problems))
        return _("connected to %s") % ", ".join(file.servers) if file.servers else ""

    async def _webhook(self) -> str:
        webhook = self._request.settings.alerting.webhook
        if webhook is None:
            return ""
        await in_thread(self._probe_webhook, webhook)
        return _("it took a test alert")


def _described(traits: Traits) -> str:
    images = {True: _("sees images"), False: _("no images"), None: _("images untried")}
    return ", ".join(
        [
            _("without tools") if traits.tools is False else _("with tools"),
            images[traits.vision],
            _("a window of %s tokens") % f"{traits.window:,}"
            if traits.window
            else _("window unknown"),
            *([_("opens in reasoning, which is left out")] if traits.opens_in_reasoning else []),
        ]
    )
