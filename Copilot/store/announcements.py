"""The channels that have been told that a model reads them."""

from ..core.request import ConversationId
from .database import Database


class Announcements:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._conversations = {key for (key,) in database.read("SELECT place FROM announced")}

    def add(self, conversation: ConversationId) -> bool:
        """Returns whether it had not been told yet."""
        if conversation.key in self._conversations or self._database.fault:
            return False
        self._conversations.add(conversation.key)
        self._database.write("REPLACE INTO announced VALUES (?)", conversation.key)
        return True

    def remove(self, conversation: ConversationId) -> None:
        if conversation.key in self._conversations:
            self._conversations.remove(conversation.key)
            self._database.write("DELETE FROM announced WHERE place = ?", conversation.key)
