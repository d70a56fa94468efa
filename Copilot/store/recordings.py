"""The channels whose lines are stored, each of which has been told for how long."""

from collections import deque

from ..core.knowledge import Source
from ..core.passage import Passage
from ..core.request import ConversationId
from .database import Database
from .erasures import Erasures

# More pile up only while the index cannot be written.
_MOST_UNSAVED = 100_000


class Recordings:
    def __init__(self, database: Database, erasures: Erasures) -> None:
        rows = database.read("SELECT place, days FROM recordings")
        # Replaced whole, so that any thread can read it.
        self.days: dict[ConversationId, int] = {ConversationId.of(key): days for key, days in rows}
        # On their way from the main thread to the index.
        self.unsaved: deque[tuple[ConversationId, Passage]] = deque()
        self._database = database
        self._erasures = erasures

    def keep(self, conversation: ConversationId, days: int) -> None:
        # Lines are stored only where a restart would find that they have to expire.
        if self._database.write("REPLACE INTO recordings VALUES (?, ?)", conversation.key, days):
            self.days = {**self.days, conversation: days}

    def add(self, conversation: ConversationId, line: Passage) -> None:
        if len(self.unsaved) < _MOST_UNSAVED:
            self.unsaved.append((conversation, line))

    def end(self, conversation: ConversationId) -> None:
        """Its lines are to be erased."""
        with self._database.transaction() as transaction:
            self._erasures.add(Source.HISTORY, conversation)
            for table in ("gaps", "recordings"):
                self._database.write(f"DELETE FROM {table} WHERE place = ?", conversation.key)
        if transaction.saved:
            self.days = {each: days for each, days in self.days.items() if each != conversation}
