"""Reads a workspace's skills and custom agents.

The runtime is not shown their files: it would follow links, start their hooks and MCP servers, and
let them choose a model. Only words, and fewer tools, are taken from them.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ..core.blueprint import Blueprint
from ..text.plain import one_line
from . import instructions

# This one of the runtime's subagents loads the instruction files, even when told not to.
SUBAGENT_REPLACED = "general-purpose"
SUBAGENT = "worker"

# Of two with one name, the first counts.
_SKILLS = (".github/skills/*/SKILL.md", ".agents/skills/*/SKILL.md", ".claude/skills/*/SKILL.md")
_AGENTS = (".github/agents/*.md", ".claude/agents/*.md")
_NAME = re.compile(r"\w[\w.-]{,63}", re.ASCII)
_LONGEST_HEAD = 10_000
_MOST_BRACKETS = 100
_LONGEST_DESCRIPTION = 1024
_LONGEST_PROMPT = 30_000
# Each is paid for in every model call.
_MOST = 50
_TOOLS = {
    "execute shell bash powershell": ("bash", "read_bash", "stop_bash"),
    "read view notebookread": ("view",),
    "edit multiedit write notebookedit create apply_patch": ("create", "edit", "apply_patch"),
    "search grep glob rg": ("grep", "rg", "glob"),
    "agent custom-agent task": ("task",),
    "web websearch webfetch": ("read_url", "web_search"),
}
_ALIASES = {alias: tools for aliases, tools in _TOOLS.items() for alias in aliases.split()}


def instructing(blueprint: Blueprint) -> dict[str, Any]:
    """The session options that give the model the blueprint's and the workspace's instructions."""
    workspace = blueprint.workspace
    assert workspace
    found = f"{instructions.read(workspace)}\n\n{skills(workspace)}".strip()
    content = f"{blueprint.instructions}\n\n{found}".strip()
    worker = {
        "name": SUBAGENT,
        "description": "Does a complex subtask of any kind, with all tools.",
        "prompt": "Do the subtask that you are given, and report the result.",
    }
    return {
        "system_message": {"mode": "append", "content": content},
        "skip_custom_instructions": True,
        "excluded_builtin_agents": [SUBAGENT_REPLACED],
        "custom_agents": [
            each | {"prompt": f"{each['prompt']}\n\n{found}".strip()}
            for each in (worker, *agents(workspace))
        ],
    }


def skills(workspace: Path) -> str:
    """A list for the prompt. The model reads a skill with `view`, which the gate judges."""
    lines: dict[str, str] = {}
    for path, fields, _body in _profiles(workspace, _SKILLS):
        name = fields.get("name", path.parent.name)
        if isinstance(name, str) and _NAME.fullmatch(name):
            lines.setdefault(name, f"- {name} ({path}): {_description(fields)}")
    opening = (
        "Skills. If one fits the task, or a request names it, as in /name, first view its file and "
        "follow it. Its other files are beside that one."
    )
    return "\n".join([opening, *list(lines.values())[:_MOST]]) if lines else ""


def agents(workspace: Path) -> list[dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for path, fields, body in _profiles(workspace, _AGENTS):
        name = path.stem.removesuffix(".agent")
        if _NAME.fullmatch(name) and name not in (SUBAGENT, SUBAGENT_REPLACED):
            description = _description(fields)
            agent = {"name": name, "description": description, "prompt": body[:_LONGEST_PROMPT]}
            found.setdefault(name, agent | _tools(fields.get("tools", "*")))
    return list(found.values())[:_MOST]


def unusable(workspace: Path) -> list[str]:
    """The files of skills and agents that have no front matter with a description."""
    patterns = (*_SKILLS, *_AGENTS)
    usable = {path for path, _fields, _body in _profiles(workspace, patterns)}
    found = (path for path, _text in instructions.readable(workspace, patterns))
    left = (path for path in found if path not in usable and path.name != "README.md")
    return [str(path.relative_to(workspace)) for path in left]


def _profiles(
    workspace: Path, patterns: tuple[str, ...]
) -> Iterator[tuple[Path, dict[str, Any], str]]:
    for path, text in instructions.readable(workspace, patterns):
        head = instructions.FRONT_MATTER.match(f"{text}\n")
        # The parser is slow, above all on nested brackets.
        if not head or head.end() > _LONGEST_HEAD or sum(map(head[1].count, "[{")) > _MOST_BRACKETS:
            continue
        try:
            # With this loader every value is a string, a list or a mapping.
            fields = yaml.load(head[1], yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            continue
        if isinstance(fields, dict) and isinstance(fields.get("description"), str):
            yield path, fields, text[head.end() :].strip()


def _description(fields: dict[str, Any]) -> str:
    def says(key: str, value: str) -> bool:
        return isinstance(fields.get(key), str) and fields[key].lower() == value

    if says("disable-model-invocation", "true") or says("infer", "false"):
        return "Use it only if a request names it."
    return one_line(fields["description"], _LONGEST_DESCRIPTION)


def _tools(listed: object) -> dict[str, list[str]]:
    given = listed.split(",") if isinstance(listed, str) else listed
    names = (
        [each.strip() for each in given if isinstance(each, str)] if isinstance(given, list) else []
    )
    if "*" in names:
        return {}
    # VS Code writes "edit/editFiles", and an MCP server's tool is "server/tool".
    tools = (_ALIASES.get(name.lower().partition("/")[0], (name,)) for name in names)
    return {"tools": list(dict.fromkeys(tool for each in tools for tool in each))}
