"""What the rest of the plugin asks of the index."""

import contextlib
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from sqlite3 import Connection

from ...core import late
from ...core.errors import Trouble
from ...core.passage import Passage
from . import strength, writing
from .file import IndexFile
from .hits import Hit, fit
from .model import Embed
from .query import Query, parse
from .ranking import LARGE, Ranking
from .reading import shelves
from .records import KEYS, read_passage, spell


class Index:
    """Passages in collections, each of which holds either named documents or chat lines.

    Every method blocks, may be called from any thread, and raises Trouble if the file fails it.
    Writers take turns; reading waits for none of them. The file is opened at its first use.
    """

    def __init__(self, path: Path, *, semantic: Callable[[], Embed] | None = None) -> None:
        """`semantic` is called in the background, and loads a model that joins the ranking."""
        self._file = IndexFile(path)
        self.meanings = None
        if semantic:
            with late.importing():
                from .meanings import Meanings  # It needs numpy, which comes with the extra.

            self.meanings = Meanings(self._file, semantic)

    @property
    def fault(self) -> Trouble | None:
        """Why the file is not used, once it has proved damaged or newer."""
        return self._file.fault

    def close(self) -> None:
        self._file.close()
        if self.meanings:
            self.meanings.wake()

    def replace(
        self, collection: str, name: str, version: str, passages: Iterable[Passage]
    ) -> None:
        """Adds a document, in place of any other of that name."""
        entries = writing.entries_in_parts(passages)
        with self._changing() as db:
            number = writing.ensure(db, collection, chat=False)
            writing.add_document(db, number, name, version, entries)

    def append(self, collection: str, passages: Iterable[Passage]) -> None:
        """Adds chat lines, in the order in which they were said."""
        if entries := list(map(writing.entry, passages)):
            with self._file.writing() as db:
                writing.add(db, writing.ensure(db, collection, chat=True), None, entries)

    def remove(self, collection: str, name: str) -> None:
        """The document is no longer found, but the file has traces of it until an erasure."""
        with self._changing() as db:
            if number := writing.find(db, collection):
                writing.remove_document(db, number, name)

    def erase(self, *collections: str) -> None:
        with self._erasing(collections) as (db, numbers):
            for number in numbers:
                writing.drop(db, number)

    def erase_before(self, at: float, collections: Iterable[str]) -> None:
        """Passages without a time stay."""
        with self._erasing(collections) as (db, numbers):
            for number in numbers:
                writing.remove_where(db, number, "at > 0 AND at < ?", at)

    def erase_person(self, keys: Iterable[str], collections: Iterable[str] | None = None) -> None:
        """Erases the passages that have any of these keys, by default in every collection."""
        theirs = (
            f"EXISTS (SELECT 1 FROM json_each(passage, '{KEYS}')"
            " WHERE value IN (SELECT value FROM json_each(?)))"
        )
        wanted = spell(list(keys))
        with self._erasing(collections) as (db, numbers):
            for number in numbers:
                writing.remove_where(db, number, theirs, wanted)

    def shred(self) -> None:
        """Leaves no trace of what was removed, replaced or erased, or else raises Trouble.

        Every erasure ends with this, so it also finishes one that a crash or a full disk cut
        short. If there are traces it rewrites the file, which takes as much space again.
        """
        with self._file.alone() as db:
            writing.shred(db)

    def collections(self) -> dict[str, int]:
        """With the number of passages in each."""
        with self._file.reading() as db:
            rows = db.execute("SELECT name, count FROM collections ORDER BY name")
            return {json.loads(name): count for name, count in rows}

    def versions(self, collection: str) -> dict[str, str]:
        """Of its documents, by name."""
        with self._file.reading() as db:
            rows = db.execute(
                "SELECT name, version FROM documents WHERE collection = ?",
                (writing.find(db, collection),),
            )
            return {json.loads(name): json.loads(version) for name, version in rows}

    def lines(self, collection: str, since: float = 0, *, most: int = 1000) -> list[Passage]:
        """The latest passages from that time on, oldest first."""
        with self._file.reading() as db:
            rows = db.execute(
                "SELECT passage FROM passages WHERE collection = ? AND at >= ?"
                " ORDER BY at DESC, id DESC LIMIT ?",
                (writing.find(db, collection), since, max(most, 0)),
            ).fetchall()
        return [read_passage(record) for (record,) in reversed(rows)]

    def search(
        self,
        query: str | Query,
        collections: Iterable[str],
        *,
        since: float = 0,
        most_bytes: int = 3000,
        admit: Callable[[Passage], bool] = lambda passage: True,
        strong: bool = False,
        sure: bool = False,
    ) -> list[Hit]:
        """Best first. The sizes of the hits add up to at most `most_bytes`.

        Passages from before `since` are left out, but not those without a time. With `strong`,
        it returns only what is worth offering unasked, which for small talk is nothing. With
        `sure`, it returns only what is worth answering from unasked.
        """
        parsed = query if isinstance(query, Query) else parse(query)
        choose = strength.sure if sure else strength.strong if strong else None
        if not parsed.weights or (choose and parsed.small_talk):
            return []
        with self._file.reading() as db:
            searched = shelves(db, collections, since, admit)
            nearest = {}
            if self.meanings and parsed.latin:
                firsts = {shelf.number: shelf.first for shelf in searched}
                nearest = self.meanings.nearest(parsed.text, firsts)
            share = 1 / max(sum(shelf.count > LARGE for shelf in searched), len(searched) / 8, 1)
            matches = []
            for shelf in searched:
                ranking = Ranking(shelf, parsed, share)
                found = ranking.matches(nearest.get(shelf.number, {}))
                matches.append(choose(found, ranking, parsed) if choose else found)
        return fit(matches, parsed.weights, most_bytes)

    @contextlib.contextmanager
    def _changing(self) -> Iterator[Connection]:
        with self._file.writing() as db:
            yield db
        if self.meanings:
            self.meanings.wake()

    @contextlib.contextmanager
    def _erasing(self, collections: Iterable[str] | None) -> Iterator[tuple[Connection, set[int]]]:
        with self._changing() as db:
            names = self.collections() if collections is None else collections
            yield db, {number for name in names if (number := writing.find(db, name))}
        self.shred()
