"""Brings the index up to date with a directory, or with one file."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from ...core.errors import Trouble
from ...core.i18n import _
from ...workspace.paths import is_secret
from .limits import Limits
from .names import format_of, is_passed_over
from .parser import Parser
from .parsing.messages import Format
from .shelf import Shelf

# Where builds go, unless it is a chapter of the docs and so has a front page.
_BUILDS = ("build", "dist", "target", "site", "out")
_FRONT_PAGES = ("index.md", "_index.md", "index.mdx", "index.rst", "index.rst.txt")


class _File(NamedTuple):
    path: Path
    format: Format
    stamp: list[str]
    mount: str


class Directory:
    def __init__(
        self, source: str, shelf: Shelf, parser: Parser, limits: Limits, private: tuple[Path, ...]
    ) -> None:
        self._source = source
        self._shelf = shelf
        self._parser = parser
        self._limits = limits
        self._private = private
        self._entries = 0
        # The names of directories that cannot be listed, and of those that are empty.
        self._closed: list[str] = []
        self._empty: set[str] = set()

    def refresh(self) -> None:
        self._root = Path(os.path.realpath(os.path.expanduser(self._source)))
        if any(map(self._root.is_relative_to, self._private)) or is_secret(self._root / "a"):
            self._shelf.remove(self._shelf.records)
            raise Trouble(_("It is secret or among the bot's own files, which are never indexed."))
        try:
            files = self._list()
        except OSError as error:
            raise Trouble(_("It cannot be opened: %s.") % _cause(error)) from None
        if "" in self._empty:
            raise Trouble(_("It is empty, and may not be mounted."))
        self._shelf.remove([name for name in self._shelf.records if self._is_gone(name, files)])
        for name, file in files.items():
            if file.stamp != self._shelf.stamp(name):
                self._read(name, file)

    def _list(self) -> dict[str, _File]:
        status = self._root.stat()
        if not stat.S_ISDIR(status.st_mode):
            format = format_of(self._source) or ("." not in self._root.name and Format.TEXT)
            if not format or not stat.S_ISREG(status.st_mode):
                raise Trouble(_("It is not Markdown, reStructuredText, text, HTML or PDF."))
            name = _name(os.path.basename(self._source))
            return {name: _File(self._root, format, _stamp(status), "")}
        files: dict[str, _File] = {}
        for name, file in self._walk(self._root, status.st_dev):
            if len(files) == self._limits.documents:
                self._shelf.limit = _("Only its first %d documents are read.") % len(files)
                break
            files[name] = file
        return files

    def _walk(self, root: Path, device: int) -> Iterator[tuple[str, _File]]:
        """Follows no link: what one leads to is either found under its own name, or outside."""
        queue = [(root, "", device, "")]
        for directory, prefix, device, mount in queue:
            self._shelf.go_on()
            if self._entries > self._limits.entries:
                self._shelf.limit = _("Only its first %d files are looked at.") % self._entries
                return
            for entry in self._entries_of(directory, prefix):
                format, is_directory = format_of(entry.name), entry.is_dir(follow_symlinks=False)
                if not (format or is_directory or entry.is_symlink()):
                    continue
                path, name = directory / entry.name, prefix + _name(entry.name)
                if is_passed_over(entry.name) or path in self._private:
                    continue
                try:
                    status = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                except OSError as error:
                    self._cannot_list(name, error)
                    continue
                if is_directory:
                    if not _is_built(path):
                        on = mount if status.st_dev == device else f"{name}/"
                        queue.append((path, f"{name}/", status.st_dev, on))
                elif is_secret(path):
                    continue
                elif entry.is_symlink():
                    leads_out = not Path(os.path.realpath(path)).is_relative_to(root)
                    if leads_out and (format or os.path.isdir(path)):
                        self._shelf.cannot_read(name, _("it is a link that leads outside"))
                elif format and stat.S_ISREG(status.st_mode):
                    yield name, _File(path, format, _stamp(status), mount)

    def _entries_of(self, directory: Path, prefix: str) -> list[os.DirEntry[str]]:
        try:
            entries = sorted(os.scandir(directory), key=lambda entry: entry.name)
        except OSError as error:
            if not prefix:
                raise
            self._cannot_list(prefix, error)
            return []
        self._entries += len(entries)
        if not entries:
            self._empty.add(prefix)
        return entries

    def _cannot_list(self, name: str, error: OSError) -> None:
        self._closed.append(name)
        self._shelf.cannot_read(name, _cause(error))

    def _is_gone(self, name: str, files: dict[str, _File]) -> bool:
        if name in files or name.startswith(tuple(self._closed)):
            return False
        for mount in self._empty.intersection(self._shelf.records[name].leads):
            if not os.path.ismount(self._root / mount):
                self._shelf.cannot_read(mount, _("it is no longer mounted"))
                return False
        return True

    def _read(self, name: str, file: _File) -> None:
        self._shelf.go_on()
        try:
            with open(file.path, "rb", opener=_open_without_links) as stream:
                body = stream.read(min(int(file.stamp[0]), self._limits.document_bytes) + 1) or b""
        except OSError as error:
            self._shelf.cannot_read(name, _cause(error))
            return
        link = re.sub(r"[\0-\x7f]+", lambda run: quote(run[0]), name)
        parsed = self._parser.parse(file.format, link, body)
        self._shelf.put(name, link, parsed, file.stamp, [file.mount])


def _name(name: str) -> str:
    """A name that is not UTF-8 could be neither stored nor said."""
    try:
        return os.fsencode(name).decode()
    except UnicodeError:
        return os.fsencode(name).decode("latin-1")


def _stamp(status: os.stat_result) -> list[str]:
    # A copy that keeps the size and the date still changes the last of these.
    return [str(status.st_size), str(status.st_mtime_ns), str(status.st_ctime_ns)]


def _cause(error: OSError) -> str:
    return (error.strerror or type(error).__name__).lower()


def _is_built(directory: Path) -> bool:
    if directory.name.lower() in _BUILDS:
        return not any(os.path.exists(directory / page) for page in _FRONT_PAGES)
    return os.path.exists(directory / "pyvenv.cfg")


def _open_without_links(path: str | Path, flags: int) -> int:
    """A step at a time, as a directory may have been swapped for a link since the walk."""
    *directories, name = Path(path).parts
    # Where it exists, this needs no right to list the directory.
    step = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
    current = os.open(directories[0], step)
    try:
        for directory in directories[1:]:
            current, previous = os.open(directory, step, dir_fd=current), current
            os.close(previous)
        return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=current)
    finally:
        os.close(current)
