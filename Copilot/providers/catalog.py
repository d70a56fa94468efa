"""Asks a provider for its models, and what each can do. The runtime lists only GitHub's."""

import difflib
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.settings import Provider
from .presets import vendor

_PATHS = {
    "openai": "/models",
    "anthropic": "/v1/models?limit=1000",
    "azure": "/openai/v1/models",
}
# What vLLM, OpenRouter, Groq and Mistral call the window.
_WINDOWS = ("max_model_len", "context_length", "context_window", "max_context_length")

# Takes a path on the server, and a body to post if any. Returns the JSON, or None on any failure.
_Ask = Callable[[str, object], Any]


@dataclass(frozen=True)
class Reported:
    """What a server says of a model, or None where it does not say.

    `window` is in tokens, for the prompt and the answer together.
    """

    window: int | None = None
    tools: bool | None = None
    vision: bool | None = None


def list_models(provider: Provider, timeout: float) -> list[str]:
    """The provider's model names, sorted. Blocks; `timeout` bounds each wait on the network."""
    return sorted(name for name in _entries(provider, timeout) if name and name.isprintable())


def describe(provider: Provider, model: str, timeout: float) -> Reported:
    """Blocks for up to about `timeout`, which should leave Ollama the time to load the model."""
    if vendor(provider) or not model:
        return Reported()
    deadline, config = time.monotonic() + timeout, provider.config()
    root = config["base_url"].rstrip("/").removesuffix("/v1")

    def ask(path: str, body: object) -> Any:
        try:
            return _fetch(config, root + path, max(deadline - time.monotonic(), 0.001), body)
        except Trouble:
            return None

    if provider.name == "ollama":
        return _ollama(ask, model)
    try:
        entries = _entries(provider, timeout)
    except Trouble:
        return Reported()
    owners = [entry.get("owned_by") for entry in entries.values()]
    if "llamacpp" in owners:
        return _llama_cpp(ask, model)
    if "organization_owner" in owners:
        return _lm_studio(ask, model)
    listed = _listed(entries.get(model))
    # Only Ollama gives every name a tag, and its list says nothing else.
    if listed == Reported() and entries and all(":" in name for name in entries):
        return _ollama(ask, model)
    return listed


def nearest(name: str, names: Iterable[str]) -> list[str]:
    """Up to three of `names` that `name` may have meant, best first."""
    wanted = name.casefold()
    spelling = {candidate.casefold(): candidate for candidate in names}
    containing = sorted((folded for folded in spelling if wanted and wanted in folded), key=len)
    similar = difflib.get_close_matches(wanted, spelling)
    return [spelling[folded] for folded in dict.fromkeys(containing + similar)][:3]


def suggestion(name: str, names: Iterable[str]) -> str:
    close = nearest(name, names)
    return _("Did you mean %s?") % ", ".join(close) if close else _("See copilot models.")


def _ollama(ask: _Ask, model: str) -> Reported:
    shown = ask("/api/show", {"model": model})
    if not isinstance(shown, dict):
        return Reported()
    if shown.get("remote_host"):
        # A cloud model runs with its whole window.
        family = _at(shown, "model_info", "general.architecture")
        window = _at(shown, "model_info", f"{family}.context_length")
    else:
        # The window depends on the machine, and is settled only as the model is loaded. A request
        # without a prompt loads it as a question would, even if another client chose differently.
        loaded = ask("/api/generate", {"model": model, "stream": False})
        running = _items(ask("/api/ps", None), "models") if loaded else []
        names = (model.lower(), f"{model.lower()}:latest")
        ours = next((each for each in running if str(_at(each, "name")).lower() in names), None)
        window = _at(ours, "context_length")
    able = shown.get("capabilities")
    return _reported(window, _has(able, "tools"), _has(able, "vision"))


def _llama_cpp(ask: _Ask, model: str) -> Reported:
    props = ask(f"/props?{urlencode({'model': model})}", None)
    return _reported(
        _at(props, "default_generation_settings", "n_ctx"),
        _at(props, "chat_template_caps", "supports_tools"),
        _at(props, "modalities", "vision"),
    )


def _lm_studio(ask: _Ask, model: str) -> Reported:
    for entry in _items(ask("/api/v1/models", None), "models"):
        loaded = [each for each in _items(entry, "loaded_instances") if _at(each, "id") == model]
        if loaded or _at(entry, "key") == model:
            return _reported(
                _at(loaded[0], "config", "context_length") if loaded else None,
                # It also gives tools to models that were not trained for them.
                _at(entry, "capabilities", "trained_for_tool_use") or None,
                _at(entry, "capabilities", "vision"),
            )
    return Reported()


def _listed(entry: object) -> Reported:
    tools = _has(_at(entry, "supported_parameters"), "tools")
    vision = _has(_at(entry, "architecture", "input_modalities"), "image")
    windows = [_at(entry, "top_provider", "context_length"), *(_at(entry, key) for key in _WINDOWS)]
    return _reported(
        next(filter(None, windows), None),
        _at(entry, "capabilities", "function_calling") if tools is None else tools,
        _at(entry, "capabilities", "vision") if vision is None else vision,
    )


def _reported(window: object, tools: object, vision: object) -> Reported:
    return Reported(
        window if type(window) is int and 0 < window < 2**31 else None,
        tools if isinstance(tools, bool) else None,
        vision if isinstance(vision, bool) else None,
    )


def _at(document: object, *keys: str) -> object:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def _items(document: object, key: str) -> list[object]:
    found = _at(document, key)
    return found if isinstance(found, list) else []


def _has(features: object, name: str) -> bool | None:
    return name in features if isinstance(features, list) and features else None


def _entries(provider: Provider, timeout: float) -> dict[str, dict[str, Any]]:
    config = provider.config()
    listing = _fetch(config, config["base_url"].rstrip("/") + _PATHS[config["type"]], timeout)
    try:
        # Ollama's data is null until a model is pulled, and some gateways send a bare list.
        entries = listing if isinstance(listing, list) else listing["data"] or []
        # Google lists "models/x" for the model that its requests call "x".
        prefix = "models/" if provider.name == "google" else ""
        return {entry["id"].removeprefix(prefix): entry for entry in entries}
    except (LookupError, TypeError, AttributeError):
        raise _no_list(_("its answer is not a list of models; check its URL")) from None


def _fetch(config: dict[str, Any], url: str, timeout: float, body: Any = None) -> Any:
    """The JSON at `url`, or None if the answer is something else."""
    import requests

    try:
        response = requests.request(
            "POST" if body else "GET",
            url,
            json=body,
            headers=_headers(config),
            timeout=timeout,
            # A redirect could take the key to another host.
            allow_redirects=False,
            # Without this, an entry in ~/.netrc replaces the key.
            auth=lambda request: request,
        )
    except requests.Timeout:
        raise _no_list(_("it did not answer in time")) from None
    except requests.exceptions.SSLError:
        raise _no_list(_("the TLS handshake failed; check its URL and certificate")) from None
    except (OSError, ValueError) as error:
        cause = _("it cannot be reached; check its URL and that it is running")
        raise _no_list(cause, type(error).__name__) from None
    if response.status_code != 200:
        raise _no_list(f"{_refusal(response.status_code)} (HTTP {response.status_code})")
    try:
        return response.json()
    except (ValueError, RecursionError):
        return None


def _headers(config: dict[str, Any]) -> dict[str, str]:
    headers = {"anthropic-version": "2023-06-01"} if config["type"] == "anthropic" else {}
    key = config.get("api_key")
    if token := config.get("bearer_token") or (config["type"] == "openai" and key):
        headers["Authorization"] = f"Bearer {token}"
    elif key:
        headers["x-api-key" if config["type"] == "anthropic" else "api-key"] = key
    elif config.get("api_key_command"):
        raise _no_list(_("only the runtime runs apiKeyCommand"))
    return {**headers, **config.get("headers", {})}


def _refusal(status: int) -> str:
    # Google and xAI answer a wrong key with 400.
    if status in (400, 401, 403):
        return _("it refused the request; check the key")
    if status in (404, 405):
        return _("it has no list at that address; check its URL")
    if 300 <= status < 400:
        return _("it redirects elsewhere; set the URL that it redirects to")
    return _("it is busy or failing; try again later")


def _no_list(cause: str, detail: str = "") -> Trouble:
    return Trouble(_("The provider's models could not be listed: %s.") % cause, detail=detail)
