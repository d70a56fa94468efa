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
    barred = (workspace, *hidden)
    programs = [*map(Path, filter(None, [shutil.which("python3")])), *_of_virtualenvs(workspace)]
    for prefix in dict.fromkeys(each.parent.parent for first in programs for each in _chain(first)):
        # A command may have written the virtualenv, so it opens only what really is a Python. One
        # that a command could have made may be links to anywhere.
        real = _real(prefix)
        is_apart = real not in (Path("/"), Path("/usr")) and not _is_in(prefix, barred)
        if is_apart and any(prefix.glob("lib*/py*3*/os.py")):
            parts = (prefix / name for name in _OF_PYTHON)
            found += (part for part in parts if _real(part).is_relative_to(real))
    return [path for path in dict.fromkeys(found) if path.exists() and not _is_in(path, barred)]


def search_path() -> list[Path]:
    return [Path(name) for name in os.get_exec_path() if os.path.isabs(name)]


def virtualenvs(workspace: Path) -> list[Path]:
    return [file.parent for file in workspace.glob("*/pyvenv.cfg")]


def _is_in(path: Path, directories: tuple[Path, ...]) -> bool:
    return any(name.is_relative_to(each) for name in (path, _real(path)) for each in directories)


def _real(path: Path) -> Path:
    # Path.resolve raises on a loop of links.
    return Path(os.path.realpath(path))


def _of_virtualenvs(workspace: Path) -> Iterator[Path]:
    for venv in virtualenvs(workspace):
        yield venv / "bin" / "python"
        if home := re.search(rb"^home *= *(/[^\0\r\n]+)", small_file(venv / "pyvenv.cfg"), re.M):
            yield Path(os.path.normpath(os.fsdecode(home[1])), "python")


def _chain(program: Path) -> Iterator[Path]:
    """Each name on the way to it, as each must exist in the sandbox."""
    for _link in range(_MOST_LINKS):
        yield from (program, _real(program.parent) / program.name)
        if not os.path.islink(program):
            return
        program = Path(os.path.normpath(program.parent / program.readlink()))
