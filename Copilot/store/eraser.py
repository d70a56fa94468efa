"""The one way to erase a conversation. Whatever keeps its words registers here."""

from collections.abc import Callable

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import ConversationId
from .database import Database
from .erasures import Erasures

Erase = Callable[[ConversationId], None]


class Eraser:
    """Sessions and the search index are files of their own. What they hold is marked along with
    the rest, and agent/sweeper.py and knowledge/keeper.py remove it, after a crash too. The keeper
    then rewrites both databases, which takes as long as they are large."""

    def __init__(self, database: Database, erasures: Erasures) -> None:
        self._database = database
        self._erasures = erasures
        self._stores: list[Erase] = []
        self._begun: set[ConversationId] = set()

    def register(self, *stores: Erase) -> None:
        """Each is called on any thread, within a transaction."""
        self._stores += stores

    def begin(self, conversation: ConversationId) -> None:
        """Makes sure of an erasure while the conversation's tasks may still write, and without
        waiting for the disk. `erase` follows once they are at rest. Raises Trouble."""
        with self._database.transaction() as transaction:
            self._delete(conversation)
            self._erasures.erase(conversation)
        _require(transaction.saved)
        self._begun.add(conversation)

    def erase(self, conversation: ConversationId) -> None:
        """On disk it is all or nothing. Raises Trouble unless the words are gone from there."""
        with self._database.transaction() as transaction:
            if self._delete(conversation) or conversation not in self._begun:
                self._erasures.erase(conversation)
            self._begun.discard(conversation)
        _require(transaction.saved and self._database.shred())

    def discard(self, scratch: ConversationId) -> None:
        """One that holds nobody's words, and no exchange, is not worth rewriting anything."""
        with self._database.transaction():
            self._delete(scratch)

    def _delete(self, conversation: ConversationId) -> bool:
        """Returns whether there was anything."""
        before = self._database.changes
        for erase in self._stores:
            erase(conversation)
        return self._database.changes != before


def _require(saved: bool) -> None:
    if not saved:
        raise Trouble(
            _(
                "This conversation is not erased, because I can't write to my database. The "
                "owner can check the disk; then say copilot clear again."
            )
        )
