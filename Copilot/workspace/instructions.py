"""Reads a workspace's instruction files. The runtime would follow their links to secrets."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..core.errors import Trouble
from .paths import inside, is_secret

_FILES = (
    *(".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    *(".claude/CLAUDE.md", ".github/instructions/**/*.instructions.md", ".claude/rules/**/*.md"),
)
_MOST_CHARACTERS = 100_000
FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)---[ \t]*\n", re.DOTALL)
_FOR_SOME_FILES = re.compile(r"""^(?:applyTo|paths):(?! *["']?\*\*(?:/\*)?["']? *$)""", re.M)


def read(workspace: Path) -> str:
    """Each of them once."""
    sections: dict[str, str] = {}
    room = _MOST_CHARACTERS
    for link, text in readable(workspace, _FILES):
        section = sections.setdefault(text, _section(link, text, room))
        room -= len(section)
    return "\n\n".join(sections.values())


def readable(workspace: Path, patterns: Iterable[str]) -> Iterator[tuple[Path, str]]:
    """The files that match and could be read without approval, with their texts."""
    for pattern in patterns:
        for link in _matching(workspace, pattern):
            if text := _text(workspace, link):
                yield link, text


def _matching(workspace: Path, pattern: str) -> list[Path]:
    try:
        # A link to another directory could lead a search through the whole disk.
        inside(workspace, pattern.partition("*")[0])
        return sorted(path for path in workspace.glob(pattern) if str(path).isprintable())
    except (Trouble, OSError, RecursionError):
        return []


def _text(workspace: Path, link: Path) -> str:
    with contextlib.suppress(Trouble, OSError):
        path = inside(workspace, str(link))
        if path.is_file() and not is_secret(path.relative_to(workspace)):
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(_MOST_CHARACTERS + 1).strip()
    return ""


def _section(path: Path, text: str, room: int) -> str:
    head = FRONT_MATTER.match(text)
    if head and _FOR_SOME_FILES.search(head[1]):
        return f"Read {path} before you work on the files that it is for:\n{head[1].strip()}"
    if len(text) > room:
        return f"Read {path} for further instructions."
    return f"<custom_instruction>\n{text}\n</custom_instruction>"
