"""Lists, reads and replaces a workspace's files, and follows no link on the way.

A name is relative to the workspace. All of this blocks on the disk.
"""

import contextlib
import os
import re
import secrets
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from . import git
from .paths import LARGEST_FILE

_GENERATED = frozenset(
    {".venv", ".tox", "node_modules", "__pycache__"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".cache"}
)
# Beside one of these, `target` is generated too.
_BUILD_FILES = frozenset({"Cargo.toml", "pom.xml", "build.sbt"})
_HISTORY = ("HEAD", "packed-refs", "refs", "reftable")
_IN_HISTORY = re.compile(rf"/\.git/(?:(?:modules|worktrees)/.+/)?(?:{'|'.join(_HISTORY)})/")


class Entry(NamedTuple):
    """A file, a directory, or a link with its target as `content`. With no mode, nothing."""

    mode: int = 0
    # None if it is too large, unreadable or no ordinary file.
    content: bytes | None = b""


def is_history(name: str) -> bool:
    """Whether it changes when git commits, or switches to another branch."""
    return bool(_IN_HISTORY.search(f"/{name}/"))


def walk(workspace: Path) -> Iterator[tuple[str, dict[str, os.stat_result]]]:
    """Each directory with what is in it, less caches and most of git's own files."""
    waiting = [""]
    while waiting:
        directory, found = waiting.pop(), {}
        for entry in _entries(workspace, directory):
            try:
                found[entry.name] = status = entry.stat(follow_symlinks=False)
            except OSError:
                continue
            if stat.S_ISDIR(status.st_mode):
                waiting.append(os.path.join(directory, entry.name))
        yield directory, found


def _entries(workspace: Path, directory: str) -> list[os.DirEntry[str]]:
    try:
        entries = {entry.name: entry for entry in os.scandir(f"{workspace}/{directory}")}
        if git.is_directory(directory, entries):
            history = _HISTORY if ".git" in directory.split("/") else ()
            kept = (*git.CONTROLS, "modules", "worktrees", *history)
            return [entries[name] for name in kept if name in entries]
        generated = _GENERATED if _BUILD_FILES.isdisjoint(entries) else _GENERATED | {"target"}
        for name in generated.intersection(entries):
            if entries[name].is_dir(follow_symlinks=False):
                del entries[name]
    except OSError:
        return []
    return list(entries.values())


@contextlib.contextmanager
def opened(workspace: Path, directory: str) -> Iterator[int | None]:
    """Its descriptor, or None if it is missing, or it or one above it is no real directory."""
    descriptor: int | None = os.open(workspace, os.O_DIRECTORY)
    try:
        for part in filter(None, directory.split("/")):
            if (above := descriptor) is None:
                break
            is_real = (found := status_of(above, part)) and stat.S_ISDIR(found.st_mode)
            flags = os.O_DIRECTORY | os.O_NOFOLLOW
            descriptor = os.open(part, flags, dir_fd=above) if is_real else None
            os.close(above)
        yield descriptor
    finally:
        if descriptor is not None:
            os.close(descriptor)


def status_of(directory: int | None, name: str) -> os.stat_result | None:
    try:
        return None if directory is None else os.lstat(name, dir_fd=directory)
    except FileNotFoundError:
        return None


def read(
    directory: int | None, name: str, status: os.stat_result | None, most: int = LARGEST_FILE
) -> Entry:
    if status is None:
        return Entry()
    mode = status.st_mode
    if stat.S_ISDIR(mode):
        return Entry(mode)
    with contextlib.suppress(OSError):
        if stat.S_ISLNK(mode):
            return Entry(mode, os.readlink(os.fsencode(name), dir_fd=directory))
        if stat.S_ISREG(mode) and status.st_size <= most:
            descriptor = os.open(name, os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=directory)
            try:
                content = os.read(descriptor, status.st_size + 1)
            finally:
                os.close(descriptor)
            # Otherwise it is being written.
            if len(content) == status.st_size:
                return Entry(mode, content)
    return Entry(mode, None)


def look(workspace: Path, name: str) -> Entry:
    above, _slash, last = name.rpartition("/")
    with opened(workspace, above) as directory:
        return read(directory, last, status_of(directory, last))


def replace(workspace: Path, name: str, old: Entry, new: Entry) -> None:
    """Raises OSError unless `old` is what is there. A directory goes only if it is empty."""
    above, _slash, last = name.rpartition("/")
    was_directory, is_directory = stat.S_ISDIR(old.mode), stat.S_ISDIR(new.mode)
    with opened(workspace, name if was_directory and is_directory else above) as directory:
        if directory is None:
            raise FileNotFoundError(name)
        if was_directory and is_directory:
            os.fchmod(directory, stat.S_IMODE(new.mode))
            return
        spare = f".copilot-{secrets.token_hex(8)}"
        try:
            if new.mode:
                _make(directory, spare, new, status_of(directory, last) or os.fstat(directory))
            if read(directory, last, status_of(directory, last)) != old:
                raise FileExistsError(name)
            if old.mode and (was_directory or is_directory or not new.mode):
                _remove(directory, last, old)
            if new.mode:
                os.rename(spare, last, src_dir_fd=directory, dst_dir_fd=directory)
        finally:
            with contextlib.suppress(FileNotFoundError):
                _remove(directory, spare, new)


def _make(directory: int, name: str, entry: Entry, like: os.stat_result) -> None:
    assert entry.content is not None
    if stat.S_ISLNK(entry.mode):
        os.symlink(entry.content, name, dir_fd=directory)
        return
    if stat.S_ISDIR(entry.mode):
        os.mkdir(name, 0o700, dir_fd=directory)
        descriptor = os.open(name, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=directory)
    else:
        descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=directory)
    try:
        if entry.content:
            with open(descriptor, "wb", closefd=False) as file:
                file.write(entry.content)
        with contextlib.suppress(PermissionError):
            os.fchown(descriptor, like.st_uid, like.st_gid)
        # It may have another owner now, whose rights it must not lend.
        unsafe = stat.S_ISUID | stat.S_ISGID if stat.S_ISREG(entry.mode) else 0
        os.fchmod(descriptor, stat.S_IMODE(entry.mode) & ~unsafe)
    finally:
        os.close(descriptor)


def _remove(directory: int, name: str, entry: Entry) -> None:
    (os.rmdir if stat.S_ISDIR(entry.mode) else os.unlink)(name, dir_fd=directory)
