"""The SQLite file: its schema, its version, and what happens when it fails."""

import contextlib
import sqlite3
import threading
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log

# The file n.sql takes the database from version n - 1 to n. A released one never changes.
_SCHEMA = Path(__file__).with_name("schema")
VERSION = max(int(path.stem) for path in _SCHEMA.glob("*.sql"))


@dataclass
class Transaction:
    saved: bool = True


class Database:
    """One connection that any thread may use.

    Once the file proves unusable, `fault` says why and nothing more is written to it.
    """

    def __init__(self, path: Path, log: Log) -> None:
        self.fault: Trouble | None = None
        self._path = path
        self._log = log
        self.lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._writes_fail = False
        self._transaction: Transaction | None = None
        self._owed: dict[Hashable, tuple[str, tuple[object, ...]]] = {}
        try:
            self._open()
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def _open(self) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        connection = sqlite3.connect(
            self._path, timeout=0.1, isolation_level=None, check_same_thread=False
        )
        self._connection = connection
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise sqlite3.NotSupportedError(f"schema version {version}")
        # These survive the death of the process without a disk sync for every write.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA secure_delete = ON")
        for number in range(version + 1, VERSION + 1):
            script = (_SCHEMA / f"{number}.sql").read_text()
            connection.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")

    def _give_up(self, error: Exception) -> None:
        if isinstance(error, sqlite3.NotSupportedError):
            cause = _("My database, %s, is from a newer version. The owner can upgrade the plugin.")
        elif isinstance(error, OSError | sqlite3.OperationalError):
            cause = _(
                "I can't open my database, %s. The owner can check the disk's space and "
                "permissions, then reload Copilot."
            )
        else:
            cause = _(
                "My database, %s, is damaged, and I have left it as it is. The owner can "
                "restore it or move it away, then reload Copilot."
            )
        self.fault = Trouble(cause % self._path.name)
        self._log.warning(f"{self.fault} ({self._path}: {error})")
        if self._connection:
            self._connection.close()
            self._connection = None

    def _execute(self, statement: str, values: tuple[object, ...]) -> list[Any] | None:
        with self.lock:
            transaction = self._transaction or Transaction()
            # After a failure SQLite may have rolled back, and the rest would be saved alone.
            if self._connection is None or not transaction.saved:
                transaction.saved = False
                return None
            try:
                cursor = self._connection.execute(statement, values)
                self._writes_fail &= cursor.rowcount <= 0
                return cursor.fetchall()
            except sqlite3.OperationalError as error:
                # A full disk or a lock passes, so the agent goes on from memory meanwhile.
                if not self._writes_fail:
                    self._log.warning(f"Cannot save to {self._path}: {error}")
                self._writes_fail = True
            except sqlite3.DatabaseError as error:
                if type(error) is not sqlite3.DatabaseError:
                    raise
                self._give_up(error)
            transaction.saved = False
            return None

    def read(self, statement: str, *values: object) -> list[Any]:
        return self._execute(statement, values) or []

    def write(self, statement: str, *values: object) -> bool:
        """Returns whether the change was saved."""
        with self.lock:
            self._catch_up()
            return self._execute(statement, values) is not None

    def record(self, row: Hashable, statement: str, *values: object) -> bool:
        """Writes what has happened already, so a failure is made up for once the disk allows.

        Of those that wait, only the latest for each `row` is kept.
        """
        with self.lock:
            self._owed.pop(row, None)
            if not (saved := self.write(statement, *values)):
                self._owed[row] = statement, values
            return saved

    def _catch_up(self) -> None:
        # Within a transaction, they might be rolled back with it.
        while self._owed and not self._transaction:
            row = next(iter(self._owed))
            if self._execute(*self._owed[row]) is None:
                return
            del self._owed[row]

    @property
    def saving(self) -> bool:
        return not self._writes_fail

    @property
    def changes(self) -> int:
        """How many rows have been written or deleted so far."""
        return self._connection.total_changes if self._connection else 0

    @contextlib.contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """The writes within are saved together or not at all. Afterwards it tells which."""
        with self.lock:
            self._catch_up()
            self._transaction = transaction = Transaction()
            try:
                self.write("BEGIN IMMEDIATE")
                yield transaction
                self.write("COMMIT")
            finally:
                self._transaction = None
                if self._connection and self._connection.in_transaction:
                    self._connection.rollback()

    def shred(self) -> bool:
        """Deleted rows linger in the write-ahead log until it is emptied. Returns if it was."""
        return self.read("PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)]

    def rewrite(self) -> bool:
        """Pages also keep stale copies of rows that once moved. This is slow, but leaves none."""
        return self.write("VACUUM") and self.shred()

    def close(self) -> None:
        with self.lock:
            self._catch_up()
            if self._connection:
                self._connection.close()
                self._connection = None
