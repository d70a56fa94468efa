"""What a conversation's last task changed in a workspace, in a SQLite file of its own.

A task says what it is about to change: its *watch*. Whatever changes there until its next watch is
the task's, and anything else is somebody else's. The watch is stored, so a crash loses nothing.
"""

import contextlib
import json
import os
import shutil
import sqlite3
import stat
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..core.errors import Trouble
from ..core.i18n import _
from . import mirror, tree
from .mirror import Difference, Mirror, Version

PULSE_SECONDS = 0.5
# After the bot has died, the commands of its task go on for a moment.
_GRACE_NANOSECONDS = 2_500_000_000
_MOST_BYTES = 500_000_000
# Even a full journal takes so much more, so that a task's own edits are kept.
_LEAST_ROOM = 10_000_000
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
{mirror.SCHEMA}
CREATE TABLE IF NOT EXISTS tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, label TEXT, began REAL, watch TEXT, since INTEGER,
    cut_off INTEGER DEFAULT 0);
CREATE TABLE IF NOT EXISTS steps (
    id INTEGER PRIMARY KEY, task INTEGER, name BLOB, old_mode INTEGER, old_id TEXT,
    new_mode INTEGER, new_id TEXT, moved TEXT, undone INTEGER DEFAULT 0);
CREATE INDEX IF NOT EXISTS steps_by_name ON steps (task, name);
"""
_STEP = "name, old_mode, old_id, new_mode, new_id, moved, undone"


class Watch(NamedTuple):
    everything: bool = False
    names: tuple[str, ...] = ()


class Step(NamedTuple):
    """A file has several if somebody else changed it between two of the task's calls."""

    name: str
    old: Version
    new: Version
    # The task did not write it, but brought it from somewhere, and it then had this id.
    moved: str
    undone: bool


class Change(NamedTuple):
    task: int
    label: str
    began: float
    # The bot died during a call, and files have changed since.
    cut_off: bool
    steps: list[Step]
    changed_history: bool

    @property
    def files(self) -> list[str]:
        return sorted({each.name for each in self.steps if each.old.is_file or each.new.is_file})


class Journal:
    """Its files start with `stem`. Its methods block, and are called within `transaction`."""

    def __init__(self, stem: Path, workspace: Path, *, create: bool = False) -> None:
        self.workspace = workspace
        self._path = stem.with_suffix(".sqlite3")
        self._pulse = stem.with_suffix(".pulse")
        with self._explained():
            if create:
                stem.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                # Not `touch`: the last pulse tells when an earlier task died.
                for path in (self._pulse, self._path):
                    if not path.exists():
                        os.close(os.open(path, os.O_CREAT, 0o600))
            self._database = sqlite3.connect(
                f"{self._path.absolute().as_uri()}?mode=rw",
                uri=True,
                timeout=60,
                isolation_level=None,
                check_same_thread=False,
            )
            self._database.executescript(_SCHEMA)
        self.mirror = Mirror(self._database, workspace)

    def close(self) -> None:
        self._database.close()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        with self._explained(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def begin(self, label: str) -> int:
        """Returns a new task's id. Only the last change is kept beside it."""
        self.catch_up(final=True)
        run, last = self._database.execute, self._last_task()
        run("DELETE FROM tasks WHERE id IS NOT ?", [last])
        run("DELETE FROM steps WHERE task IS NOT ?", [last])
        run(
            "DELETE FROM contents WHERE id IN (SELECT id FROM contents EXCEPT SELECT id FROM files"
            " EXCEPT SELECT old_id FROM steps EXCEPT SELECT new_id FROM steps)"
        )
        statement = "INSERT INTO tasks (label, began, since) VALUES (?, ?, 0)"
        return run(statement, (label, time.time())).lastrowid or 0

    def watch(self, task: int, new: Watch) -> None:
        """Notes what has changed under the task's watch, which is `new` from now on."""
        self._note(task, new)
        statement = "UPDATE tasks SET watch = ?, since = ? WHERE id = ?"
        stored = json.dumps(new) if any(new) else None
        self._database.execute(statement, (stored, self.pulse(), task))

    def pulse(self) -> int:
        """Says that the task is alive. Returns the time by the clock that stamps files."""
        with contextlib.suppress(OSError):
            os.utime(self._pulse)
        return self._last_pulse()

    def catch_up(self, *, final: bool) -> None:
        """For a call that is under way, or was when the bot died. If `final`, it is over."""
        run = self._database.execute
        for (task,) in run("SELECT id FROM tasks WHERE watch IS NOT NULL").fetchall():
            self._note(task, Watch(), until=self._last_pulse() + _GRACE_NANOSECONDS)
        if final:
            run("UPDATE tasks SET watch = NULL")

    def change(self, task: int | None = None) -> Change | None:
        """That of `task`, or else of the last one that changed anything."""
        run, task = self._database.execute, task or self._last_task()
        row = run("SELECT id, label, began, cut_off FROM tasks WHERE id = ?", [task]).fetchone()
        if row is None:
            return None
        rows = run(f"SELECT {_STEP} FROM steps WHERE task = ? ORDER BY id", [task])
        every = list(map(_step, rows))
        steps = [each for each in every if not tree.is_history(each.name)]
        return Change._make((*row, steps, len(steps) < len(every)))

    def mark_undone(self, task: int, name: str) -> None:
        statement = "UPDATE steps SET undone = 1 WHERE task = ? AND name = ?"
        self._database.execute(statement, (task, os.fsencode(name)))

    def _last_task(self) -> int | None:
        statement = "SELECT max(task) FROM steps WHERE old_id IS NOT '' OR new_id IS NOT ''"
        task: int | None = self._database.execute(statement).fetchone()[0]
        return task

    def _last_pulse(self) -> int:
        try:
            return self._pulse.stat().st_mtime_ns
        except FileNotFoundError:
            return 0

    def _note(self, task: int, new: Watch, *, until: int | None = None) -> None:
        run = self._database.execute
        # Across a reload, a task can end after the next has begun and dropped it.
        if not (row := run("SELECT watch, since FROM tasks WHERE id = ?", [task]).fetchone()):
            return
        stored, since = row
        old = Watch(*json.loads(stored or "[]"))
        stale = self.mirror.stale() if old.everything or new.everything else {}
        own = {*old.names, *(stale if old.everything else ())}
        sizes = dict.fromkeys((*old.names, *new.names), 0) | stale
        for each in self.mirror.refresh(sizes, self._room()):
            if until is not None and _changed_at(self.workspace / each.name) > until:
                run("UPDATE tasks SET cut_off = 1 WHERE id = ?", [task])
            elif each.name in own:
                was_moved = stat.S_ISREG(each.new.mode) and each.written < since
                self._add(task, each, moved=(each.new.id or "unrecorded") if was_moved else "")

    def _add(self, task: int, difference: Difference, *, moved: str) -> None:
        run, name = self._database.execute, os.fsencode(difference.name)
        old, new = difference.old, difference.new
        latest = f"SELECT id, {_STEP} FROM steps WHERE task = ? AND name = ? ORDER BY id DESC"
        if (row := run(latest, (task, name)).fetchone()) and (last := _step(row[1:])).new == old:
            run("DELETE FROM steps WHERE id = ?", row[:1])
            old, moved = last.old, moved or last.moved
        if old != new or new.id is None:
            values = (task, name, *old, *new, moved)
            run(f"INSERT INTO steps (task, {_STEP}) VALUES (?, ?, ?, ?, ?, ?, ?, 0)", values)

    def _room(self) -> int:
        (used,) = self._database.execute(
            "SELECT (page_count - freelist_count) * page_size"
            " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        ).fetchone()
        free = shutil.disk_usage(self._path.parent).free
        return max(min(_MOST_BYTES - int(used), free // 4), _LEAST_ROOM)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            cause = _("I can't keep my record of the changes. The owner can check the disk.")
            raise Trouble(cause, detail=str(error)) from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:
                raise
            self._path.unlink(missing_ok=True)
            cause = _("My record of the changes was damaged, so I have dropped it.")
            raise Trouble(cause, detail=str(error)) from error


def _step(row: tuple[object, ...]) -> Step:
    name, *fields = row
    assert isinstance(name, bytes)
    old, new = Version._make(fields[:2]), Version._make(fields[2:4])
    return Step(os.fsdecode(name), old, new, str(fields[4]), bool(fields[5]))


def _changed_at(path: Path) -> int:
    """For one that is gone, its directory has the time."""
    return next(each for each in (path, *path.parents) if os.path.lexists(each)).lstat().st_ctime_ns
