"""Keeps the index in step with the store: new exchanges, notes and lines, erasures and expiry."""

import itertools
import time
from collections import defaultdict

from ..core.errors import Trouble
from ..core.exchange import Exchange
from ..core.i18n import _
from ..core.knowledge import Source
from ..core.passage import Passage
from ..core.request import ConversationId
from ..store.erasures import Erasure, collection
from ..store.state import Store
from .index import Index

DAY = 86400
# Erasing rewrites the file. In between, a search leaves out the lines that have expired.
_EXPIRY_SECONDS = DAY / 2
# Its one document has no passages, and as its version the id of the last exchange indexed.
_MARKS = "marks"
_BATCH = 200


class Keeper:
    """It blocks, and is for one thread at a time."""

    def __init__(self, index: Index, store: Store) -> None:
        self._index = index
        self._store = store
        self._last_exchange: int | None = None
        self._note_changes: int | None = None
        self._expired: tuple[float, dict[ConversationId, int]] = 0.0, {}

    def catch_up(self) -> None:
        """Raises Trouble if the index fails it. What is then left is done the next time."""
        if self._store.database.fault:
            # It would seem to hold no notes.
            return
        # Read first, so that all the lines that came before an erasure are there for it.
        erasures = self._store.erasures.pending()
        self._save_lines()
        self._erase(erasures)
        self._add_exchanges()
        self._mirror_notes()
        self._expire()

    def _save_lines(self) -> None:
        unsaved = self._store.recordings.unsaved
        for conversation, run in itertools.groupby(unsaved.copy(), lambda each: each[0]):
            lines = [line for _conversation, line in run]
            self._index.append(collection(Source.HISTORY, conversation), lines)
            for _line in lines:
                unsaved.popleft()

    def _erase(self, erasures: list[Erasure]) -> None:
        # Together, as each call may rewrite the index.
        ends: defaultdict[float, list[str]] = defaultdict(list)
        for erasure in erasures:
            if erasure.keys:
                self._index.erase_person(erasure.keys)
            else:
                ends[erasure.before].append(erasure.collection)
        for before in sorted(ends, reverse=True):
            self._index.erase_before(before, ends[before])
        store, keys = self._store, [key for erasure in erasures for key in erasure.keys]
        if erasures and not (store.gaps.withdraw(keys) and store.database.rewrite()):
            raise Trouble(_("I can't rewrite my database. The owner can check the disk."))
        for erasure in erasures:
            self._store.erasures.done(erasure)

    def _add_exchanges(self) -> None:
        index = self._index
        if self._last_exchange is None:
            self._last_exchange = int(index.versions(_MARKS).get(Source.EXCHANGES, 0))
        while news := self._store.exchanges.since(self._last_exchange, _BATCH):
            for conversation, exchange in news:
                name = collection(Source.EXCHANGES, conversation)
                index.replace(name, str(exchange.id), "", [_passage(conversation, exchange)])
            index.replace(_MARKS, Source.EXCHANGES, str(exchange.id), [])
            self._last_exchange = exchange.id

    def _mirror_notes(self) -> None:
        index, notes = self._index, self._store.notes
        if (changes := notes.changes) == self._note_changes:
            return
        wanted = {collection(Source.NOTES, each): notes.of(each) for each in notes.conversations()}
        indexed = {name for name in index.collections() if name.startswith(f"{Source.NOTES}:")}
        for name in indexed | wanted.keys():
            versions = index.versions(name)
            for note in wanted.get(name, ()):
                if versions.pop(str(note.number), None) != str(note.at):
                    passage = Passage(note.text)
                    index.replace(name, str(note.number), str(note.at), [passage])
            for number in versions:
                index.remove(name, number)
        index.shred()
        self._note_changes = changes

    def _expire(self) -> None:
        now, days = time.time(), self._store.recordings.days
        then, days_then = self._expired
        if days == days_then and abs(now - then) < _EXPIRY_SECONDS:
            return
        for count in set(days.values()):
            names = [collection(Source.HISTORY, each) for each in days if days[each] == count]
            self._index.erase_before(now - count * DAY, names)
        self._expired = now, days


def _passage(conversation: ConversationId, exchange: Exchange) -> Passage:
    return Passage(
        f"{exchange.request}\nAnswer: {exchange.answer}" if exchange.nick else exchange.answer,
        at=exchange.at,
        speaker=exchange.nick,
        # An opt-out leaves a private history to its owner.
        keys=tuple(sorted(set().union(*exchange.voices))) if conversation.channel else (),
    )
