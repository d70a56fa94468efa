"""Reads an MCP file as Copilot CLI, VS Code or Claude writes it.

Such a file holds keys, and a message about it may reach a channel. So a message names the place,
never a value.
"""

import re
from pathlib import Path
from typing import Any

from ..core.errors import Trouble
from ..core.i18n import _

_TYPES = {
    "stdio": "stdio",
    "local": "stdio",
    "http": "http",
    "streamablehttp": "http",
    "sse": "sse",
}
# These would fetch a credential from elsewhere; ignoring them would only hide why it is missing.
_INDIRECT = ("envFile", "headersHelper")
_PLACEHOLDER = re.compile(r"\$\{[^}]+\}|^(Bearer )?\$[A-Z_][A-Z0-9_]*$")


class _Invalid(Exception):
    """What is wrong, and where in the file."""


def load(path: Path) -> dict[str, dict[str, Any]]:
    """The file's enabled servers, as the SDK's `mcp_servers`."""
    try:
        servers = _servers(_parse(path))
        return {name: config for name in servers if (config := _server(name, servers[name]))}
    except _Invalid as error:
        raise Trouble(_("MCP file %s: %s.") % (path.name, error)) from None


def _parse(path: Path) -> object:
    import rapidjson

    try:
        text = path.read_text(encoding="utf-8-sig")
        return rapidjson.loads(
            text, parse_mode=rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS
        )
    except OSError as error:
        raise _Invalid(_("%s; check plugins.Copilot.mcpServers") % error.strerror) from None
    except UnicodeError:
        raise _Invalid(_("it is not UTF-8; save it in that encoding")) from None
    except RecursionError:
        raise _Invalid(_("it is nested too deeply")) from None
    except rapidjson.JSONDecodeError as error:
        # The parser gives the place only in its message, as an offset in bytes.
        place, cause = str(error).split(": ", 1)
        lines = text.encode()[: int(place.split()[-1])].decode(errors="ignore").split("\n")
        raise _Invalid(
            _("line %d, column %d: %s") % (len(lines), len(lines[-1]) + 1, cause.rstrip("."))
        ) from None


def _servers(document: object) -> dict[str, Any]:
    if isinstance(document, dict):
        # VS Code's settings.json nests them under "mcp".
        if isinstance(nested := document.get("mcp"), dict) and "servers" in nested:
            document["mcp.servers"] = nested["servers"]
        servers: dict[str, Any] = {}
        keys = [key for key in ("mcpServers", "servers", "mcp.servers") if key in document]
        for key in keys:
            if not isinstance(document[key], dict):
                raise _Invalid(_("%s must be an object with a key for each server") % key)
            servers |= document[key]
        if keys:
            return servers
        # Claude's plugins leave the outer key out.
        if all(isinstance(v, dict) and v.keys() & {"command", "url"} for v in document.values()):
            return document
    raise _Invalid(_('it needs an object named "mcpServers" or "servers"'))


def _server(name: str, entry: object) -> dict[str, Any] | None:
    try:
        if not isinstance(entry, dict):
            raise _Invalid(_("it must be an object"))
        fields = {key: value for key, value in entry.items() if value is not None}
        if _flag(fields, "disabled", False) or not _flag(fields, "enabled", True):
            return None
        return _config(fields)
    except _Invalid as error:
        raise _Invalid(_("server %r: %s") % (name[:60], error)) from None


def _config(fields: dict[str, Any]) -> dict[str, Any]:
    for key in _INDIRECT:
        if key in fields:
            raise _Invalid(_("%s is not supported; write the values in this file") % key)
    tools = fields.get("tools", "*")
    config: dict[str, Any] = {
        "type": _type(fields),
        "tools": _list(["*"] if tools == "*" else tools, "tools"),
    }
    required = "command" if config["type"] == "stdio" else "url"
    config[required] = _text(fields.get(required, ""), required).strip()
    if not config[required]:
        raise _Invalid(_("%s is missing") % required)
    if config["type"] == "stdio":
        config["args"] = _list(fields.get("args", []), "args")
        config["env"] = _table(fields.get("env", {}), "env")
        for key in ("cwd", "workingDirectory", "working_directory"):
            if key in fields:
                config["working_directory"] = _text(fields[key], key)
    elif re.match(r"https?://[^\s/]", config["url"], re.IGNORECASE):
        config["headers"] = _table(fields.get("headers", {}), "headers")
    else:
        raise _Invalid(_("url must start with http:// or https://"))
    if "timeout" in fields:
        timeout = fields["timeout"]
        if type(timeout) not in (int, float) or not 1 <= timeout < 2**31:
            raise _Invalid(_("timeout must be a number of milliseconds"))
        config["timeout"] = int(timeout)
    return config


def _type(fields: dict[str, Any]) -> str:
    if "type" in fields:
        if kind := _TYPES.get(re.sub(r"[-_ ]", "", str(fields["type"]).lower())):
            return kind
        raise _Invalid(_("type must be stdio, http or sse"))
    if "command" in fields:
        return "stdio"
    if "url" in fields:
        return "sse" if re.search(r"/sse/?(\?|$)", str(fields["url"])) else "http"
    raise _Invalid(_("it needs a command or a url"))


def _flag(fields: dict[str, Any], key: str, default: bool) -> bool:
    value = fields.get(key, default)
    if not isinstance(value, bool):
        raise _Invalid(_("%s must be true or false, without quotes") % key)
    return value


def _text(value: object, key: str) -> str:
    # Ports and switches are often written without quotes.
    if isinstance(value, int | float):
        return str(value).lower()
    if not isinstance(value, str):
        raise _Invalid(_("%s must be a string") % key)
    if _PLACEHOLDER.search(value):
        raise _Invalid(
            _("%s has a placeholder, which the bot never fills in; write the value itself") % key
        )
    return value


def _list(value: object, key: str) -> list[str]:
    if not isinstance(value, list):
        raise _Invalid(_("%s must be a list of strings") % key)
    return [_text(item, f"{key}[{index}]") for index, item in enumerate(value)]


def _table(value: object, key: str) -> dict[str, str]:
    if not isinstance(value, dict):
        raise _Invalid(_("%s must be an object of names and strings") % key)
    # A name such as "TOKEN=abc" holds a value, so it is not shown.
    if not all(re.fullmatch(r"[\w.-]+", name) for name in value):
        raise _Invalid(_("%s has an invalid name") % key)
    return {name: _text(item, f"{key}.{name}") for name, item in value.items() if item is not None}
