"""Adds passages to the file, and takes them out for good."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from sqlite3 import Connection, OperationalError
from typing import NamedTuple

from ...core.passage import Passage
from .excerpts import parts
from .records import spell, spell_passage
from .terms import HEADING, NAME, PROMINENT, stored_terms

# No more of a text is ever shown at once, or read at a search.
_PART_BYTES = 2000


class Entry(NamedTuple):
    at: float
    length: int
    terms: str
    passage: str


def entry(passage: Passage) -> Entry:
    terms, length = stored_terms(passage)
    return Entry(passage.at, length, terms, spell_passage(passage))


def entries_in_parts(passages: Iterable[Passage]) -> list[Entry]:
    return [
        entry(replace(passage, text=part))
        for passage in passages
        for part in parts(passage.text, _PART_BYTES)
    ]


def find(db: Connection, collection: str) -> int | None:
    row = db.execute("SELECT id FROM collections WHERE name = ?", (spell(collection),)).fetchone()
    return row[0] if row else None


def numbers(db: Connection) -> dict[str, int]:
    """Of all collections, by name."""
    return {json.loads(name): id for name, id in db.execute("SELECT name, id FROM collections")}


def ensure(db: Connection, collection: str) -> int:
    if (number := find(db, collection)) is None:
        [(number,)] = db.execute(
            "INSERT INTO collections (name) VALUES (?) RETURNING id", (spell(collection),)
        )
        db.execute("UPDATE collections SET last = id << 32 WHERE id = ?", (number,))
        # It only says which passages have a term. Ranking needs more than FTS5's own can give.
        db.execute(
            f"CREATE VIRTUAL TABLE terms_{number} USING fts5(terms, content='', detail=none,"
            f" columnsize=0, tokenize=\"ascii tokenchars '-+#.{PROMINENT}{HEADING}{NAME}'\")"
        )
    return number


def add(db: Connection, collection: int, document: int | None, entries: Sequence[Entry]) -> None:
    [(last,)] = db.execute(
        "UPDATE collections SET count = count + :count, last = last + :count,"
        " length = length + :length WHERE id = :id RETURNING last - :count",
        {"id": collection, "count": len(entries), "length": sum(each.length for each in entries)},
    )
    rows = [(id, collection, document, *each) for id, each in enumerate(entries, last + 1)]
    db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    added = f"FROM passages WHERE id > {last} AND id <= {last + len(entries)}"
    db.execute(f"INSERT INTO terms_{collection} (rowid, terms) SELECT id, terms {added}")
    if document:
        db.execute(f"INSERT INTO vectors (id) SELECT id {added}")


def add_document(
    db: Connection, collection: int, name: str, version: str, entries: Sequence[Entry]
) -> None:
    _delete_document(db, collection, name)
    [(document,)] = db.execute(
        "INSERT INTO documents (collection, name, version) VALUES (?, ?, ?) RETURNING id",
        (collection, spell(name), spell(version)),
    )
    add(db, collection, document, entries)


def remove_document(db: Connection, collection: int, name: str) -> None:
    if _delete_document(db, collection, name):
        # Its name may be someone's words too.
        db.execute("REPLACE INTO remains VALUES (1)")
    _drop_if_empty(db, collection)


def remove_where(db: Connection, collection: int, condition: str, value: object) -> None:
    """A document goes with its last passage, since its name may be someone's words too."""
    # As a range of ids, which is the order in which they lie in the file.
    within = f"id > {collection << 32} AND id < {collection + 1 << 32}"
    [(spared,)] = db.execute(
        f"SELECT EXISTS (SELECT 1 FROM documents WHERE collection = {collection})"
        f" OR EXISTS (SELECT 1 FROM passages WHERE {within} AND NOT ({condition}))",
        (value,),
    )
    if not spared:
        # Far quicker than taking each line's terms out.
        drop(db, collection)
    elif documents := _delete(db, collection, f"{within} AND {condition}", value):
        db.executemany(
            "DELETE FROM documents WHERE id = ?"
            " AND NOT EXISTS (SELECT 1 FROM passages WHERE document = documents.id)",
            documents,
        )
        _drop_if_empty(db, collection)


def drop(db: Connection, collection: int) -> None:
    ids = (collection << 32, collection + 1 << 32)
    db.execute("DELETE FROM passages WHERE id > ? AND id < ?", ids)
    db.execute("DELETE FROM vectors WHERE id > ? AND id < ?", ids)
    db.execute("DELETE FROM documents WHERE collection = ?", (collection,))
    db.execute("DELETE FROM collections WHERE id = ?", (collection,))
    db.execute(f"DROP TABLE terms_{collection}")
    db.execute("REPLACE INTO remains VALUES (1)")


def shred(db: Connection) -> None:
    """Rids the file and its log of all that was ever deleted. Not within a transaction."""
    if db.execute("SELECT 1 FROM remains").fetchall():
        # FTS5 deletes a term by writing it once more, until its segments are merged.
        for (number,) in db.execute("SELECT id FROM collections WHERE stale").fetchall():
            db.execute(f"INSERT INTO terms_{number} (terms_{number}) VALUES ('optimize')")
        # secure_delete misses the copies that a row left behind when it moved between pages.
        db.execute("VACUUM")
        db.executescript("UPDATE collections SET stale = 0 WHERE stale; DELETE FROM remains")
    if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall() != [(0, 0, 0)]:
        raise OperationalError("something is still reading the write-ahead log")


def _delete_document(db: Connection, collection: int, name: str) -> bool:
    """Returns whether there was one."""
    documents = db.execute(
        "DELETE FROM documents WHERE collection = ? AND name = ? RETURNING id",
        (collection, spell(name)),
    ).fetchall()
    for (document,) in documents:
        _delete(db, collection, "document = ?", document)
    return bool(documents)


def _delete(db: Connection, collection: int, condition: str, value: object) -> list[tuple[int]]:
    """Returns the documents that lost a passage."""
    doomed, values = f"FROM passages WHERE {condition}", (value,)
    losses = db.execute(
        f"SELECT document, count(*), sum(length) {doomed} GROUP BY document", values
    ).fetchall()
    if losses:
        table = f"terms_{collection}"
        db.execute(
            f"INSERT INTO {table} ({table}, rowid, terms) SELECT 'delete', id, terms {doomed}",
            values,
        )
        db.execute(f"DELETE FROM vectors WHERE id IN (SELECT id {doomed})", values)
        db.execute(f"DELETE {doomed}", values)
        db.executemany(
            "UPDATE collections SET count = count - ?, length = length - ?, stale = 1 WHERE id = ?",
            [(count, length, collection) for _document, count, length in losses],
        )
        db.execute("REPLACE INTO remains VALUES (1)")
    return [loss[:1] for loss in losses]


def _drop_if_empty(db: Connection, collection: int) -> None:
    if db.execute(
        "SELECT 1 FROM collections WHERE id = :id AND count = 0"
        " AND NOT EXISTS (SELECT 1 FROM documents WHERE collection = :id)",
        {"id": collection},
    ).fetchall():
        drop(db, collection)
