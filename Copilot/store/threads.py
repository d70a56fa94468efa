"""The durable record of each thread, and of the sessions that it no longer uses."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..core.audience import ANYONE, Audience, Voices
from ..core.request import ConversationId, ThreadId
from . import columns
from .database import Database


@dataclass(frozen=True)
class Record:
    # Empty until the first request, and after a compaction.
    session: str = ""
    runtime: str = ""
    workspace: str = ""
    model: str = ""
    effort: str = ""
    # What the session does not hold, until the model has replied to a prompt that carries it.
    summary: str = ""
    # Whether anyone but an approver may have written part of the history.
    guests: bool = False
    # The mark of a prompt in the session to which no reply has come.
    unanswered: str = ""
    # Whether the model has replied in the session. Until then the runtime may not have saved it.
    begun: bool = False
    # The conversation's last exchange that it has been told of.
    recalled: int = 0
    voices: Voices = frozenset()
    # Who may see the history. None if that was never recorded.
    audience: Audience | None = ANYONE
    # Those of the passages that it has been given, which a later answer may cite too.
    links: tuple[str, ...] = ()


class Retired(NamedTuple):
    session: str
    runtime: str


class Threads:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def saving(self) -> bool:
        return self._database.saving

    def get(self, thread: ThreadId) -> Record:
        rows = self._database.read(
            "SELECT session, runtime, workspace, model, effort, summary, guests, unanswered,"
            " begun, recalled, voices, audience, links FROM threads"
            " WHERE (place, asker) = (?, ?)",
            *(thread.conversation.key, thread.asker),
        )
        if not rows:
            return Record()
        *fields, voices, circles, links = rows[0]
        audience = circles and columns.audience(circles)
        record = replace(Record(*fields), voices=columns.voices(voices), audience=audience)
        return replace(record, links=tuple(json.loads(links)))

    def put(self, thread: ThreadId, record: Record) -> None:
        circles = None if record.audience is None else columns.dump(record.audience)
        self._database.write(
            "REPLACE INTO threads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(thread.conversation.key, thread.asker, record.session, record.runtime),
            *(record.workspace, record.model, record.effort, record.summary, record.guests),
            *(record.unanswered, record.begun, record.recalled, columns.dump(record.voices)),
            *(circles, json.dumps(record.links), time.time()),
        )

    def retire(self, thread: ThreadId, old: Record, new: Record, *, doomed: bool) -> None:
        """Leaves a session. Unless it is `doomed`, its files stay until the eraser comes."""
        with self._database.transaction():
            if old.session:
                self._database.write(
                    "REPLACE INTO retired VALUES (?, ?, ?, ?)",
                    *(old.session, thread.conversation.key, old.runtime, doomed),
                )
            self.put(thread, new)

    def hand_over(self, heir: ThreadId, record: Record, along: Callable[[], None]) -> bool:
        """Makes a channel's shared history one thread's, in one transaction with `along`."""
        with self._database.transaction() as transaction:
            along()
            self._database.write(
                "DELETE FROM threads WHERE place = ? AND asker = ''", heir.conversation.key
            )
            self.put(heir, record)
        return transaction.saved

    def idle(self, seconds: float, conversation: ConversationId | None = None) -> list[ThreadId]:
        """The threads in channels in which nothing has been asked for so long."""
        rows = self._database.read(
            "SELECT place, asker FROM threads"
            " WHERE asker != '' AND used <= ? AND place = coalesce(?, place)",
            *(time.time() - seconds, conversation and conversation.key),
        )
        return [ThreadId(ConversationId.of(key), asker) for key, asker in rows]

    def unused(self, seconds: float) -> list[ConversationId]:
        """The private conversations in which nothing has been asked for so long."""
        rows = self._database.read(
            "SELECT place FROM threads WHERE asker = '' AND used < ?", time.time() - seconds
        )
        return [each for (key,) in rows if not (each := ConversationId.of(key)).channel]

    def end(self, thread: ThreadId) -> None:
        with self._database.transaction():
            self._doom("(place, asker) = (?, ?)", thread.conversation.key, thread.asker)

    def erase(self, conversation: ConversationId) -> None:
        self._doom("place = ?", conversation.key)
        self._database.write(
            "UPDATE retired SET doomed = 1 WHERE place = ? AND NOT doomed", conversation.key
        )

    def doomed(self, conversation: ConversationId | None = None) -> list[Retired]:
        """The sessions whose files are still to be erased, in one conversation or in all."""
        rows = self._database.read(
            "SELECT session, runtime FROM retired WHERE doomed AND place = coalesce(?, place)",
            conversation and conversation.key,
        )
        return [Retired(*row) for row in rows]

    def erased(self, session: str) -> None:
        self._database.write("DELETE FROM retired WHERE session = ?", session)

    def _doom(self, where: str, *values: str) -> None:
        self._database.write(
            "REPLACE INTO retired SELECT session, place, runtime, 1 FROM threads"
            f" WHERE {where} AND session != ''",
            *values,
        )
        self._database.write(f"DELETE FROM threads WHERE {where}", *values)
