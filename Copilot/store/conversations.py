"""The durable record of each thread, and of the sessions that it no longer uses."""

import json
import time
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..core.audience import ANYONE, Audience, Bound, Circle
from ..core.request import ConversationId, ThreadId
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
    # Who may see the history. None if that was never recorded.
    audience: Audience | None = ANYONE


class Retired(NamedTuple):
    session: str
    runtime: str


class Conversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def saving(self) -> bool:
        return self._database.saving

    def get(self, thread: ThreadId) -> Record:
        rows = self._database.read(
            "SELECT session, runtime, workspace, model, effort, summary, guests, unanswered,"
            " audience FROM conversations WHERE place = ?",
            thread.key,
        )
        if not rows:
            return Record()
        *fields, circles = rows[0]
        audience = circles and frozenset(
            Circle(Bound(bound), *rest) for bound, *rest in json.loads(circles)
        )
        return replace(Record(*fields), audience=audience)

    def put(self, thread: ThreadId, record: Record) -> None:
        circles = None if record.audience is None else json.dumps(sorted(record.audience))
        self._database.write(
            "REPLACE INTO conversations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(thread.key, record.session, record.runtime, record.workspace, record.model),
            *(record.effort, record.summary, record.guests, circles, record.unanswered),
            time.time(),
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

    def erase(self, conversation: ConversationId) -> None:
        for statement in (
            "REPLACE INTO retired SELECT session, place, runtime, 1 FROM conversations"
            " WHERE place = ? AND session != ''",
            "UPDATE retired SET doomed = 1 WHERE place = ?",
            "DELETE FROM conversations WHERE place = ?",
        ):
            self._database.write(statement, conversation.key)

    def unused(self, seconds: float) -> list[ConversationId]:
        """The private conversations in which nothing has been asked for so long."""
        rows = self._database.read(
            "SELECT place FROM conversations WHERE used < ? AND place GLOB '* [a-z]*:*'",
            time.time() - seconds,
        )
        return [ConversationId(key.partition(" ")[0], "", key.partition(" ")[2]) for (key,) in rows]

    def doomed(self, conversation: ConversationId | None = None) -> list[Retired]:
        """The sessions whose files are still to be erased, in one conversation or in all."""
        rows = self._database.read(
            "SELECT session, runtime FROM retired WHERE doomed AND place = coalesce(?, place)",
            conversation and conversation.key,
        )
        return [Retired(*row) for row in rows]

    def erased(self, session: str) -> None:
        self._database.write("DELETE FROM retired WHERE session = ?", session)
