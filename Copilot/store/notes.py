"""What each conversation has been taught."""

import json
from bisect import bisect_left
from dataclasses import replace

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.knowledge import Note
from ..core.request import ConversationId
from . import columns
from .database import Database

MOST_NOTES = 500


class Notes:
    """A number is not given out again, so that a late `forget` cannot hit another note."""

    def __init__(self, database: Database) -> None:
        self.changes = 0
        self._database = database
        # Every request reads them. It is replaced whole, so a read that a change overtook is lost.
        self._read: dict[ConversationId, list[Note]] = {}

    def of(self, conversation: ConversationId) -> list[Note]:
        """Oldest first."""
        read = self._read
        if conversation in read:
            return read[conversation]
        rows = self._database.read(
            "SELECT text, at, nick, keys, by_approver, audience, number FROM notes"
            " WHERE place = ? ORDER BY number",
            conversation.key,
        )
        notes = [
            Note(text, at, nick, tuple(json.loads(keys)), approver, columns.audience(circles), n)
            for text, at, nick, keys, approver, circles, n in rows
        ]
        if notes:
            read[conversation] = notes
        return notes

    def get(self, conversation: ConversationId, number: int) -> Note | None:
        notes = self.of(conversation)
        place = bisect_left(notes, number, key=lambda note: note.number)
        return next((note for note in notes[place : place + 1] if note.number == number), None)

    def conversations(self) -> list[ConversationId]:
        rows = self._database.read("SELECT DISTINCT place FROM notes")
        return [ConversationId.of(key) for (key,) in rows]

    def add(self, conversation: ConversationId, note: Note) -> Note:
        """Returns it as stored, which may be as one that was there already."""
        notes, database = self.of(conversation), self._database
        for each in notes:
            # Another author's may be set aside, by their opt-out or under full permissions.
            if each.text == note.text and replace(each, at=note.at, number=note.number) == note:
                return each
        if len(notes) >= MOST_NOTES:
            raise Trouble(
                _("There are %d notes here, which is the most. Drop one with copilot forget <id>.")
                % MOST_NOTES
            )
        with database.transaction() as transaction:
            last = database.read("SELECT last FROM note_numbers WHERE place = ?", conversation.key)
            note = replace(note, number=last[0][0] + 1 if last else 1)
            database.write("REPLACE INTO note_numbers VALUES (?, ?)", conversation.key, note.number)
            database.write(
                "INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                *(conversation.key, note.number, note.text, note.at, note.nick),
                *(json.dumps(note.keys), note.by_approver, columns.dump(note.audience)),
            )
        self._changed(saved=transaction.saved)
        return note

    def remove(self, conversation: ConversationId, number: int) -> None:
        statement = "DELETE FROM notes WHERE (place, number) = (?, ?)"
        self._changed(saved=self._database.write(statement, conversation.key, number))
        self._database.shred()

    def erase(self, conversation: ConversationId) -> None:
        """A channel's notes are the work of all its ops, and go only one at a time."""
        if not conversation.channel:
            self._database.write("DELETE FROM note_numbers WHERE place = ?", conversation.key)
            if self._database.read(
                "DELETE FROM notes WHERE place = ? RETURNING 1", conversation.key
            ):
                self._changed(saved=True)

    def _changed(self, *, saved: bool) -> None:
        if not saved:
            raise Trouble(
                _("I can't write to my database, so the notes are as they were. Tell my owner.")
            )
        self._read = {}
        self.changes += 1
