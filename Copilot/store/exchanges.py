"""What was asked and answered in each conversation."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..core.exchange import Exchange
from ..core.request import ConversationId
from . import columns
from .database import Database
from .optouts import OptOuts

_COLUMNS = "at, asker, nick, request, words, answer, session, guests, voices, audience, id"
_MOST_WITH_LINKS = 200


class Exchanges:
    def __init__(self, database: Database, optouts: OptOuts) -> None:
        self._database = database
        self._optouts = optouts

    def add(self, conversation: ConversationId, exchange: Exchange) -> None:
        """Nothing, if someone opted out of a channel's while it was being made."""
        if conversation.channel and self._optouts.covers_any(exchange.voices):
            return
        self._database.write(
            "INSERT INTO exchanges VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(conversation.key, exchange.at, exchange.asker, exchange.nick, exchange.request),
            *(exchange.words, exchange.answer, exchange.session, exchange.guests),
            *(columns.dump(exchange.voices), columns.dump(exchange.audience)),
        )

    def latest(self, conversation: ConversationId, most: int, *, after: int = 0) -> list[Exchange]:
        """Newest first, and no further back than the last summary, which then comes last."""
        summary = self._read(
            "place = ? AND nick = '' AND id > ? ORDER BY id DESC LIMIT 1", conversation.key, after
        )
        after = summary[0].id if summary else after
        newer = "place = ? AND id > ? ORDER BY id DESC LIMIT ?"
        return self._read(newer, conversation.key, after, most) + summary

    def get(self, conversation: ConversationId, id_: int) -> Exchange | None:
        return next(iter(self._read("place = ? AND id = ?", conversation.key, id_)), None)

    def ids_in(self, conversation: ConversationId, session: str) -> set[int]:
        statement = "SELECT id FROM exchanges WHERE (session, place) = (?, ?)"
        return {id_ for (id_,) in self._database.read(statement, session, conversation.key)}

    def since(self, id_: int, most: int) -> list[tuple[ConversationId, Exchange]]:
        """In all conversations, oldest first."""
        rows = self._database.read(
            f"SELECT place, {_COLUMNS} FROM exchanges WHERE id > ? ORDER BY id LIMIT ?", id_, most
        )
        return [(ConversationId.of(row[0]), _exchange(row[1:])) for row in rows]

    def last_id(self) -> int:
        """The highest that has been given, even if that exchange is gone."""
        rows = self._database.read("SELECT seq FROM sqlite_sequence WHERE name = 'exchanges'")
        return rows[0][0] if rows else 0

    def with_links(self, conversation: ConversationId) -> list[Exchange]:
        return self._read(
            "place = ? AND (words LIKE '%://%' OR words LIKE '%www.%') ORDER BY id DESC LIMIT ?",
            *(conversation.key, _MOST_WITH_LINKS),
        )

    def erase(self, conversation: ConversationId) -> None:
        self._database.write("DELETE FROM exchanges WHERE place = ?", conversation.key)

    def withdraw(self, keys: Iterable[str], before: float) -> bool:
        """Erases from channels what holds one person's requests, such as a summary. A private
        history stays theirs to clear."""
        return self._database.write(
            "DELETE FROM exchanges WHERE at <= ? AND place != asker AND EXISTS"
            " (SELECT 1 FROM json_tree(voices) WHERE atom IN (SELECT value FROM json_each(?)))",
            *(before, json.dumps(list(keys))),
        )

    def _read(self, where: str, *values: object) -> list[Exchange]:
        rows = self._database.read(f"SELECT {_COLUMNS} FROM exchanges WHERE {where}", *values)
        return list(map(_exchange, rows))


def _exchange(row: tuple[Any, ...]) -> Exchange:
    *fields, voices, audience, id_ = row
    return replace(
        Exchange(*fields),
        voices=columns.voices(voices),
        audience=columns.audience(audience),
        id=id_,
    )
