"""The durable record of each conversation."""

from dataclasses import astuple, dataclass

from ..core.request import ConversationId
from .database import Database


@dataclass(frozen=True)
class Record:
    # Empty until the first request, and after a compaction.
    session: str = ""
    runtime: str = ""
    workspace: str = ""
    model: str = ""
    effort: str = ""
    # What earlier sessions knew, until the next request has carried it into the new one.
    summary: str = ""
    # Whether anyone but an approver may have written part of the history.
    guests: bool = False


class Conversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, conversation: ConversationId) -> Record:
        rows = self._database.read(
            "SELECT session, runtime, workspace, model, effort, summary, guests"
            " FROM conversations WHERE place = ?",
            conversation.key,
        )
        return Record(*rows[0]) if rows else Record()

    def put(self, conversation: ConversationId, record: Record) -> None:
        self._database.write(
            "REPLACE INTO conversations VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            conversation.key,
            *astuple(record),
        )

    def delete(self, conversation: ConversationId) -> None:
        self._database.write("DELETE FROM conversations WHERE place = ?", conversation.key)

    def retire(self, conversation: ConversationId, record: Record) -> None:
        """Notes a session that is no longer used, so that its files can still be erased."""
        self._database.write(
            "REPLACE INTO retired VALUES (?, ?, ?)",
            record.session,
            conversation.key,
            record.runtime,
        )

    def retired(self, conversation: ConversationId) -> list[Record]:
        rows = self._database.read(
            "SELECT session, runtime FROM retired WHERE place = ?", conversation.key
        )
        return [Record(*row) for row in rows]

    def erased(self, record: Record) -> None:
        self._database.write("DELETE FROM retired WHERE session = ?", record.session)
