"""Turns the provider settings and the environment into the SDK's provider configuration."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.settings import Provider
from .provider_json import VARIABLE, WIRE_APIS, from_json
from .urls import Url, parse_url, unwrap

TOKEN_VARIABLES = ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")

_SETTING = "plugins.Copilot.provider"


@dataclass(frozen=True)
class _Preset:
    type: str
    url: str = ""
    needs_key: bool = True


_PRESETS = {
    "openai": _Preset("openai", "https://api.openai.com/v1"),
    "anthropic": _Preset("anthropic", "https://api.anthropic.com"),
    "azure": _Preset("azure"),
    # Of Bedrock's two endpoints, only this one lists its models.
    "bedrock": _Preset("openai", "https://bedrock-mantle.us-east-1.api.aws/v1"),
    "google": _Preset("openai", "https://generativelanguage.googleapis.com/v1beta/openai"),
    "xai": _Preset("openai", "https://api.x.ai/v1"),
    "ollama": _Preset("openai", "http://localhost:11434/v1", needs_key=False),
    "custom": _Preset("openai", needs_key=False),
}

NAMES = ("auto", "github", *_PRESETS)


@dataclass(frozen=True)
class ProviderSettings:
    """The `provider` settings. Empty or 0 stands for the provider's own value."""

    name: str
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    wire_api: str = ""
    api_version: str = ""
    context_tokens: int = 0


def resolve(settings: ProviderSettings, environ: Mapping[str, str]) -> Provider | None:
    """The provider to use, or None for GitHub."""
    if settings.name in _PRESETS:
        name, (config, model) = settings.name, _from_settings(settings)
    elif settings.name not in NAMES:
        raise Trouble(_("%s must be one of: %s.") % (_SETTING, ", ".join(NAMES)))
    elif settings.name == "auto" and environ.get(VARIABLE, "").strip():
        name, config = VARIABLE, from_json(environ[VARIABLE])
        model = config.get("model_id") or config.get("wire_model", "")
    else:
        return None
    if settings.context_tokens:
        config["max_prompt_tokens"] = settings.context_tokens
    host = parse_url(config["base_url"], _("baseUrl in %s") % name).host
    return Provider(name, host, model, _secrets(config), json.dumps(config, sort_keys=True))


def check_url(text: str) -> None:
    """Raises Trouble unless `text` is empty or fit for `provider.baseUrl`."""
    if text.strip():
        parse_url(text)


def destination(name: str, base_url: str) -> str:
    """The host and port that would receive the key, or "" while the settings leave that open."""
    try:
        return parse_url(base_url.strip() or _PRESETS[name].url).host if name in _PRESETS else ""
    except Trouble:
        return ""


def github_token(setting: str, environ: Mapping[str, str]) -> tuple[str, str]:
    """The GitHub token and the name of its source, or two empty strings."""
    sources = {"plugins.Copilot.githubToken": setting}
    sources |= {name: environ.get(name, "") for name in TOKEN_VARIABLES}
    for source, text in sources.items():
        if token := _credential(text, source):
            # Classic tokens, in today's form and in the older one, and refresh tokens.
            if re.fullmatch(r"gh[pr]_.*|[0-9a-f]{40}", token):
                raise Trouble(
                    _(
                        "Copilot does not accept the type of token in %s. Use a fine-grained "
                        "personal access token (github_pat_...) with the Copilot Requests "
                        'permission, or remove it and use "copilot login".'
                    )
                    % source
                )
            return token, source
    return "", ""


def _credential(text: str, source: str) -> str:
    credential = unwrap(text).removeprefix("Bearer ")
    if not re.fullmatch(r"[!-~]*", credential):
        raise Trouble(_("%s holds a space or a stray character. Copy it again.") % source)
    return credential


def _secrets(config: dict[str, Any]) -> tuple[str, ...]:
    keys = [config[name] for name in ("api_key", "bearer_token") if config.get(name)]
    # Any header may be a credential, but scrubbing a word such as "Bearer" would garble the log.
    words = " ".join(config.get("headers", {}).values()).split()
    return (*keys, *(word for word in words if len(word) >= 8))


def _from_settings(settings: ProviderSettings) -> tuple[dict[str, Any], str]:
    """The SDK's configuration, and the Azure deployment that the URL names, if any."""
    name, preset = settings.name, _PRESETS[settings.name]
    address = settings.base_url.strip() or preset.url
    key = _credential(settings.api_key, f"{_SETTING}.apiKey")
    if not address:
        raise Trouble(_("The %s provider needs a URL: set %s.baseUrl.") % (name, _SETTING))
    if preset.needs_key and not key:
        raise Trouble(_("The %s provider needs a key: set %s.apiKey.") % (name, _SETTING))
    if settings.wire_api not in ("", *WIRE_APIS):
        raise Trouble(_("%s must be one of: %s.") % (f"{_SETTING}.wireApi", ", ".join(WIRE_APIS)))

    url = parse_url(address)
    config: dict[str, Any] = {"api_key": key} if key else {}
    root = url.path.removesuffix("/v1")
    # Azure and Bedrock serve Claude in Anthropic's format, under /anthropic.
    if preset.type == "anthropic" or url.endpoint == "messages" or root.endswith("/anthropic"):
        return config | {"type": "anthropic", "base_url": url.origin + root}, ""

    # OpenAI's newer models call tools only through Responses, which few gateways offer.
    usual = "responses" if url.host == "api.openai.com:443" else "completions"
    config |= {"type": preset.type, "wire_api": settings.wire_api or url.endpoint or usual}
    if preset.type == "openai":
        return config | {"base_url": url.origin + _openai_path(name, url)}, ""

    config["base_url"] = url.origin + re.sub(r"/(openai|api/projects|models|v1)(/.*)?$", "", root)
    deployment = re.search(r"/openai/deployments/([^/]+)", root)
    # A version selects the deployments route, so one from any other URL would break it.
    if version := settings.api_version or (url.api_version if deployment else ""):
        config["azure"] = {"api_version": version}
    return config, deployment[1] if deployment else ""


def _openai_path(name: str, url: Url) -> str:
    """The path that comes before /chat/completions, for a URL that may stop short of it."""
    path = url.path
    if url.endpoint:
        return path
    if name == "google" and re.fullmatch(r"(/v1(beta)?(/models/.*)?)?", path):
        return "/v1beta/openai"
    if name == "bedrock" and not path and url.host.startswith("bedrock-runtime"):
        return "/openai/v1"
    if name == "ollama":
        path = re.sub(r"/api(/chat|/generate|/tags)?$", "", path)
    if re.fullmatch(r"(/api)?(/openai)?", path):
        return f"{path}/v1"
    return path
