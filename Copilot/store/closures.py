"""The channels that were closed when last seen. One may open while the bot is away."""

from ..core.request import ConversationId
from .database import Database


class Closures:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._closed = {key for (key,) in database.read("SELECT place FROM closed")}

    def __contains__(self, conversation: ConversationId) -> bool:
        return conversation.key in self._closed

    def add(self, conversation: ConversationId) -> None:
        if conversation not in self:
            self._closed.add(conversation.key)
            key = conversation.key
            self._database.record(("closed", key), "REPLACE INTO closed VALUES (?)", key)

    def remove(self, conversation: ConversationId) -> None:
        self._closed.remove(conversation.key)
        key = conversation.key
        self._database.record(("closed", key), "DELETE FROM closed WHERE place = ?", key)
