"""A copy of a workspace's files in SQLite. A command does not say what it will change, so what
was there has to be known beforehand. Only files with a new time stamp are read again."""

import contextlib
import hashlib
import itertools
import os
import sqlite3
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from . import tree
from .paths import LARGEST_FILE

SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    directory BLOB, name BLOB, stamp INTEGER, mode INTEGER, id TEXT, PRIMARY KEY (directory, name)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS contents (id TEXT PRIMARY KEY, content BLOB);
"""
# A file that changed this lately may change again without getting a new time stamp.
_SETTLED_NANOSECONDS = 2 * 10**9
_UNSETTLED = 0


class Version(NamedTuple):
    """What is under a name. With no mode, nothing."""

    mode: int = 0
    # Git's id of the content. It is empty for a directory, and None if the content is not kept.
    id: str | None = ""

    @property
    def is_file(self) -> bool:
        """Or a link."""
        return bool(self.mode) and not stat.S_ISDIR(self.mode)


class Difference(NamedTuple):
    name: str
    old: Version
    new: Version
    # In nanoseconds, the time that the file gives for its last change. A move keeps it.
    written: int


class Mirror:
    def __init__(self, database: sqlite3.Connection, workspace: Path) -> None:
        self._database = database
        self._workspace = workspace

    def stale(self) -> dict[str, int]:
        """The names that may have changed, with their sizes."""
        run, found = self._database.execute, {}
        unseen = {each for (each,) in run("SELECT DISTINCT directory FROM files")}

        def compare(directory: str, statuses: Mapping[str, os.stat_result]) -> None:
            key = os.fsencode(directory)
            unseen.discard(key)
            stamps = dict(run("SELECT name, stamp FROM files WHERE directory = ?", (key,)))
            for name, status in statuses.items():
                if stamps.pop(os.fsencode(name), None) != _stamp(status):
                    found[os.path.join(directory, name)] = status.st_size
            found.update((os.path.join(directory, os.fsdecode(name)), 0) for name in stamps)

        for directory, statuses in tree.walk(self._workspace):
            compare(directory, statuses)
        for key in list(unseen):
            compare(os.fsdecode(key), {})
        return found

    def refresh(self, sizes: Mapping[str, int], room: int) -> Iterator[Difference]:
        """Reads those names again. If they exceed `room` bytes, the largest are not kept."""
        ordered = sorted(sizes.values())
        fitting = sum(total <= room for total in itertools.accumulate(ordered))
        most = min([LARGEST_FILE, *(size - 1 for size in ordered[fitting : fitting + 1])])
        names = sorted(name.rpartition("/")[::2] for name in sizes)
        for above, group in itertools.groupby(names, lambda name: name[0]):
            # Of what cannot be looked at, nothing new is known.
            with contextlib.suppress(OSError), tree.opened(self._workspace, above) as directory:
                for _above, last in group:
                    if difference := self._refresh(directory, above, last, most):
                        yield difference

    def entry(self, version: Version) -> tree.Entry:
        if not version.id:
            return tree.Entry(version.mode, None if version.id is None else b"")
        statement = "SELECT content FROM contents WHERE id = ?"
        return tree.Entry(version.mode, *self._database.execute(statement, [version.id]).fetchone())

    def files(self) -> Iterable[tuple[str, str | None]]:
        """Each name, with the id of its content."""
        rows = self._database.execute("SELECT directory, name, id FROM files")
        return ((os.fsdecode(os.path.join(above, last)), id_) for above, last, id_ in rows)

    def _refresh(
        self, directory: int | None, above: str, last: str, most: int
    ) -> Difference | None:
        run, key = self._database.execute, (os.fsencode(above), os.fsencode(last))
        where = "FROM files WHERE directory = ? AND name = ?"
        stamp, *known = run(f"SELECT stamp, mode, id {where}", key).fetchone() or (None, 0, "")
        name, old = os.path.join(above, last), Version(*known)
        if not (status := tree.status_of(directory, last)):
            run(f"DELETE {where}", key)
            return Difference(name, old, Version(), 0) if old.mode else None
        new = self._keep(tree.read(directory, last, status, most))
        is_fresh = time.time_ns() - status.st_ctime_ns < _SETTLED_NANOSECONDS
        kept = _UNSETTLED if is_fresh and new.id else _stamp(status)
        run("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", (*key, kept, *new))
        same = stamp == _stamp(status) if None in (old.id, new.id) else old == new
        return None if same else Difference(name, old, new, status.st_mtime_ns)

    def _keep(self, entry: tree.Entry) -> Version:
        if entry.content is None or stat.S_ISDIR(entry.mode):
            return Version(entry.mode, None if entry.content is None else "")
        id_ = content_id(entry.content)
        self._database.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (id_, entry.content))
        return Version(entry.mode, id_)


def content_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def _stamp(status: os.stat_result) -> int:
    if stat.S_ISDIR(status.st_mode):
        return status.st_mode
    return hash((status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino))
