"""Finds what in a workspace must be kept from commands."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from . import git
from .paths import secrets_in

# A directory that changed this lately may change again without getting a new time stamp.
_SETTLED_NANOSECONDS = 2 * 10**9


@dataclass
class Findings:
    """Its paths are relative to the workspace."""

    secrets: list[Path] = field(default_factory=list)
    # Each `.git` that is a directory, those of submodules and worktrees in it, and bare ones.
    git_directories: list[Path] = field(default_factory=list)
    # Each `.git`, whatever it is.
    git_entries: list[Path] = field(default_factory=list)
    unreadable: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class _Listing:
    directories: tuple[str, ...]
    secrets: tuple[str, ...]
    is_git: bool
    has_git: bool


class Survey:
    """Lists again only the directories that have changed since it last looked.

    It leaves out no directory, not even a cache, as a command could move a secret there.
    """

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._known: dict[str, tuple[tuple[int, int], _Listing]] = {}

    def take(self) -> Findings:
        found, waiting = Findings(), ["."]
        while waiting:
            directory = waiting.pop()
            try:
                listing = self._listing(directory)
            except FileNotFoundError:
                continue
            except OSError:
                found.unreadable.append(Path(directory))
                continue
            waiting += (f"{directory}/{name}" for name in listing.directories)
            found.secrets += (Path(directory, name) for name in listing.secrets)
            if listing.is_git:
                found.git_directories.append(Path(directory))
            if listing.has_git:
                found.git_entries.append(Path(directory, ".git"))
        return found

    def _listing(self, directory: str) -> _Listing:
        status = os.stat(f"{self._workspace}/{directory}/.")
        stamp = (status.st_ino, status.st_ctime_ns)
        if (known := self._known.get(directory)) and known[0] == stamp:
            return known[1]
        settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NANOSECONDS
        listing = self._list(directory)
        if settled:
            self._known[directory] = stamp, listing
        return listing

    def _list(self, directory: str) -> _Listing:
        directories: list[str] = []
        files: list[str] = []
        with os.scandir(f"{self._workspace}/{directory}") as entries:
            for entry in entries:
                (directories if entry.is_dir(follow_symlinks=False) else files).append(entry.name)
        has_git = ".git" in directories or ".git" in files
        is_git = git.is_directory(directory, files)
        secrets = tuple(secrets_in(self._judged_as(directory), files))
        return _Listing(tuple(directories), secrets, is_git, has_git)

    def _judged_as(self, directory: str) -> Path:
        """A virtual environment may be called `.env`, which makes no secret of its files."""
        above, found, below = f"{directory}/".partition("/.env/")
        if found and (self._workspace / above / ".env" / "pyvenv.cfg").exists():
            return Path(above, below)
        return Path(directory)
