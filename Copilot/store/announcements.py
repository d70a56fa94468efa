"""The channels that have been told one thing, such as that a model reads them."""

from ..core.request import ConversationId
from .database import Database


class Announcements:
    def __init__(self, database: Database, table: str = "announced") -> None:
        self._database = database
        self._table = table
        self._conversations = {key for (key,) in database.read(f"SELECT place FROM {table}")}

    def is_due(self, conversation: ConversationId) -> bool:
        return conversation.key not in self._conversations and not self._database.fault

    def add(self, conversation: ConversationId) -> None:
        self._conversations.add(conversation.key)
        self._database.write(f"REPLACE INTO {self._table} VALUES (?)", conversation.key)

    def remove(self, conversation: ConversationId) -> None:
        if conversation.key in self._conversations:
            self._conversations.remove(conversation.key)
            self._database.write(f"DELETE FROM {self._table} WHERE place = ?", conversation.key)
