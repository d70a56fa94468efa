"""The questions for which the docs had no answer. They last as long as their channel's history."""

import json
import time
from collections.abc import Iterable
from typing import NamedTuple

from ..core.request import ConversationId
from ..text.plain import one_line
from .database import Database
from .optouts import OptOuts
from .recordings import Recordings

_LONGEST = 300
_MOST_IN_A_CHANNEL = 500
_EXPIRED = "at < ? - 86400 * coalesce((SELECT days FROM recordings WHERE place = gaps.place), 0)"


class Gap(NamedTuple):
    at: float
    text: str
    # The terms that tell what it is about.
    subjects: frozenset[str]
    # The asker's, for opt-outs.
    keys: tuple[str, ...]


class Gaps:
    def __init__(self, database: Database, recordings: Recordings, optouts: OptOuts) -> None:
        self._database = database
        self._recordings = recordings
        self._optouts = optouts

    def add(self, conversation: ConversationId, gap: Gap) -> None:
        if conversation not in self._recordings.days or self._optouts.covers(gap.keys):
            return
        self._database.write(
            "REPLACE INTO gaps VALUES (?, ?, ?, ?, ?)",
            *(conversation.key, gap.at, one_line(gap.text, _LONGEST)),
            *(json.dumps(sorted(gap.subjects)), json.dumps(gap.keys)),
        )
        self._database.write(
            "DELETE FROM gaps WHERE place = ?1 AND at <="
            " (SELECT at FROM gaps WHERE place = ?1 ORDER BY at DESC LIMIT 1 OFFSET ?2)",
            *(conversation.key, _MOST_IN_A_CHANNEL),
        )

    def latest(self, conversation: ConversationId | None) -> list[tuple[ConversationId, Gap]]:
        """Newest first, of one channel or of all."""
        rows = self._database.read(
            f"SELECT * FROM gaps WHERE NOT {_EXPIRED} AND place = coalesce(?, place)"
            " ORDER BY at DESC LIMIT ?",
            *(time.time(), conversation and conversation.key, _MOST_IN_A_CHANNEL),
        )
        return [
            (ConversationId.of(place), Gap(at, text, frozenset(json.loads(subjects)), whose))
            for place, at, text, subjects, keys in rows
            if not self._optouts.covers(whose := tuple(json.loads(keys)))
        ]

    def erase(self, conversation: ConversationId) -> None:
        self._database.write("DELETE FROM gaps WHERE place = ?", conversation.key)

    def withdraw(self, keys: Iterable[str], before: float) -> bool:
        return self._database.write(
            "DELETE FROM gaps WHERE at <= ? AND EXISTS (SELECT 1 FROM json_each(keys)"
            " WHERE value IN (SELECT value FROM json_each(?)))",
            *(before, json.dumps(list(keys))),
        )

    def prune(self) -> None:
        self._database.write(f"DELETE FROM gaps WHERE {_EXPIRED}", time.time())
