"""Reads the way to a model, and to its fallback, from the registry."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.settings import Access, Provider, RuntimeAddress, Traits
from ..providers import presets
from ..providers.github import enterprise_host
from . import credentials, values
from .values import reveal, value


def runtime(network: str, channel: str, log: Log) -> RuntimeAddress:
    url = values.runtime_host(network, channel)
    token = _bound_secret("runtime.token", network, channel, values.runtime_host) if url else ""
    log.hide(token)
    home = value("runtime.home")
    return RuntimeAddress(
        path=value("runtime.path") or os.environ.get("COPILOT_CLI_PATH", ""),
        home=str(Path(home).expanduser().absolute()) if home else "",
        url=url,
        token=token,
        github_host=enterprise_host(value("githubHost")),
    )


def first_provider(network: str, channel: str) -> Provider | None:
    """None is GitHub."""
    own = partial(values.provider_value, network=network, channel=channel)
    key = ""
    if own("apiKey") and values.provider_host(network, channel):
        key = _bound_secret("provider.apiKey", network, channel, values.provider_host)
    settings = presets.ProviderSettings(
        value("provider", network, channel),
        own("baseUrl") or "",
        key,
        own("wireApi") or "",
        own("apiVersion") or "",
        own("contextTokens") or 0,
    )
    return presets.resolve(settings, os.environ)


def first_choice(network: str, channel: str, log: Log) -> Access:
    """Raises Trouble if the settings cannot lead to a model."""
    get = partial(value, network=network, channel=channel)
    own = partial(values.provider_value, network=network, channel=channel)
    provider = first_provider(network, channel)
    tools, vision, reasoning = (
        {"True": True, "False": False}.get(own(name))
        for name in ("tools", "vision", "opensInReasoning")
    )
    window = provider.config().get("max_prompt_tokens") if provider else None
    return replace(
        _through(provider, get("model"), network, channel, log),
        hint=""
        if provider
        else presets.hint(get("provider"), own("baseUrl") or "", has_key=bool(own("apiKey"))),
        effort=get("reasoningEffort"),
        overrides=Traits(tools, vision, window, reasoning),
    )


def fallback(first: Access, network: str, channel: str, log: Log) -> Access | None:
    """None if there is none here. Raises Trouble if its settings cannot lead to a model."""
    own = partial(values.fallback_value, network=network, channel=channel)
    model, name, url = own("model"), own("provider"), own("baseUrl")
    if not (model or name or url):
        return None
    key = ""
    if own("apiKey") and values.fallback_host(network, channel):
        key = _bound_secret("fallback.apiKey", network, channel, values.fallback_host)
    if name or url or key:
        name = name or value("provider", network, channel)
        if url and name in ("auto", "github"):
            raise Trouble(_("plugins.Copilot.fallback.baseUrl needs a fallback.provider."))
        if not (url or own("provider")):
            url = values.provider_value("baseUrl", network, channel) or ""
        try:
            provider = presets.resolve(presets.ProviderSettings(name, url, key), {})
        except Trouble as trouble:
            raise Trouble(str(trouble).replace("Copilot.provider.", "Copilot.fallback.")) from None
    else:
        provider = first.provider and first.provider.without("max_prompt_tokens")
    access = _through(
        provider, model or ("" if own("provider") else first.model), network, channel, log
    )
    if provider and not access.model:
        raise Trouble(_("The fallback needs a model: set plugins.Copilot.fallback.model."))
    return replace(access, group="fallback")


def _through(provider: Provider | None, model: str, network: str, channel: str, log: Log) -> Access:
    address = runtime(network, channel, log)
    token, source = ("", "") if provider else credentials.github(network, channel, address)
    log.hide(token, *(provider.secrets if provider else ()))
    model = model or (provider.model if provider else "")
    return Access(address, provider, model, "", token, source)


def _bound_secret(name: str, network: str, channel: str, host: values.Destination) -> str:
    secret = reveal(name, network, channel, host)
    if not secret and value(name, network, channel):
        raise Trouble(
            _(
                "plugins.Copilot.%s was set for another host, so I won't send it to this one. "
                'The owner can set it again here, or to "" if this host needs none.'
            )
            % name
        )
    return secret
