"""Works out what a call to one of the runtime's own tools would do.

Paths are resolved here and handed on resolved, so that the tool opens what was judged. What
cannot be judged is Trouble, worded for the model.
"""

import difflib
import json
import re
import stat
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.action import Action, Kind
from ..core.errors import Trouble
from ..core.i18n import _
from . import commandline, previews
from .customizations import SUBAGENT, SUBAGENT_REPLACED
from .paths import LARGEST_FILE, inside, is_secret, runs_later
from .shell import unwrap

_PATCHED_FILE = re.compile(
    r"^\s*\*\*\*\s*(?:\w+ File|Move to)\s*:(.*)$", re.MULTILINE | re.IGNORECASE
)
_LARGEST_DIFFED = 200_000
_LONGEST_RECORD = 200


def describe(tool: str, arguments: Any, workspace: Path) -> Action:
    if tool == "apply_patch":
        return _patch(arguments, workspace)
    if not isinstance(arguments, dict):
        raise Trouble("The arguments must be an object.")
    match tool:
        case "view":
            return _view(arguments, workspace)
        case "grep" | "rg" | "glob":
            return _search(tool, arguments, workspace)
        case "create" | "edit":
            return _write(tool, arguments, workspace)
        case "bash":
            return _shell(arguments, workspace)
        case "read_bash" | "stop_bash":
            return Action(Kind.FREE)
        case "task":
            # A subagent's own calls are judged in their turn. It may not outlive the task, or
            # pick a dearer model.
            kept = ("description", "prompt", "agent_type", "name")
            chosen = {key: arguments[key] for key in kept if key in arguments}
            if chosen.get("agent_type") == SUBAGENT_REPLACED:
                chosen["agent_type"] = SUBAGENT
            return Action(Kind.SUBAGENT, arguments=chosen)
    raise Trouble("There is no such tool.")


def describe_mcp(tool: str, arguments: Any) -> Action:
    call = f"{tool} {json.dumps(arguments, ensure_ascii=False, sort_keys=True)}"
    detail = f"{tool} {json.dumps(arguments, ensure_ascii=False, indent=2)}"
    record = _record(_("call %s") % tool)
    return Action(Kind.MCP, _("call %s") % call, detail, like=f"mcp {call}", record=record)


def _record(line: str) -> str:
    return line if len(line) <= _LONGEST_RECORD else line[: _LONGEST_RECORD - 1] + "…"


def _text(arguments: dict[str, Any], key: str) -> str:
    text = arguments.get(key, "")
    if not isinstance(text, str):
        raise Trouble(f"{key} must be a string.")
    return text


def _locate(workspace: Path, names: list[Any]) -> tuple[list[Path], bool]:
    """The real paths relative to the workspace, and whether one is a secret's by either name."""
    paths = [inside(workspace, name).relative_to(workspace) for name in names]
    for path in paths:
        _check_size(workspace / path)
    return paths, any(map(is_secret, [*paths, *(Path(Path(name).name) for name in names)]))


def _check_size(path: Path) -> None:
    """The runtime holds a file in memory many times over, and would wait for ever on a pipe."""
    try:
        status = path.stat()
    except OSError:
        return
    if stat.S_ISDIR(status.st_mode):
        return
    if not stat.S_ISREG(status.st_mode):
        raise Trouble("That is not an ordinary file.")
    if status.st_size > LARGEST_FILE:
        raise Trouble(
            f"That file is too large: this tool takes at most {LARGEST_FILE // 10**6} MB. "
            "A command such as head, grep or sed can work on it."
        )


def _read(summary: str, record: str, secret: bool, arguments: dict[str, Any]) -> Action:
    like = "" if secret else "read"
    return Action(
        Kind.READ, summary, summary, like, secret, arguments=arguments, record=_record(record)
    )


def _view(arguments: dict[str, Any], workspace: Path) -> Action:
    (path,), secret = _locate(workspace, [arguments.get("path")])
    summary = _("read %s") % path
    return _read(summary, summary, secret, arguments | {"path": str(workspace / path)})


def _search(tool: str, arguments: dict[str, Any], workspace: Path) -> Action:
    given = arguments.get("paths") or arguments.get("path") or "."
    paths, secret = _locate(workspace, given if isinstance(given, list) else [given])
    pattern = _text(arguments, "pattern")
    resolved = {key: value for key, value in arguments.items() if key != "path"}
    resolved["paths"] = [str(workspace / path) for path in paths]
    if tool == "glob":
        if (
            ".." in pattern
            or pattern.startswith("~")
            or (pattern.startswith("/") and not Path(pattern).is_relative_to(workspace))
        ):
            raise Trouble("That pattern leads out of the workspace.")
        secret = False
    where = ", ".join(map(str, paths))
    return _read(_("search %s for %s") % (where, pattern), _("search %s") % where, secret, resolved)


def _write(tool: str, arguments: dict[str, Any], workspace: Path) -> Action:
    paths, secret = _locate(workspace, [arguments.get("path")])
    path = workspace / paths[0]
    if tool == "create":
        old, new = "", _text(arguments, "file_text")
        preview = previews.of_creation(path, new)
    else:
        old, new = _text(arguments, "old_str"), _text(arguments, "new_str")
        preview = previews.of_edit(path, old, new)
        # With the lines around it, an approver can see where the change lands.
        if not secret and path.is_file() and path.stat().st_size < _LARGEST_DIFFED:
            whole = path.read_text(errors="replace")
            if old and whole.count(old) == 1:
                old, new = whole, whole.replace(old, new)
    lines = difflib.unified_diff(_lines(old), _lines(new), n=2, lineterm="")
    rows = list(lines)[2:]
    diff = "\n".join(rows)
    verb = _("create %s") if tool == "create" else _("edit %s")
    return _change(verb, paths, rows, diff, preview, secret, arguments | {"path": str(path)})


def _lines(text: str) -> list[str]:
    # Not splitlines, which would hide a carriage return or a form feed from the approver.
    return text.removesuffix("\n").split("\n") if text else []


def _patch(arguments: Any, workspace: Path) -> Action:
    patch = arguments
    if isinstance(arguments, dict) and len(arguments) == 1:
        (patch,) = arguments.values()
    names = (
        [name.strip() for name in _PATCHED_FILE.findall(patch)] if isinstance(patch, str) else []
    )
    # The patch is passed on as it is, so its paths must mean the same to any reader.
    if not names or any(
        ".." in Path(name).parts or re.search(r"""[\\$"'%]|://""", name) or not name.isprintable()
        for name in names
    ):
        raise Trouble("A patch must name its files by plain paths in the workspace.")
    paths, secret = _locate(workspace, names)
    verb = _("patch or delete %s") if "*** Delete File" in patch else _("patch %s")
    preview = previews.of_patch(workspace / paths[0], patch)
    return _change(verb, paths, _lines(patch), patch, preview, secret, None)


def _change(
    verb: str,
    paths: list[Path],
    rows: list[str],
    diff: str,
    preview: str,
    secret: bool,
    arguments: Any,
) -> Action:
    files = tuple(dict.fromkeys(map(str, paths)))
    added, removed = (sum(row.startswith(sign) for row in rows) for sign in "+-")
    # A HEAD makes a repository of its directory, whose configuration git then obeys.
    later = any(runs_later(path) or path.name.upper() == "HEAD" for path in paths)
    summary = f"{verb % ', '.join(files)} (+{added} -{removed})"
    like = "" if secret or later else "write"
    action = Action(Kind.WRITE, summary, diff, like, secret, later, files, arguments)
    return replace(action, record=_record(summary), preview="" if secret else preview)


def _shell(arguments: dict[str, Any], workspace: Path) -> Action:
    command = unwrap(_text(arguments, "command"))
    if arguments.get("detach"):
        raise Trouble("A command may not be detached: nothing outlives the task.")
    if re.search("[\0\ud800-\udfff]", command):
        raise Trouble("A command must be text, without NUL.")
    record = _record(_("run: %s") % command.strip().partition("\n")[0])
    action = Action(Kind.SHELL, _("run: %s") % command, command, f"shell {command}", record=record)
    return replace(action, commands=commandline.read(command, workspace))
