"""Finds passages by what they mean. A thread of its own loads the model and has it read them."""

import re
import threading
from collections.abc import Callable

import numpy
from numpy.typing import NDArray

from ...core.errors import Trouble
from ...core.i18n import _
from ...core.passage import Passage
from ...text.plain import legal
from .file import IndexFile
from .model import Embed
from .records import read_passage
from .terms import own_heading

_DIMENSIONS = 384
_BATCH = 64
# A manual has long passages, of which few fit.
_NEAREST, _NEAREST_OF_MANY = 60, 24
# So many are compared in full. The signs of their vectors pick them, at a 32nd of the reading.
_COMPARED = 1500
# What a heading's own meaning weighs beside that of the whole passage, in which it drowns.
_HEADING = 0.5
# A typical passage is somewhat like every question. This much of that is taken off.
_TYPICAL = 0.5
# A long question costs time, and says what it is about early on.
_QUERY_CHARACTERS = 250
_RETRY_SECONDS = 600
_URL_START = re.compile(r"https?://\S{,200}/(?=\w)")


def _readable(text: str) -> str:
    """Only the end of a URL says what it is about."""
    return _URL_START.sub("", legal(text))


def _meaning(passage: Passage, embed: Embed) -> NDArray[numpy.float32]:
    vector = embed(_readable(f"{passage.title}: {passage.text}".removeprefix(": ")))
    if heading := own_heading(passage):
        vector = vector + _HEADING * embed(_readable(heading))
    return vector / numpy.linalg.norm(vector)


class _Vectors:
    def __init__(self, ids: NDArray[numpy.int64], rows: NDArray[numpy.float32]) -> None:
        self.ids, self.rows = ids, rows
        # What all passages of a manual share would make many signs alike.
        self._centre = rows.mean(axis=0)
        self._signs = self._signs_of(rows).T.copy()

    def nearest(self, wanted: NDArray[numpy.float32], first: int) -> dict[int, float]:
        start = self.ids.searchsorted(first)
        unlike = numpy.bitwise_count(self._signs[:, start:] ^ self._signs_of(wanted)[:, None])
        near = start + unlike.sum(axis=0, dtype=numpy.uint16).argsort(kind="stable")[:_COMPARED]
        # Not @, for which BLAS keeps threads spinning on every core.
        likeness = numpy.einsum("ij,j->i", self.rows[near], wanted - _TYPICAL * self._centre)
        likeness += _TYPICAL * self._centre.dot(self._centre)
        best = (-likeness).argsort()[: _NEAREST if len(near) < _COMPARED else _NEAREST_OF_MANY]
        return dict(zip(self.ids[near[best]].tolist(), likeness[best].tolist(), strict=True))

    def _signs_of(self, vectors: NDArray[numpy.float32]) -> NDArray[numpy.uint64]:
        return numpy.packbits(vectors > self._centre, axis=-1).view(numpy.uint64)


class Meanings:
    def __init__(self, file: IndexFile, load: Callable[[], Embed]) -> None:
        self.fault: Trouble | None = None
        self._file = file
        self._load = load
        self._embed: Embed | None = None
        # By collection. Replaced whole, so that searches need no lock.
        self._vectors: dict[int, _Vectors] = {}
        self._changed = threading.Condition()
        self._wanted = self._busy = True
        threading.Thread(target=self._run, name="Copilot embedder", daemon=True).start()

    @property
    def settled(self) -> bool:
        """Whether the model has read all that there is."""
        with self._changed:
            return not (self._wanted or self._busy or self.fault)

    def wake(self) -> None:
        """The file has changed, or is closed."""
        with self._changed:
            self._wanted = True
            self._changed.notify()

    def nearest(self, text: str, firsts: dict[int, int]) -> dict[int, dict[int, float]]:
        """For these collections, from these ids on: the nearest passages and their likeness."""
        vectors = self._vectors
        if not (self._embed and (known := firsts.keys() & vectors)):
            return {}
        wanted = self._embed(_readable(text)[:_QUERY_CHARACTERS])
        return {number: vectors[number].nearest(wanted, firsts[number]) for number in known}

    def _run(self) -> None:
        while not self._file.fault:
            with self._changed:
                self._wanted, self._busy = False, True
            try:
                self._embed = self._embed or self._load()
                self._refresh()
                while self._read_some(self._embed):
                    self._refresh()
                self.fault = None
            except Exception as error:  # The libraries' errors have no common base.
                self.fault = Trouble(
                    _(
                        "I search by words alone for now, because I can't download or run the "
                        "embedding model. The owner can check the network and the disk."
                    ),
                    detail=repr(error),
                )
            with self._changed:
                self._busy = False
                if self.fault:
                    self._changed.wait_for(lambda: self._file.fault, _RETRY_SECONDS)
                else:
                    self._changed.wait_for(lambda: self._wanted)
        self._embed, self._vectors = None, {}

    def _read_some(self, embed: Embed) -> bool:
        """Newest first, and from every collection, so that no note waits for a manual."""
        with self._file.reading() as db:
            rows = db.execute(
                """SELECT p.id, passage FROM collections c, passages p WHERE p.id IN (
                    SELECT id FROM vectors INDEXED BY vectors_to_make WHERE vector IS NULL
                    AND id > c.id << 32 AND id <= c.last ORDER BY id DESC LIMIT ?)""",
                (_BATCH,),
            ).fetchall()
        made = []
        for id, record in rows:
            if self._file.fault:
                return False
            vector = _meaning(read_passage(record), embed)
            made.append((vector.astype("<f2").tobytes(), id))
        if made:
            with self._file.writing() as db:
                db.executemany("UPDATE vectors SET vector = ? WHERE id = ?", made)
        return bool(made)

    def _refresh(self) -> None:
        """Brings the vectors in memory up to the file's."""
        fresh = {}
        with self._file.reading() as db:
            for number, text in db.execute(
                """SELECT id, (SELECT group_concat(id) FROM vectors WHERE vector IS NOT NULL
                    AND id > c.id << 32 AND id <= c.last) FROM collections c"""
            ).fetchall():
                if not text:
                    continue
                ids = numpy.sort(numpy.fromstring(text, numpy.int64, sep=","))
                old = self._vectors.get(number)
                if old and numpy.array_equal(old.ids, ids):
                    fresh[number] = old
                    continue
                kept = numpy.isin(ids, old.ids if old else [])
                rows = numpy.empty((len(ids), _DIMENSIONS), numpy.float32)
                if old:
                    rows[kept] = old.rows[numpy.isin(old.ids, ids)]
                blobs = db.execute(
                    "SELECT vector FROM vectors WHERE id IN (SELECT value FROM json_each(?))"
                    " ORDER BY id",
                    (str(ids[~kept].tolist()),),
                )
                new = numpy.frombuffer(b"".join(blob for (blob,) in blobs), "<f2")
                rows[~kept] = new.reshape(-1, _DIMENSIONS)
                fresh[number] = _Vectors(ids, rows)
        self._vectors = fresh
