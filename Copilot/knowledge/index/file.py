"""An SQLite file of the index: one writer, any number of readers, and what happens on a fault."""

import contextlib
import json
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path

from ...core.errors import Trouble
from ...core.i18n import _

VERSION = 1
_SCHEMA = Path(__file__).with_name("schema") / "1.sql"
# For how long an erasure waits for searches to let go of the write-ahead log.
_PATIENCE_SECONDS = 5


class IndexFile:
    """Once it proves damaged or newer, `fault` says so and every use raises that."""

    def __init__(self, path: Path) -> None:
        self.fault: Trouble | None = None
        self._path = path.absolute()
        self._write_lock = threading.RLock()
        self._writer: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        self._idle: list[sqlite3.Connection] = []
        self._ready = False

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A connection that sees one state of the file, whatever is being written."""
        with self.explained():
            with self._lock:
                self._prepare()
                connection = self._idle.pop() if self._idle else self._connect("ro")
            try:
                connection.execute("BEGIN")
                yield connection
            finally:
                connection.rollback()
                with self._lock:
                    if self.fault:
                        connection.close()
                    else:
                        self._idle.append(connection)

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """What is written within is saved together or not at all."""
        with self.alone() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    @contextlib.contextmanager
    def alone(self) -> Iterator[sqlite3.Connection]:
        """The writer's connection, outside any transaction."""
        with self._write_lock, self.explained():
            if self._writer is None:
                # Or damage that lies deep in the file would be found only after writing to it.
                with self.reading() as reader:
                    (verdict,) = reader.execute("PRAGMA quick_check(1)").fetchone()
                    if verdict != "ok":
                        raise sqlite3.DatabaseError(verdict)
                self._writer = self._connect("rw")
                self._writer.executescript(
                    "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
                    "PRAGMA journal_size_limit = 8000000"
                )
            yield self._writer

    def close(self) -> None:
        """Breaks off what is being written."""
        with self._lock:
            self.fault = self.fault or Trouble(_("My search index is closed."))
            while self._idle:
                self._idle.pop().close()
        # Only if it is at work: an interrupted connection leaves its log behind when it closes.
        while not self._write_lock.acquire(timeout=0.05):
            with self._lock:
                if self._writer:
                    self._writer.interrupt()
        with self._lock:
            if self._writer:
                self._writer.close()
                self._writer = None
        self._write_lock.release()

    def _connect(self, mode: str) -> sqlite3.Connection:
        return sqlite3.connect(
            f"{self._path.as_uri()}?mode={mode}",
            uri=True,
            timeout=_PATIENCE_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )

    def _prepare(self) -> None:
        if self._ready:
            return
        if not self._path.exists():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
        with contextlib.closing(self._connect("ro")) as connection:
            version, tables = connection.execute(
                "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
            ).fetchone()
        if version > VERSION:
            raise sqlite3.NotSupportedError(f"schema version {version}")
        if version < VERSION:
            if tables:
                raise sqlite3.DatabaseError("it is some other database")
            with contextlib.closing(self._connect("rw")) as connection:
                connection.executescript(
                    f"PRAGMA journal_mode = WAL; BEGIN; {_SCHEMA.read_text()}"
                    f"PRAGMA user_version = {VERSION}; COMMIT"
                )
        self._ready = True

    @contextlib.contextmanager
    def explained(self) -> Iterator[None]:
        """What fails within is laid to this file."""
        if self.fault:
            raise Trouble(str(self.fault), detail=self.fault.detail)
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except (OSError, sqlite3.Error, json.JSONDecodeError) as error:
            raise self._trouble(error) from error

    def _trouble(self, error: Exception) -> Trouble:
        passes = isinstance(error, OSError | sqlite3.OperationalError)
        if passes:
            cause = _(
                "I can't use my search index, %s. The owner can check the disk's space and "
                "permissions."
            )
        elif isinstance(error, sqlite3.NotSupportedError):
            cause = _(
                "My search index, %s, is from a newer version. The owner can upgrade the plugin."
            )
        else:
            cause = _(
                "My search index, %s, is damaged, and I have left it as it is. The owner can "
                "restore it or move it away, then reload Copilot."
            )
        trouble = Trouble(cause % self._path.name, detail=f"{self._path}: {error}")
        if not passes:
            self.fault = trouble
        return self.fault or trouble
