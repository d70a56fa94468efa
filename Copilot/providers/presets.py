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

_HOSTS = {
    "openai": r"(\w+\.)?api\.openai\.com",
    "anthropic": r"api\.anthropic\.com",
    "azure": r".+\.(openai|services\.ai|cognitiveservices)\.azure\.(com|us|cn)",
    "bedrock": r"bedrock-.+\.(amazonaws\.com|api\.aws)",
    "google": r"generativelanguage\.googleapis\.com",
    "xai": r"([\w-]+\.)?api\.x\.ai",
}
# OpenAI's models that reason call tools only through Responses. Over that format the runtime
# always asks for the reasoning, which the others refuse.
_REASONS = re.compile(r"gpt-?[5-9]|\bo[1-9]\b|codex")
_DOES_NOT_REASON = re.compile(r"gpt-?[34]|chatgpt|gpt-5-chat|-search")
_BEDROCK_NAME = re.compile(r"\b(?:anthropic|openai)\.((?:claude|gpt-\d).*?)(?:-v\d+(?::\d+)?)?$")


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


def config_for(provider: Provider, model: str) -> dict[str, Any]:
    """The SDK's ProviderConfig, in the wire format that `model` needs unless one was chosen."""
    config, name, owner = provider.config(), model.lower(), vendor(provider)
    if "model_id" not in config and (plain := _BEDROCK_NAME.search(model)):
        # The runtime knows how a model thinks only by its maker's name for it.
        config |= {"model_id": plain[1], "wire_model": model}
    if config["type"] == "anthropic" or "wire_api" in config:
        return config
    root = re.sub(r"(/openai)?(/v1)?/?$", "", config["base_url"], count=1)
    if owner in ("azure", "bedrock") and "claude" in name:
        config.pop("azure", None)
        return config | {"type": "anthropic", "base_url": f"{root}/anthropic"}
    # An Azure deployment may have any name, but an unknown model at OpenAI is a new one.
    reasons = owner == "openai" or (owner in ("azure", "bedrock") and _REASONS.search(name))
    if not reasons or _DOES_NOT_REASON.search(name):
        return config | {"wire_api": "completions"}
    if owner == "bedrock":
        config["base_url"] = f"{root}/openai/v1"
    # Azure's older versions have no Responses, and its route without a version has.
    if config.get("azure", {}).get("api_version", "") < "2025-03":
        config.pop("azure", None)
    return config | {"wire_api": "responses"}


def vendor(provider: Provider) -> str:
    """The preset of the hosted service that answers, or "" for a gateway or a local server."""
    if provider.name == "bedrock":
        return "bedrock"
    return "azure" if provider.config()["type"] == "azure" else _vendor_at(provider.host)


def hint(name: str, base_url: str, *, has_key: bool) -> str:
    """What to say if GitHub turns out to have no credentials, while another provider is half set.

    It is no error by itself: the key may be left over, or meant for one channel's provider.
    """
    if name != "auto" or not (has_key or base_url.strip()):
        return ""
    if host := destination("custom", base_url):
        meant = _vendor_at(host) or ("ollama" if host.endswith(":11434") else "custom")
        line = _("I have a provider's URL, but %s is auto. The owner can set it to %s.")
        return line % (_SETTING, meant)
    line = _("I have a provider's key, but %s is auto. The owner can set it to one of: %s.")
    return line % (_SETTING, ", ".join(_PRESETS))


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


def _vendor_at(host: str) -> str:
    name = host.rpartition(":")[0]
    return next((preset for preset, hosts in _HOSTS.items() if re.fullmatch(hosts, name)), "")


def credential(text: str, source: str) -> str:
    bare = unwrap(text).removeprefix("Bearer ")
    if not re.fullmatch(r"[!-~]*", bare):
        raise Trouble(_("%s holds a space or a stray character. Copy it again.") % source)
    return bare


def _secrets(config: dict[str, Any]) -> tuple[str, ...]:
    keys = [config[name] for name in ("api_key", "bearer_token") if config.get(name)]
    # Any header may be a credential, but scrubbing a word such as "Bearer" would garble the log.
    words = " ".join(config.get("headers", {}).values()).split()
    return (*keys, *(word for word in words if len(word) >= 8))


def _from_settings(settings: ProviderSettings) -> tuple[dict[str, Any], str]:
    """The SDK's configuration, and the Azure deployment that the URL names, if any."""
    name, preset = settings.name, _PRESETS[settings.name]
    address = settings.base_url.strip() or preset.url
    key = credential(settings.api_key, f"{_SETTING}.apiKey")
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

    config["type"] = preset.type
    if chosen := settings.wire_api or url.endpoint:
        config["wire_api"] = chosen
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
