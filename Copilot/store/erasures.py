"""What is still to be erased from the search index. It is noted here first, to outlast a crash."""

import json
import time
from collections.abc import Sequence
from typing import NamedTuple

from ..core.knowledge import Source
from ..core.request import ConversationId
from .database import Database


def collection(source: Source, conversation: ConversationId) -> str:
    """Its name in the index."""
    return f"{source}:{conversation.key}"


class Erasure(NamedTuple):
    """Of a `collection` up to a time, or else of all that the person with `keys` said."""

    id: int
    collection: str
    before: float
    keys: list[str]


class Erasures:
    def __init__(self, database: Database) -> None:
        self._database = database

    def erase(self, conversation: ConversationId) -> None:
        now = time.time()
        for source in (Source.EXCHANGES, Source.HISTORY):
            self._insert(collection(source, conversation), (), now)

    def add(self, source: Source, conversation: ConversationId) -> None:
        self._insert(collection(source, conversation), (), time.time())

    def add_person(self, keys: Sequence[str]) -> bool:
        """Returns whether it is noted."""
        return self._insert("", keys, time.time())

    def pending(self) -> list[Erasure]:
        rows = self._database.read("SELECT id, collection, before, keys FROM erasures")
        return [Erasure(id_, name, before, json.loads(keys)) for id_, name, before, keys in rows]

    def done(self, erasure: Erasure) -> None:
        self._database.write("DELETE FROM erasures WHERE id = ?", erasure.id)

    def _insert(self, name: str, keys: Sequence[str], before: float) -> bool:
        statement = "INSERT INTO erasures VALUES (NULL, ?, ?, ?)"
        return self._database.write(statement, name, before, json.dumps(keys))
