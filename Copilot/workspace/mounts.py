"""One command's view of the files, as arguments for a bubblewrap inside the runtime's sandbox.

The runtime's own rules will not do for this. They bind its file tools too, so a secret could not be
read even with approval; a subagent keeps those that it started with; and they cannot put one file
in the place of another, which git needs.
"""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..core.errors import Trouble
from . import git
from .paths import has_secret_name, small_file
from .scratch import Scratch
from .survey import Findings, Survey

NESTED = (
    *("--unshare-user", "--cap-drop", "ALL", "--new-session", "--die-with-parent"),
    *("--dev-bind", "/", "/", "--dev", "/dev"),
)
# Bubblewrap takes 9,000 arguments.
_MOST_MOUNTS = 2000
_PUBLIC_BLOCKS = {b"CERTIFICATE", b"TRUSTED CERTIFICATE", b"PUBLIC KEY", b"X509 CRL"}

Mount = tuple[Path, tuple[str | Path, ...]]


def bubblewrap() -> str:
    return shutil.which("bwrap") or "/usr/bin/bwrap"


class Mounts:
    """`listed` are the paths in the workspace whose secrets the owner lets commands read."""

    def __init__(
        self, workspace: Path, listed: list[Path], scratch: Scratch, programs: tuple[Path, ...]
    ) -> None:
        self._workspace = workspace
        self._listed = listed
        self._scratch = scratch
        self._programs = programs
        self._survey = Survey(workspace)

    def arguments(self) -> list[str]:
        """For the workspace as it is now."""
        found = self._survey.take()
        hidden = self._hidden(found)
        # Of two for one path the later holds, so that no guard lays a secret open.
        mounts = dict(self._pins(found, hidden)) | dict(self._git_controls(found))
        mounts |= dict(self._secrets(found, hidden)) | dict(self._stand_ins(found))
        if len(mounts) > _MOST_MOUNTS:
            raise Trouble(
                "The workspace has more secret files and repositories than the sandbox can guard. "
                "The owner can move some out, or list them in plugins.Copilot.sandbox.readPaths."
            )
        inner = [part for path in sorted(mounts) for part in mounts[path]]
        return [*NESTED, *map(str, (*self._own_files(found, hidden), *inner))]

    def _own_files(self, found: Findings, hidden: set[Path]) -> Iterator[str | Path]:
        scratch = self._scratch
        # The runtime shares its temporary directory, home and caches among all sessions.
        yield from ("--tmpfs", scratch.plugin_directory)
        for path in self._programs:
            if (real := path.resolve()).is_relative_to(scratch.plugin_directory):
                yield from ("--ro-bind-try", real, real)
        yield from ("--ro-bind", scratch.root, scratch.root)
        # A job's copy is in there too, unless the copies have been moved to a larger disk.
        if not scratch.home.is_relative_to(scratch.plugin_directory):
            yield from ("--tmpfs", scratch.home.parents[1])
        for path in (scratch.home, scratch.temporary, self._workspace):
            yield from ("--bind", path, path)
        # `git add -A` would fail on what stands in for a hidden file.
        names = (name for each in _by_repository(found, hidden).values() for name in each)
        ignored = scratch.keep(git.ignoring(sorted(names)))
        yield from ("--ro-bind", ignored, scratch.home / ".config" / "git" / "ignore")
        yield from ("--remount-ro", scratch.plugin_directory)

    def _hidden(self, found: Findings) -> set[Path]:
        hidden = set()
        for name in found.secrets:
            real = self._real(name)
            if real and not self._is_listed(name) and not self._is_listed(real):
                path = self._workspace / real
                if not (path.is_dir() or _is_public(path) or git.is_ref(path)):
                    hidden.add(real)
        # Hiding these would keep nothing from a command, and would break `git commit -a`.
        for repository, names in _by_repository(found, hidden).items():
            held = git.holds(self._workspace / repository, names, bubblewrap())
            hidden -= {repository / name for name in held}
        return hidden

    def _pins(self, found: Findings, hidden: set[Path]) -> Iterator[Mount]:
        """A mount point cannot be renamed, and these directories are guarded for their names."""
        for name in hidden:
            for directory in name.parents:
                if directory.name == ".docker" or has_secret_name(directory.name):
                    sealed = directory.name.startswith(".") and not self._is_venv(directory)
                    yield self._bind(directory, writable=not sealed)
        for name in found.git_directories:
            for directory in (name, *name.parents):
                if directory == name or ".git" in directory.parts:
                    yield self._bind(directory, writable=True)

    def _secrets(self, found: Findings, hidden: set[Path]) -> Iterator[Mount]:
        for name in hidden:
            path = self._workspace / name
            yield path, ("--ro-bind", os.devnull, path)
        for name in found.unreadable:
            yield _empty(self._workspace / name)

    def _git_controls(self, found: Findings) -> Iterator[Mount]:
        for entry in found.git_entries:
            if (self._workspace / entry).is_file():
                yield from self._read_only(entry)
        for directory in found.git_directories:
            hooks = self._workspace / directory / "hooks"
            if not os.path.lexists(hooks) and directory.parent.name != "worktrees":
                yield _empty(hooks)
            # A hook is often a link to a script in the project.
            for link in filter(Path.is_symlink, hooks.glob("*")):
                yield from self._read_only(link)
            for control in git.CONTROLS:
                yield from self._read_only(directory / control)
        for directory, _path, config in self._configs(found):
            for included in git.values(config, "include.path"):
                yield from self._read_only(directory / included)
            for folder in git.values(config, "core.hookspath"):
                # Husky's are in .husky/_, and run those in .husky.
                yield from self._read_only(directory.parent / folder.removesuffix("/_"))

    def _stand_ins(self, found: Findings) -> Iterator[Mount]:
        """Git stops if it cannot read its configuration."""
        for _directory, name, config in self._configs(found):
            if not self._is_listed(name):
                path = self._workspace / name
                yield path, ("--ro-bind", self._scratch.keep(git.without_credentials(config)), path)

    def _configs(self, found: Findings) -> Iterator[tuple[Path, Path, str]]:
        for directory in found.git_directories:
            for name in git.CONFIGS:
                real = self._real(directory / name)
                if real and (path := self._workspace / real).is_file():
                    yield directory, real, os.fsdecode(small_file(path))

    def _read_only(self, name: Path) -> Iterator[Mount]:
        if (real := self._real(name)) and real.parts:
            yield self._bind(real, writable=False)

    def _real(self, name: Path) -> Path | None:
        """Where it leads, if that exists and is in the workspace."""
        try:
            return (self._workspace / name).resolve(strict=True).relative_to(self._workspace)
        except (OSError, RuntimeError, ValueError):
            return None

    def _bind(self, name: Path, *, writable: bool) -> Mount:
        path = self._workspace / name
        return path, ("--bind" if writable else "--ro-bind", path, path)

    def _is_listed(self, name: Path) -> bool:
        return any(map(name.is_relative_to, self._listed))

    def _is_venv(self, directory: Path) -> bool:
        return (self._workspace / directory / "pyvenv.cfg").exists()


def _empty(path: Path) -> Mount:
    return path, ("--tmpfs", path, "--remount-ro", path)


def _is_public(path: Path) -> bool:
    """Whether it only holds certificates, as the bundles do that libraries load."""
    if path.suffix != ".pem":
        return False
    blocks = set(re.findall(rb"-----BEGIN ([^-]+)-----", small_file(path)))
    return bool(blocks) and blocks <= _PUBLIC_BLOCKS


def _by_repository(found: Findings, names: set[Path]) -> dict[Path, list[Path]]:
    """The files of each work tree, relative to it."""
    repositories = {entry.parent for entry in found.git_entries}
    grouped = defaultdict(list)
    for name in names:
        repository = next((each for each in name.parents if each in repositories), None)
        if repository and ".git" not in name.parts:
            grouped[repository].append(name.relative_to(repository))
    return grouped
