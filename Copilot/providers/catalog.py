"""Asks a provider for its models. The runtime lists only GitHub's."""

import difflib
from collections.abc import Iterable
from typing import Any

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.settings import Provider

_PATHS = {
    "openai": "/models",
    "anthropic": "/v1/models?limit=1000",
    "azure": "/openai/v1/models",
}


def list_models(provider: Provider, timeout: float) -> list[str]:
    """The provider's model names, sorted. Blocks; `timeout` bounds each wait on the network."""
    import requests

    config = provider.config()
    try:
        response = requests.get(
            config["base_url"].rstrip("/") + _PATHS[config["type"]],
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
        listing = response.json()
        # Ollama's data is null until a model is pulled, and some gateways send a bare list.
        entries = listing if isinstance(listing, list) else listing["data"] or []
        # Google lists "models/x" for the model that its requests call "x".
        prefix = "models/" if provider.name == "google" else ""
        names = {entry["id"].removeprefix(prefix) for entry in entries}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise _no_list(_("its answer is not a list of models; check its URL")) from None
    return sorted(name for name in names if name and name.isprintable())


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
