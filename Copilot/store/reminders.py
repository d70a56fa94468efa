"""Reminders, and people's time zones. Nothing is read until it is needed."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.reminder import Party, Period, Reminder, Series
from ..core.request import ConversationId
from . import columns
from .database import Database

_ZONE_SECONDS = 400 * 86400
_MOST_KEYS = 8
_RANKS = ("", "+", "%", "@", "&", "~")
_ANY_OF = "IN (SELECT value FROM json_each(?))"
_UNDER_KEYS = f"id IN (SELECT id FROM reminder_keys WHERE role = ? AND key {_ANY_OF})"


class Reminders:
    """An id is not given out again, so that a late `cancel` cannot hit another reminder."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, reminder: Reminder) -> Reminder:
        """Returns it with its id."""
        each, database = reminder, self._database
        people = json.dumps([each.setter, each.recipient, each.keys])
        with database.transaction() as transaction:
            database.write(
                "INSERT INTO reminders VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(each.conversation.key, each.text, people, each.at, each.due, each.zone),
                *(json.dumps(each.series), each.is_memo, each.asks, each.links),
                *(columns.dump(each.audience), each.waiting),
            )
            for (id_,) in database.read("SELECT last_insert_rowid()"):
                reminder = replace(each, id=id_)
            for role, keys in (("by", each.setter.keys + each.keys), ("to", each.recipient.keys)):
                database.write(
                    "REPLACE INTO reminder_keys SELECT ?, value, ? FROM json_each(?)",
                    *(role, reminder.id, json.dumps(keys)),
                )
        _require(saved=transaction.saved)
        return reminder

    def get(self, id_: int) -> Reminder | None:
        return next(iter(self._read("id = ?", id_)), None)

    def of(self, conversation: ConversationId) -> list[Reminder]:
        return self._read("place = ?", conversation.key)

    def count(self, conversation: ConversationId) -> int:
        return len(self._database.read("SELECT 1 FROM reminders WHERE place = ?", conversation.key))

    def set_by(self, keys: Collection[str]) -> list[Reminder]:
        return self._read(_UNDER_KEYS, "by", json.dumps(list(keys)))

    def meant_for(self, keys: Collection[str]) -> list[Reminder]:
        return self._read(_UNDER_KEYS, "to", json.dumps(list(keys)))

    def also_for(self, old: str, new: str) -> None:
        """The recipient who has the key `old` now has `new` too."""
        for each in self.meant_for([old]):
            # Only the first few and the latest, or a change of nick after another would add up.
            keys = tuple(dict.fromkeys([*each.recipient.keys[:_MOST_KEYS], new]))
            recipient = each.recipient._replace(keys=keys)
            setter = recipient if each.setter == each.recipient else each.setter
            people = json.dumps([setter, recipient, each.keys])
            database, listed = self._database, json.dumps(keys)
            database.record(
                ("reminder_keys", each.id),
                "REPLACE INTO reminder_keys SELECT 'to', value, reminders.id"
                " FROM json_each(?), reminders WHERE reminders.id = ?",
                *(listed, each.id),
            )
            statement = "UPDATE reminders SET people = ? WHERE id = ?"
            database.record(("reminders' people", each.id), statement, people, each.id)
            statement = (
                f"DELETE FROM reminder_keys WHERE (role, id) = ('to', ?) AND key NOT {_ANY_OF}"
            )
            database.write(statement, each.id, listed)

    def due(self, now: float) -> dict[ConversationId, list[int]]:
        """The ids of those that have not been tried yet, oldest first."""
        due = defaultdict(list)
        statement = "SELECT place, id FROM reminders WHERE waiting = 0 AND due <= ? ORDER BY due"
        for place, id_ in self._database.read(statement, now):
            due[place].append(id_)
        return {ConversationId.of(place): ids for place, ids in due.items()}

    def next_after(self, now: float) -> float:
        statement = "SELECT due FROM reminders WHERE waiting = 0 AND due > ? ORDER BY due LIMIT 1"
        return next((due for (due,) in self._database.read(statement, now)), math.inf)

    def any_waiting(self) -> bool:
        return bool(self._database.read("SELECT 1 FROM reminders WHERE waiting = 1 LIMIT 1"))

    def wait(self, id_: int) -> None:
        self._database.write("UPDATE reminders SET waiting = 1 WHERE id = ?", id_)

    def stop_waiting(self, where: Callable[[ConversationId], bool]) -> None:
        """Has those that are no memos tried again."""
        waits = "waiting = 1 AND NOT is_memo"
        rows = self._database.read(f"SELECT DISTINCT place FROM reminders WHERE {waits}")
        if places := [place for (place,) in rows if where(ConversationId.of(place))]:
            statement = f"UPDATE reminders SET waiting = 0 WHERE {waits} AND place {_ANY_OF}"
            self._database.write(statement, json.dumps(places))

    def fired(self, id_: int, again: float | None) -> bool:
        """Returns whether that is saved."""
        row = "reminders", id_
        if again is None:
            return self._database.record(row, "DELETE FROM reminders WHERE id = ?", id_)
        statement = "UPDATE reminders SET due = ?, waiting = 0 WHERE id = ?"
        return self._database.record(row, statement, again, id_)

    def cancel(self, reminders: Collection[Reminder]) -> None:
        ids = json.dumps([each.id for each in reminders])
        _require(saved=self._database.write(f"DELETE FROM reminders WHERE id {_ANY_OF}", ids))
        self._database.shred()

    def erase(self, conversation: ConversationId) -> None:
        """A channel's are promises to many people, and go only one at a time."""
        if not conversation.channel:
            self._database.write("DELETE FROM reminders WHERE place = ?", conversation.key)

    def end(self, channel: ConversationId) -> None:
        """Erases a channel's, and those of its ops."""
        places = json.dumps([replace(channel, scope=rank).key for rank in _RANKS])
        if self._database.read(f"SELECT 1 FROM reminders WHERE place {_ANY_OF} LIMIT 1", places):
            self._database.write(f"DELETE FROM reminders WHERE place {_ANY_OF}", places)
            self._database.shred()

    def prune(self, due_before: float) -> None:
        self._database.write(
            "DELETE FROM reminders WHERE waiting IN (0, 1) AND due < ?", due_before
        )
        self._database.write("DELETE FROM time_zones WHERE used < ?", time.time() - _ZONE_SECONDS)

    def zone(self, keys: Sequence[str]) -> str:
        """Under the first of the keys that has one."""
        statement = f"SELECT key, zone FROM time_zones WHERE key {_ANY_OF}"
        zones: dict[str, str] = dict(self._database.read(statement, json.dumps(keys)))
        return next((zones[key] for key in keys if key in zones), "")

    def keep_zone(self, keys: Sequence[str], zone: str) -> None:
        statement = "REPLACE INTO time_zones SELECT value, ?, ? FROM json_each(?)"
        _require(saved=self._database.write(statement, zone, time.time(), json.dumps(keys)))

    def _read(self, where: str, *values: object) -> list[Reminder]:
        rows = self._database.read(f"SELECT * FROM reminders WHERE {where}", *values)
        return sorted(map(_reminder, rows), key=lambda each: (each.due, each.id))


def _require(*, saved: bool) -> None:
    if not saved:
        raise Trouble(_("I can't write to my database, so nothing has changed. Tell my owner."))


def _reminder(row: Sequence[Any]) -> Reminder:
    id_, place, text, people, at, due, zone, series, memo, asks, links, circles, waiting = row
    *parties, keys = json.loads(people)
    setter, recipient = (Party(hostmask, tuple(known_by)) for hostmask, known_by in parties)
    return Reminder(
        ConversationId.of(place),
        text,
        setter,
        recipient,
        tuple(keys),
        at,
        due,
        zone,
        _series(json.loads(series)),
        is_memo=bool(memo),
        asks=bool(asks),
        links=links,
        audience=columns.audience(circles),
        waiting=bool(waiting),
        id=id_,
    )


def _series(stored: list[Any] | None) -> Series | None:
    if stored is None:
        return None
    start, zone, (seconds, days, months, weekdays) = stored
    return Series(start, zone, Period(seconds, days, months, tuple(weekdays)))
