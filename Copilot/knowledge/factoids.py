"""Keeps a copy of a channel's factoids, from Limnoria's Factoids plugin, in the index."""

import contextlib
import sqlite3
import threading
import zlib
from pathlib import Path

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.passage import Passage
from .index import Index

_FACTS = (
    "SELECT key, group_concat(fact, char(10)) FROM keys JOIN relations ON keys.id = key_id"
    " JOIN factoids ON factoids.id = fact_id GROUP BY key"
)


class Factoids:
    """It blocks, and any thread may use it."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._lock = threading.Lock()
        self._read: dict[str, object] = {}

    @staticmethod
    def collection(file: str) -> str:
        # By its channel's directory, so that the bot's own can be moved.
        return f"factoids:{Path(file).parent.name}"

    def refresh(self, file: str) -> None:
        path, name = Path(file), self.collection(file)
        with self._lock:
            try:
                status = path.stat() if path.exists() else None
                stamp = status and (status.st_mtime_ns, status.st_size)
                if self._read.get(file, "") == stamp:
                    return
                facts = _facts(path) if status else []
            except (OSError, sqlite3.Error) as error:
                raise Trouble(_("I can't read the factoids."), detail=f"{path}: {error}") from None
            versions = self._index.versions(name)
            for key, text in facts:
                version = str(zlib.crc32(text.encode(errors="replace")))
                if versions.pop(key, None) != version:
                    self._index.replace(name, key, version, [Passage(text, title=key)])
            for key in versions:
                self._index.remove(name, key)
            self._read[file] = stamp


def _facts(path: Path) -> list[tuple[str, str]]:
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        return database.execute(_FACTS).fetchall()
