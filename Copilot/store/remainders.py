"""The lines behind `more`, from when the plugin stops until it is back on their network."""

import json
import time

from ..core.answer import Remainder
from ..core.request import ConversationId
from .database import Database

KEPT_SECONDS = 86400


class Remainders:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._taken: set[str] = set()
        self.prune()

    def add(self, remainder: Remainder) -> None:
        conversation = remainder.conversation
        self._database.write(
            "INSERT INTO remainders VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(conversation.key, time.time()),
            *(conversation.network, conversation.channel, conversation.scope),
            *(remainder.target, remainder.hostmask, remainder.link, remainder.generated),
            *(remainder.max_lines, json.dumps(remainder.lines, ensure_ascii=False)),
        )

    def take(self, network: str) -> list[Remainder]:
        """Oldest first, and only once, even if the disk does not let them be deleted."""
        if network in self._taken:
            return []
        self._taken.add(network)
        rows = self._database.read(
            "SELECT channel, scope, target, hostmask, link, generated, max_lines, lines "
            "FROM remainders WHERE network = ? ORDER BY id",
            network,
        )
        self._shred("network = ?", network)
        return [
            Remainder(
                ConversationId(network, channel, scope),
                target,
                hostmask,
                link,
                bool(generated),
                max_lines,
                json.loads(lines),
            )
            for channel, scope, target, hostmask, link, generated, max_lines, lines in rows
        ]

    def erase(self, conversation: ConversationId) -> None:
        self._database.write("DELETE FROM remainders WHERE place = ?", conversation.key)

    def prune(self) -> None:
        self._shred("saved < ?", time.time() - KEPT_SECONDS)

    def _shred(self, condition: str, value: object) -> None:
        if self._database.read(f"SELECT 1 FROM remainders WHERE {condition}", value):
            self._database.write(f"DELETE FROM remainders WHERE {condition}", value)
            self._database.shred()
