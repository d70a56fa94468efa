"""How often the agent has lately stepped in unasked. Neither `clear` nor a restart resets it."""

import time
from enum import StrEnum

from ..core.request import ConversationId
from .database import Database

_HOUR = 3600


class Deed(StrEnum):
    CALL = "call"
    ANSWER = "answer"


_MOST_IN_AN_HOUR = {Deed.CALL: 6, Deed.ANSWER: 3}


class Volunteered:
    def __init__(self, database: Database) -> None:
        self._database = database

    def has_room(self, conversation: ConversationId) -> bool:
        """For another call, and for its answer."""
        rows = self._database.read(
            "SELECT deed, count(*) FROM volunteered WHERE place = ? AND at > ? GROUP BY deed",
            *(conversation.key, time.time() - _HOUR),
        )
        return all(count < _MOST_IN_AN_HOUR[deed] for deed, count in rows)

    def add(self, conversation: ConversationId, deed: Deed) -> bool:
        """Returns whether it is counted. What is not must not be done."""
        now = time.time()
        self._database.write("DELETE FROM volunteered WHERE at < ?", now - _HOUR)
        statement = "INSERT INTO volunteered VALUES (?, ?, ?)"
        return self._database.write(statement, conversation.key, now, deed)
