"""One source's documents in the index, during one refresh."""

import json
import threading
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from ...core.i18n import _
from ...core.passage import Passage
from .parser import Stopped
from .parsing.messages import Flaw, Parsed
from .progress import MOST_NAMED, Progress

# Raise it when documents are split differently, and all are read again.
EDITION = 1


class Index(Protocol):
    """Blocking, and for any thread. A document without passages still has its version."""

    def replace(
        self, collection: str, name: str, version: str, passages: Sequence[Passage], /
    ) -> object: ...

    def versions(self, collection: str, /) -> dict[str, str]: ...

    def remove(self, collection: str, name: str, /) -> object: ...


class Record(NamedTuple):
    """What is kept as a document's version, so that it changes together with its passages."""

    # Changes when the document does.
    stamp: list[str]
    # For a page, the links that it was the first to show. For a file, the mount that it is on.
    leads: list[str]
    passages: int
    flaw: str
    edition: int = EDITION


class Shelf:
    """For the refreshing thread. Any other may set `stop`, and call `progress`."""

    def __init__(self, index: Index, collection: str) -> None:
        self._index = index
        self._collection = collection
        self._lock = threading.Lock()
        self._unreadable: dict[str, str] = {}
        self.stop = threading.Event()
        self.records: dict[str, Record] = {}
        self.limit = ""

    def load(self) -> None:
        versions = self._index.versions(self._collection)
        self.records = {name: Record(*json.loads(version)) for name, version in versions.items()}

    def stamp(self, name: str) -> list[str]:
        record = self.records.get(name)
        return record.stamp if record and record.edition == EDITION else []

    def put(self, name: str, link: str, parsed: Parsed, stamp: list[str], leads: list[str]) -> None:
        self.go_on()
        passages = [
            Passage(text, title, f"{link}#{anchor.replace(' ', '%20')}" if anchor else link)
            for title, anchor, text in parsed.pieces
        ]
        record = Record(stamp, leads, len(passages), parsed.flaw)
        self._index.replace(self._collection, name, json.dumps(record), passages)
        with self._lock:
            self.records[name] = record

    def remove(self, names: Iterable[str]) -> None:
        for name in self.records.keys() & names:
            self.go_on()
            self._index.remove(self._collection, name)
            with self._lock:
                del self.records[name]

    def cannot_read(self, name: str, cause: str) -> None:
        """For now. What the index has of it stays."""
        with self._lock:
            self._unreadable[name] = cause

    def go_on(self, after: float = 0) -> None:
        if self.stop.wait(after):
            raise Stopped

    def progress(self) -> Progress:
        with self._lock:
            counts = [record.passages for record in self.records.values() if record.passages]
            flaws = {name: record.flaw for name, record in self.records.items() if record.flaw}
            causes = {name: _explain(Flaw(flaw)) for name, flaw in flaws.items()} | self._unreadable
        return Progress(
            documents=len(counts),
            passages=sum(counts),
            unreadable=tuple(sorted(causes.items())[:MOST_NAMED]),
            unreadable_count=len(causes),
            limit=self.limit,
        )


def _explain(flaw: Flaw) -> str:
    return {
        Flaw.BINARY: _("it is not text"),
        Flaw.DAMAGED: _("it is damaged"),
        Flaw.LOCKED: _("it needs a password"),
        Flaw.NO_TEXT: _("it has no text, and may be a scan or need JavaScript"),
        Flaw.TOO_LARGE: _("it is too large"),
        Flaw.TOO_SLOW: _("it takes too long to read"),
        Flaw.TOO_COMPLEX: _("it is too complex, or needs too much memory"),
    }[flaw]
