"""What a sandbox must show, beyond the system and PATH, for Python and a compiler to start."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from .paths import small_file

_OF_PYENV = ("libexec", "plugins", "pyenv.d", "version", "versions")
_OF_PYTHON = ("bin", "include", "lib", "lib64")
_MOST_LINKS = 10


def needed(workspace: Path, hidden: tuple[Path, ...]) -> list[Path]:
    found = [Path("/usr/include")]
    for directory in search_path():
        if directory.name == "shims" and (directory.parent / "versions").is_dir():
            found += (directory.parent / name for name in _OF_PYENV)
    programs = [*map(Path, filter(None, [shutil.which("python3")])), *_of_virtualenvs(workspace)]
    for program in (each for first in programs for each in _chain(first)):
        # A command may have written the virtualenv, so it opens only what really is a Python.
        prefix = program.parent.parent
        if any(prefix.glob("lib*/py*3*/os.py")) and prefix not in (Path("/"), Path("/usr")):
            found += (prefix / name for name in _OF_PYTHON)
    barred = (workspace, *hidden)
    return [
        path
        for path in dict.fromkeys(found)
        if path.exists() and not any(map(path.resolve().is_relative_to, barred))
    ]


def search_path() -> list[Path]:
    return [Path(name) for name in os.get_exec_path() if os.path.isabs(name)]


def virtualenvs(workspace: Path) -> list[Path]:
    return [file.parent for file in workspace.glob("*/pyvenv.cfg")]


def _of_virtualenvs(workspace: Path) -> Iterator[Path]:
    for venv in virtualenvs(workspace):
        yield venv / "bin" / "python"
        if home := re.search(rb"^home *= *(/[^\0\r\n]+)", small_file(venv / "pyvenv.cfg"), re.M):
            yield Path(os.path.normpath(os.fsdecode(home[1])), "python")


def _chain(program: Path) -> Iterator[Path]:
    """Each name on the way to it, as each must exist in the sandbox."""
    for _link in range(_MOST_LINKS):
        yield from (program, Path(os.path.realpath(program.parent), program.name))
        if not os.path.islink(program):
            return
        program = Path(os.path.normpath(program.parent / program.readlink()))
