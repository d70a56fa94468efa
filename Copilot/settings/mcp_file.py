"""Reads an MCP file as Copilot CLI, VS Code or Claude writes it.

Such a file holds keys, and a message about it may reach a channel. So a message names the place,
never a value.
"""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.errors import Trouble
from ..core.i18n import _
from .placeholders import Placeholders, Unfilled

_TYPES = {
    "stdio": "stdio",
    "local": "stdio",
    "http": "http",
    "streamablehttp": "http",
    "sse": "sse",
}
# These would fetch a credential from elsewhere; ignoring them would only hide why it is missing.
_INDIRECT = ("envFile", "headersHelper")
# The runtime cuts a tool's name, which starts with its server's, at 64 characters.
_LONGEST_NAME = 24


@dataclass(frozen=True)
class McpFile:
    # The SDK's `mcp_servers`. No name has a hyphen, so all that precedes a tool's first is one.
    servers: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False)
    # Why each of the other enabled servers is unusable.
    problems: tuple[str, ...] = ()
    # What was taken from the environment, for the log to hide.
    secrets: frozenset[str] = field(default=frozenset(), repr=False)


class _Invalid(Exception):
    """What is wrong, and where in the file."""


def load(path: Path, environ: Mapping[str, str], workspace: Path | None) -> McpFile:
    """Raises Trouble only if the file as a whole cannot be read."""
    try:
        entries = _servers(_parse(path))
    except _Invalid as error:
        raise Trouble(_("MCP file %s: %s.") % (path.name, error)) from None
    placeholders = Placeholders(environ, workspace)
    servers, problems = {}, []
    for written, name in _plain_names(entries).items():
        try:
            if config := _server(entries[written], placeholders):
                servers[name] = config
        except (_Invalid, Unfilled) as error:
            line = _("MCP file %s: I leave out server %r: %s.")
            problems.append(line % (path.name, written[:60], error))
    return McpFile(servers, tuple(problems), frozenset(placeholders.secrets))


def _plain_names(names: Iterable[str]) -> dict[str, str]:
    """For each name, one that the runtime leaves as it is and every provider accepts.

    A tool is called server-tool. Without hyphens in the first part, no two servers' tools can have
    one name, and none can have that of a tool of the plugin's or the runtime's.
    """
    wanted = {name: _plain(name) for name in names}
    given = {name: name for name, plain in wanted.items() if name == plain}
    for name, plain in wanted.items():
        choices = itertools.chain([plain], (f"{plain}_{number}" for number in itertools.count(2)))
        if name not in given:
            given[name] = next(choice for choice in choices if choice not in given.values())
    return {name: given[name] for name in wanted}


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = re.findall(r"\w+", letters)
    if not words or words[0][0].isdigit():
        words.insert(0, "mcp")
    # In a registry's name, such as io.github.acme/docs, the end says the most.
    while len("_".join(words)) > _LONGEST_NAME and words[1:] and not words[1][0].isdigit():
        del words[0]
    return "_".join(words)[:_LONGEST_NAME]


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


def _server(entry: object, placeholders: Placeholders) -> dict[str, Any] | None:
    if not isinstance(entry, dict):
        raise _Invalid(_("it must be an object"))
    fields = {key: value for key, value in entry.items() if value is not None}
    if _flag(fields, "disabled", False) or not _flag(fields, "enabled", True):
        return None
    for key in _INDIRECT:
        if key in fields:
            raise _Invalid(_("%s is not supported; use ${NAME} for a variable of the bot's") % key)
    tools, kind = fields.get("tools", "*"), _type(fields)
    config = {"type": kind, "tools": _list(["*"] if tools == "*" else tools, "tools")}
    config |= (_local if kind == "stdio" else _remote)(fields, placeholders)
    if "timeout" not in fields:
        return config
    timeout = fields["timeout"]
    if type(timeout) not in (int, float) or not 1 <= timeout < 2**31:
        raise _Invalid(_("timeout must be a number of milliseconds"))
    return config | {"timeout": int(timeout)}


def _local(fields: dict[str, Any], placeholders: Placeholders) -> dict[str, Any]:
    env = _table(fields, "env", placeholders)
    args = enumerate(_list(fields.get("args", []), "args"))
    config = {
        "command": _required(fields, "command", placeholders),
        # As in Copilot CLI, an argument may name one of the server's own variables.
        "args": [placeholders.fill(arg, f"args[{index}]", env) for index, arg in args],
        "env": env,
    }
    for key in ("cwd", "workingDirectory", "working_directory"):
        if key in fields:
            config["working_directory"] = placeholders.fill(_text(fields[key], key), key)
    return config


def _remote(fields: dict[str, Any], placeholders: Placeholders) -> dict[str, Any]:
    url = _required(fields, "url", placeholders)
    if not re.match(r"https?://[^\s/]", url, re.IGNORECASE):
        raise _Invalid(_("url must start with http:// or https://"))
    config = {"url": url, "headers": _table(fields, "headers", placeholders)}
    if "type" not in fields and re.search(r"/sse/?(\?|$)", url):
        config["type"] = "sse"
    return config


def _required(fields: dict[str, Any], key: str, placeholders: Placeholders) -> str:
    if text := placeholders.fill(_text(fields.get(key, ""), key), key).strip():
        return text
    raise _Invalid(_("%s is missing") % key)


def _type(fields: dict[str, Any]) -> str:
    if "type" in fields:
        if kind := _TYPES.get(re.sub(r"[-_ ]", "", str(fields["type"]).lower())):
            return kind
        raise _Invalid(_("type must be stdio, http or sse"))
    if "command" in fields:
        return "stdio"
    if "url" in fields:
        return "http"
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
    return value


def _list(value: object, key: str) -> list[str]:
    if not isinstance(value, list):
        raise _Invalid(_("%s must be a list of strings") % key)
    return [_text(item, f"{key}[{index}]") for index, item in enumerate(value)]


def _table(fields: dict[str, Any], key: str, placeholders: Placeholders) -> dict[str, str]:
    value = fields.get(key, {})
    if not isinstance(value, dict):
        raise _Invalid(_("%s must be an object of names and strings") % key)
    # A name such as "TOKEN=abc" holds a value, so it is not shown.
    if not all(re.fullmatch(r"[\w.-]+", name) for name in value):
        raise _Invalid(_("%s has an invalid name") % key)
    return {
        name: placeholders.fill(_text(item, f"{key}.{name}"), f"{key}.{name}")
        for name, item in value.items()
        if item is not None
    }
