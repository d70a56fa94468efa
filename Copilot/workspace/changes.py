"""Finds out which files a task changed. It runs no git, whose hooks are the workspace's."""

import contextlib
import itertools
import os
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..core.i18n import _
from ..text.plain import visible

_MOST_FILES = 100_000
_MOST_NAMED = 8
_GENERATED = frozenset(
    {".git", ".venv", ".tox", "node_modules", "target", "__pycache__"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".cache"}
)

Stamp = tuple[int, int, int] | None


class Watch:
    """Its methods block on the disk."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._before: dict[str, Stamp] = {}
        self._everything = False

    def expect(self, files: Iterable[str], *, anything: bool) -> None:
        """Called before a change to `files`, or before a command, which may change `anything`."""
        with self._lock:
            if anything and not self._everything:
                self._everything, files = True, self._files()
            for name in files:
                if name not in self._before:
                    self._before[name] = self._stamp(name)

    def changed(self) -> list[str]:
        names = {*self._before, *(self._files() if self._everything else ())}
        return sorted(name for name in names if self._stamp(name) != self._before.get(name))

    def _files(self) -> Iterator[str]:
        return itertools.islice(self._walk(), _MOST_FILES)

    def _walk(self) -> Iterator[str]:
        for directory, subdirectories, names in os.walk(self._workspace):
            subdirectories[:] = sorted(set(subdirectories) - _GENERATED)
            relative = os.path.relpath(directory, self._workspace)
            yield from (name if relative == "." else os.path.join(relative, name) for name in names)
        # A command that plants code here should not go unmentioned.
        yield os.path.join(".git", "config")
        with contextlib.suppress(OSError):
            hooks = os.listdir(self._workspace / ".git" / "hooks")
            yield from (os.path.join(".git", "hooks", name) for name in hooks)

    def _stamp(self, name: str) -> Stamp:
        try:
            status = os.lstat(os.path.join(self._workspace, name))
        except OSError:
            return None
        return status.st_ctime_ns, status.st_mtime_ns, status.st_size


def summary(files: list[str]) -> str:
    named = ", ".join(map(visible, files[:_MOST_NAMED]))
    if len(files) > _MOST_NAMED:
        return _("Changed %d files, among them %s") % (len(files), named)
    return _("Changed %s") % named
