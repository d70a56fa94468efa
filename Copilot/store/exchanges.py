"""What was asked and answered in each conversation."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..core.exchange import Exchange
from ..core.request import ConversationId
from . import columns
from .database import Database

_SELECT = (
    "SELECT at, asker, nick, request, words, answer, session, guests, voices, audience, id"
    " FROM exchanges"
)
_MOST_WITH_LINKS = 200


class Exchanges:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, conversation: ConversationId, exchange: Exchange) -> None:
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

    def with_links(self, conversation: ConversationId) -> list[Exchange]:
        return self._read(
            "place = ? AND (words LIKE '%://%' OR words LIKE '%www.%') ORDER BY id DESC LIMIT ?",
            *(conversation.key, _MOST_WITH_LINKS),
        )

    def erase(self, conversation: ConversationId) -> None:
        self._database.write("DELETE FROM exchanges WHERE place = ?", conversation.key)

    def withdraw(self, keys: Iterable[str]) -> None:
        """Erases what one person asked in channels. A private history stays theirs to clear."""
        for key in keys:
            self._database.write("DELETE FROM exchanges WHERE asker = ? AND place != asker", key)

    def _read(self, where: str, *values: object) -> list[Exchange]:
        return list(map(_exchange, self._database.read(f"{_SELECT} WHERE {where}", *values)))


def _exchange(row: tuple[Any, ...]) -> Exchange:
    *fields, voices, audience, id_ = row
    return replace(
        Exchange(*fields),
        voices=columns.voices(voices),
        audience=columns.audience(audience),
        id=id_,
    )
