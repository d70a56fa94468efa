"""Reads one collection for a search.

Each statement returns one row of JSON. Every further row would give up the GIL, and with a busy
thread about, getting it back takes 5 ms.
"""

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any

from ...core.passage import Passage
from .records import as_passage, spell

# How many lines out of order a search by time copes with.
_DISORDER = 1000


@dataclass(frozen=True)
class Stored:
    id: int
    name: str
    length: int
    terms: str
    passage: Passage


@dataclass
class Shelf:
    """The part of a collection that one search may see."""

    db: Connection
    since: float
    admit: Callable[[Passage], bool]
    number: int
    name: str
    chat: bool
    count: int
    mean_length: float
    first: int
    last: int

    def __post_init__(self) -> None:
        self._read: dict[int, Stored | None] = {}

    def matching(self, groups: Iterable[Iterable[str]], most: int) -> list[list[int]]:
        """For each group, the newest passages that have all of its terms, newest first."""
        table = f"terms_{self.number}"
        expressions = [" ".join(f'"{term}"' for term in group) for group in groups]
        return _gather(
            self.db,
            f"(SELECT json_group_array(id) FROM (SELECT rowid AS id FROM {table}"
            f" WHERE {table} MATCH value AND rowid >= ? ORDER BY rowid DESC LIMIT ?))",
            "json_each(?)",
            self.first,
            most,
            spell(expressions),
        )

    def passages(self, ids: Collection[int]) -> dict[int, Stored]:
        """Those of them that exist, and that the asker may see."""
        if unread := [id for id in ids if id not in self._read]:
            self._read |= dict.fromkeys(unread)
            for id, name, length, terms, record in _gather(
                self.db,
                # No term has a character that JSON would escape.
                """printf('[%d,%s,%d,"%s",%s]',
                    p.id, ifnull(name, '""'), length, terms, passage)""",
                "json_each(?) CROSS JOIN passages p ON p.id = value"
                " LEFT JOIN documents d ON d.id = document",
                spell(unread),
            ):
                passage = as_passage(record)
                if not 0 < passage.at < self.since and self.admit(passage):
                    self._read[id] = Stored(id, name, length, terms, passage)
        return {id: stored for id in ids if (stored := self._read[id])}


def shelves(
    db: Connection,
    collections: Iterable[str],
    since: float,
    admit: Callable[[Passage], bool],
    *,
    chat: bool,
) -> list[Shelf]:
    rows = _gather(
        db,
        """json_array(id, json(name), count, length, last,
            (SELECT min(id) FROM passages WHERE id > c.id << 32),
            (SELECT min(id) FROM passages WHERE collection = c.id AND at = 0),
            (SELECT min(id) FROM (
                SELECT id FROM passages WHERE collection = c.id AND at >= ? ORDER BY at LIMIT ?))
        )""",
        "collections c WHERE count AND name IN (SELECT value FROM json_each(?))",
        since,
        _DISORDER if since else 1,
        spell([spell(name) for name in collections]),
    )
    found = []
    for number, name, count, length, last, oldest, undated, recent in rows:
        if undated or recent:
            first = min(filter(None, (undated, recent))) if since else oldest
            within, mean = min(count, last - first + 1), max(length / count, 1)
            found.append(Shelf(db, since, admit, number, name, chat, within, mean, first, last))
    return found


def _gather(db: Connection, each: str, source: str, *values: object) -> list[Any]:
    [(text,)] = db.execute(f"SELECT group_concat({each}) FROM {source}", values)
    return list(json.loads(f"[{text or ''}]"))
