"""What the rest of the plugin asks of the index."""

import contextlib
import heapq
import json
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from ...core import late
from ...core.errors import Trouble, attempt_all
from ...core.passage import Passage
from . import strength, writing
from .file import IndexFile
from .hits import Hit, fit
from .model import Embed
from .query import Query, parse
from .ranking import LARGE, Ranking
from .reading import shelves
from .records import KEYS, read_passage, spell

# Takes something out of the collection with that number.
_Erase = Callable[[Connection, int], None]


class Index:
    """Passages in collections, each of which holds either named documents or chat lines.

    The lines have a file of their own. They can be many, and an erasure rewrites a whole file. They
    are also all that cannot be indexed anew.

    Every method blocks, may be called from any thread, and raises Trouble if a file fails it.
    Writers take turns; reading waits for none of them. A file is opened at its first use.
    """

    def __init__(self, directory: Path, *, semantic: Callable[[], Embed] | None = None) -> None:
        """`semantic` is called in the background, and loads a model that joins the ranking."""
        self._documents = IndexFile(directory / "index.sqlite3")
        self._history = IndexFile(directory / "history.sqlite3")
        self._files = self._history, self._documents
        self.meanings = None
        if semantic:
            with late.importing():
                from .meanings import Meanings  # It needs numpy, which comes with the extra.

            self.meanings = Meanings(self._documents, semantic)

    @property
    def fault(self) -> Trouble | None:
        """Why one of the files is not used, once it has proved damaged or newer."""
        return self._history.fault or self._documents.fault

    def close(self) -> None:
        for file in self._files:
            file.close()
        if self.meanings:
            self.meanings.wake()

    def replace(
        self, collection: str, name: str, version: str, passages: Iterable[Passage]
    ) -> None:
        """Adds a document, in place of any other of that name."""
        entries = writing.entries_in_parts(passages)
        with self._changing(self._documents) as db:
            writing.add_document(db, writing.ensure(db, collection), name, version, entries)

    def append(self, collection: str, passages: Iterable[Passage]) -> None:
        """Adds chat lines, in the order in which they were said."""
        if entries := list(map(writing.entry, passages)):
            with self._history.writing() as db:
                writing.add(db, writing.ensure(db, collection), None, entries)

    def remove(self, collection: str, name: str) -> None:
        """The document is no longer found, but the file has traces of it until an erasure."""
        with self._changing(self._documents) as db:
            if number := writing.find(db, collection):
                writing.remove_document(db, number, name)

    def erase(self, *collections: str) -> None:
        self._erase(collections, writing.drop)

    def erase_before(self, at: float, collections: Iterable[str]) -> None:
        """Passages without a time stay."""
        self._erase(collections, _older(at))

    def expire(self, before: Mapping[str, float], others_before: float) -> None:
        """Erases chat lines up to the time for their collection, or else `others_before`."""
        with self._history.writing() as db:
            for name, number in writing.numbers(db).items():
                if at := before.get(name, others_before):
                    _older(at)(db, number)
        _shred(self._history)

    def erase_person(self, keys: Iterable[str], collections: Iterable[str] | None = None) -> None:
        """Erases the passages that have any of these keys, by default in every collection."""
        theirs = (
            f"EXISTS (SELECT 1 FROM json_each(passage, '{KEYS}')"
            " WHERE value IN (SELECT value FROM json_each(?)))"
        )
        wanted = spell(list(keys))
        self._erase(collections, partial(writing.remove_where, condition=theirs, value=wanted))

    def shred(self) -> None:
        """Leaves no trace of what was removed, replaced or erased, or else raises Trouble.

        Every erasure ends with this, so it also finishes one that a crash or a full disk cut
        short. It rewrites a file that has traces, which takes as much space again.
        """
        attempt_all(partial(_shred, file) for file in self._files)

    def collections(self, *, chat: bool = True) -> dict[str, int]:
        """With the number of passages in each."""
        rows = []
        for file in self._files if chat else [self._documents]:
            with file.reading() as db:
                rows += db.execute("SELECT name, count FROM collections").fetchall()
        return {json.loads(name): count for name, count in sorted(rows)}

    def versions(self, collection: str) -> dict[str, str]:
        """Of its documents, by name."""
        with self._documents.reading() as db:
            rows = db.execute(
                "SELECT name, version FROM documents WHERE collection = ?",
                (writing.find(db, collection),),
            )
            return {json.loads(name): json.loads(version) for name, version in rows}

    def lines(self, collection: str, since: float = 0, *, most: int = 1000) -> list[Passage]:
        """The latest chat lines from that time on, oldest first."""
        with self._history.reading() as db:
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
        only_best: Container[str] = (),
    ) -> list[Hit]:
        """Best first. The sizes of the hits add up to at most `most_bytes`.

        Passages from before `since` are left out, but not those without a time. With `strong`,
        it returns only what is worth offering unasked, which for small talk is nothing. With
        `sure`, it returns only what is worth answering from unasked. Of the collections in
        `only_best` it returns one passage at most.
        """
        parsed = query if isinstance(query, Query) else parse(query)
        choose = strength.sure if sure else strength.strong if strong else None
        if not parsed.weights or (choose and parsed.small_talk):
            return []
        names = list(collections)
        with self._documents.reading() as documents, self._history.reading() as history:
            with self._documents.explained():
                searched = shelves(documents, names, since, admit, chat=False)
            nearest = {}
            if self.meanings and parsed.latin:
                firsts = {shelf.number: shelf.first for shelf in searched}
                nearest = self.meanings.nearest(parsed.text, firsts)
            searched += shelves(history, names, since, admit, chat=True)
            searched.sort(key=lambda shelf: shelf.name)
            share = 1 / max(sum(shelf.count > LARGE for shelf in searched), len(searched) / 8, 1)
            matches = []
            for shelf in searched:
                with (self._history if shelf.chat else self._documents).explained():
                    ranking = Ranking(shelf, parsed, share)
                    found = ranking.matches({} if shelf.chat else nearest.get(shelf.number, {}))
                    found = choose(found, ranking, parsed) if choose else found
                if shelf.name in only_best:
                    found = heapq.nlargest(1, found, key=lambda each: (each.score, each.stored.id))
                matches.append(found)
        return fit(matches, parsed.weights, most_bytes)

    @contextlib.contextmanager
    def _changing(self, file: IndexFile) -> Iterator[Connection]:
        with file.writing() as db:
            yield db
        if self.meanings:
            self.meanings.wake()

    def _erase(self, collections: Iterable[str] | None, erase: _Erase) -> None:
        """In one file even if the other fails."""
        names = None if collections is None else set(collections)

        def erase_in(file: IndexFile) -> None:
            with self._changing(file) as db:
                for name, number in writing.numbers(db).items():
                    if names is None or name in names:
                        erase(db, number)
            _shred(file)

        attempt_all(partial(erase_in, file) for file in self._files)


def _older(at: float) -> _Erase:
    return partial(writing.remove_where, condition="at > 0 AND at < ?", value=at)


def _shred(file: IndexFile) -> None:
    with file.alone() as db:
        writing.shred(db)
