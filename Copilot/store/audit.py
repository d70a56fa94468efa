"""Who asked, who decided, and what ran."""

import time
from dataclasses import dataclass

from ..core.request import ConversationId
from .database import Database

KEPT_SECONDS = 90 * 86400
_LONGEST_ACTION = 300


@dataclass(frozen=True)
class Entry:
    at: float
    conversation: str
    asker: str
    decider: str
    action: str
    allowed: bool


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, conversation: ConversationId, asker: str, decider: str, action: str, *, allowed: bool
    ) -> None:
        self._database.write(
            "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)",
            *(time.time(), conversation.key, asker, decider, action[:_LONGEST_ACTION], allowed),
        )

    def latest(self, count: int) -> list[Entry]:
        rows = self._database.read(
            "SELECT at, place, asker, decider, action, allowed FROM audit ORDER BY id DESC LIMIT ?",
            count,
        )
        return [Entry(*row) for row in rows]

    def erase(self, conversation: ConversationId) -> None:
        """What happened stays. An action that may quote someone is cut to its first word."""
        self._database.write(
            "UPDATE audit SET action = substr(action, 1, instr(action || ' ', ' ') - 1),"
            " verbatim = 0 WHERE verbatim AND place = ?",
            conversation.key,
        )

    def prune(self) -> None:
        self._database.write("DELETE FROM audit WHERE at < ?", time.time() - KEPT_SECONDS)
