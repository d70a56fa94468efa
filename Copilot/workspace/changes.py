"""Finds out which files a task changed. It runs no git, whose hooks are the workspace's."""

import contextlib
import os
from array import array
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from ..core.i18n import _
from ..text.plain import visible
from . import git
from .paths import runs_later

_MOST_NAMED = 8
_GENERATED = frozenset(
    {".venv", ".tox", "node_modules", "target", "__pycache__"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".cache"}
)


class Watch:
    """Its methods block on the disk."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._named: dict[str, int | None] = {}
        # For each directory its files' names and stamps, packed, as there may be millions.
        self._everything: dict[str, tuple[str, Iterable[int]]] | None = None

    def expect(self, files: Iterable[str]) -> None:
        """Called before a change to `files`."""
        for name in files:
            self._named.setdefault(name, self._stamp(name))

    def expect_anything(self) -> None:
        if self._everything is None:
            self._everything = {
                directory: ("\0".join(stamps), array("q", stamps.values()))
                for directory, stamps in self._walk()
            }

    def changed(self) -> list[str]:
        names = {name for name, stamp in self._named.items() if self._stamp(name) != stamp}
        if self._everything is not None:
            unseen = dict(self._everything)
            for directory, now in self._walk():
                before = _unpack(*unseen.pop(directory)) if directory in unseen else {}
                names.update(directory + name for name, _any in before.items() ^ now.items())
            for directory, packed in unseen.items():
                names.update(directory + name for name in _unpack(*packed))
        return sorted(names)

    def is_new(self, name: str) -> bool:
        """Whether it was missing before the first command, and no file tool has made it."""
        directory, slash, last = name.rpartition("/")
        packed = (self._everything or {}).get(directory + slash)
        return name not in self._named and not (packed and last in _unpack(*packed))

    def _walk(self) -> Iterator[tuple[str, dict[str, int]]]:
        """Each directory that has files, as a prefix, with their stamps."""
        waiting = [""]
        while waiting:
            directory, stamps = waiting.pop(), {}
            for entry in self._entries(directory):
                with contextlib.suppress(OSError):
                    if not entry.is_dir(follow_symlinks=False):
                        stamps[entry.name] = _stamp(entry.stat(follow_symlinks=False))
                    elif entry.name not in _GENERATED:
                        waiting.append(f"{directory}{entry.name}/")
            if stamps:
                yield directory, stamps

    def _entries(self, directory: str) -> list[os.DirEntry[str]]:
        try:
            entries = list(os.scandir(f"{self._workspace}/{directory}"))
        except OSError:
            return []
        if git.is_directory(directory, [entry.name for entry in entries]):
            # A commit is no news, but code that is planted there is.
            kept = (*git.CONTROLS, "modules", "worktrees")
            return [entry for entry in entries if entry.name in kept]
        return entries

    def _stamp(self, name: str) -> int | None:
        try:
            return _stamp(os.lstat(self._workspace / name))
        except OSError:
            return None


def _stamp(status: os.stat_result) -> int:
    return hash((status.st_ctime_ns, status.st_mtime_ns, status.st_size))


def _unpack(names: str, stamps: Iterable[int]) -> dict[str, int]:
    return dict(zip(names.split("\0"), stamps, strict=True))


def summary(files: list[str]) -> str:
    if len(files) > _MOST_NAMED:
        return _("Changed %d files, among them %s") % (len(files), _first(files, ()))
    return _("Changed %s") % _first(files, ())


def named(files: list[str], first: Collection[str] = ()) -> str:
    more = _(" and %d more") % (len(files) - _MOST_NAMED) if len(files) > _MOST_NAMED else ""
    return _first(files, first) + more


def _first(files: list[str], first: Collection[str]) -> str:
    """Those that run code later come first, so that they are not lost among many."""
    ordered = sorted(files, key=lambda name: not (name in first or runs_later(name)))
    return ", ".join(map(visible, ordered[:_MOST_NAMED]))
