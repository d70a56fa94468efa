"""Keeps the index in step with the store: new exchanges, notes and lines, erasures and expiry."""

import itertools
import time
from collections import defaultdict
from functools import partial

from ..core.errors import Trouble, attempt_all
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
        self._started = time.monotonic()
        self._tried: set[int] = set()
        self._out_of_store: set[int] = set()
        self._lines_failed = False

    def catch_up(self) -> None:
        """Raises Trouble if the index fails it. What is then left is done the next time."""
        if self._store.database.fault:
            # It would seem to hold no notes.
            return
        # Read first, so that all the lines that came before an erasure are there for it.
        erasures = self._store.erasures.pending()
        erase = partial(self._erase, erasures)
        # One of the index's files may fail, and the other not.
        attempt_all(
            (self._save_lines, erase, self._add_exchanges, self._mirror_notes, self._expire)
        )

    def _save_lines(self) -> None:
        unsaved, self._lines_failed = self._store.recordings.unsaved, True
        for conversation, run in itertools.groupby(unsaved.copy(), lambda each: each[0]):
            lines = [line for _conversation, line in run]
            self._index.append(collection(Source.HISTORY, conversation), lines)
            for _line in lines:
                unsaved.popleft()
        self._lines_failed = False

    def _erase(self, erasures: list[Erasure]) -> None:
        index, store = self._index, self._store
        # A damaged file stays so until a reload, and each attempt reads all of the other.
        tried, self._tried = self._tried, {erasure.id for erasure in erasures}
        if not erasures:
            return
        if index.fault and tried == self._tried:
            raise Trouble(str(index.fault), detail=index.fault.detail)
        keys = [key for erasure in erasures for key in erasure.keys]
        # Together, as each call may rewrite the index.
        ends: defaultdict[float, list[str]] = defaultdict(list)
        for erasure in erasures:
            if not erasure.keys:
                ends[erasure.before].append(erasure.collection)
        attempt_all(
            [
                *([partial(index.erase_person, keys)] if keys else []),
                *(partial(index.erase_before, at, ends[at]) for at in sorted(ends, reverse=True)),
                partial(self._erase_from_store, erasures),
            ]
        )
        # A line that is still on its way may be one of those.
        if not self._lines_failed:
            for erasure in erasures:
                store.erasures.done(erasure)
            self._out_of_store.clear()

    def _erase_from_store(self, erasures: list[Erasure]) -> None:
        """Once for each, however often the index fails them."""
        store = self._store
        if not (due := [each for each in erasures if each.id not in self._out_of_store]):
            return
        withdrawn = all(
            table.withdraw(each.keys, each.before)
            for each in due
            for table in (store.exchanges, store.gaps)
            if each.keys
        )
        if not (withdrawn and store.database.rewrite()):
            raise Trouble(_("I can't rewrite my database. The owner can check the disk."))
        self._out_of_store.update(each.id for each in due)

    def _add_exchanges(self) -> None:
        index = self._index
        if self._last_exchange is None:
            last = int(index.versions(_MARKS).get(Source.EXCHANGES, 0))
            if last > self._store.exchanges.last_id():
                # The database has been replaced by an older or a new one.
                index.erase(*self._indexed(Source.EXCHANGES), _MARKS)
                last = 0
            self._last_exchange = last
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
        for name in self._indexed(Source.NOTES) | wanted.keys():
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
        before = {collection(Source.HISTORY, each): now - days[each] * DAY for each in days}
        # Lines of no channel that has a history come from a restored file. They are given some
        # time, since with a new database each channel has to be told of its history again.
        is_settled = time.monotonic() - self._started >= _EXPIRY_SECONDS
        self._index.expire(before, now if is_settled else 0)
        self._expired = now, days

    def _indexed(self, source: Source) -> set[str]:
        names = self._index.collections(chat=False)
        return {name for name in names if name.startswith(f"{source}:")}


def _passage(conversation: ConversationId, exchange: Exchange) -> Passage:
    return Passage(
        f"{exchange.request}\nAnswer: {exchange.answer}" if exchange.nick else exchange.answer,
        at=exchange.at,
        speaker=exchange.nick,
        # An opt-out leaves a private history to its owner.
        keys=tuple(sorted(set().union(*exchange.voices))) if conversation.channel else (),
    )
