"""Reads COPILOT_PROVIDER_CONFIG, which holds the SDK's provider JSON."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ..core.errors import Trouble
from ..core.i18n import _

VARIABLE = "COPILOT_PROVIDER_CONFIG"
WIRE_APIS = ("completions", "responses")

# The SDK's ProviderConfig: each field's type, or its choices.
_FIELDS: dict[str, type | tuple[str, ...]] = {
    "type": ("openai", "azure", "anthropic"),
    "wire_api": WIRE_APIS,
    "transport": ("http", "websockets"),
    "model_provider": str,
    "base_url": str,
    "api_key": str,
    "api_key_command": str,
    "bearer_token": str,
    "azure": dict,
    "headers": dict,
    "model_id": str,
    "wire_model": str,
    "max_prompt_tokens": int,
    "max_output_tokens": int,
}


def from_json(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise _unusable(_("it is not JSON at character %d") % (error.pos + 1)) from None
    if not isinstance(document, dict):
        raise _unusable(_("it is not a JSON object"))
    config: dict[str, Any] = {"type": "openai", **_checked(document, _FIELDS)}
    if "azure" in config:
        config["azure"] = _checked(config["azure"], {"api_version": str})
    if not all(isinstance(value, str) for value in config.get("headers", {}).values()):
        raise _unusable(_("%s has the wrong type") % "headers")
    if not config.get("base_url", "").startswith(("http://", "https://")):
        raise _unusable(_("it needs a baseUrl that starts with http:// or https://"))
    return config


def _checked(
    document: dict[str, Any], fields: Mapping[str, type | tuple[str, ...]]
) -> dict[str, Any]:
    """The document's fields under their snake_case names."""
    checked = {}
    for number, (spelled, value) in enumerate(document.items(), 1):
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", spelled).lower()
        expected = fields.get(name)
        if expected is None:
            # What does not look like a field's name may be a key in the wrong place.
            shown = spelled if re.fullmatch(r"[A-Za-z_]{1,19}", spelled) else number
            raise _unusable(_("field %s is unknown") % shown)
        if value is None:
            continue
        if name in checked:
            raise _unusable(_("%s is given twice") % spelled)
        if isinstance(expected, tuple) and value not in expected:
            raise _unusable(_("%s must be one of: %s") % (spelled, ", ".join(expected)))
        if isinstance(expected, type) and type(value) is not expected:
            raise _unusable(_("%s has the wrong type") % spelled)
        checked[name] = value
    return checked


def _unusable(cause: str) -> Trouble:
    return Trouble(
        _("%s is unusable: %s. Fix it and restart the bot, or set %s.")
        % (VARIABLE, cause, "plugins.Copilot.provider")
    )
