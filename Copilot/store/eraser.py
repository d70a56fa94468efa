"""The one way to erase a conversation. Whatever keeps its words registers here."""

from collections.abc import Callable

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import ConversationId
from .database import Database

Erase = Callable[[ConversationId], None]


class Eraser:
    """Sessions and the search index are files of their own. What they hold is marked along with
    the rest, and agent/sweeper.py and knowledge/keeper.py remove it, after a crash too."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._stores: list[Erase] = []

    def register(self, *stores: Erase) -> None:
        """Each is called on any thread, within a transaction."""
        self._stores += stores

    def erase(self, conversation: ConversationId) -> None:
        """On disk it is all or nothing. Raises Trouble unless the words are gone from there."""
        with self._database.transaction() as transaction:
            for erase in self._stores:
                erase(conversation)
        if not (transaction.saved and self._database.shred()):
            raise Trouble(
                _(
                    "This conversation is not erased, because I can't write to my database. The "
                    "owner can check the disk; then say copilot clear again."
                )
            )
