"""Requests that have not had their answer yet, so that none is lost to a restart."""

import json
import threading
from dataclasses import replace

from ..core.request import ConversationId, Person, Unfinished
from .database import Database

_INTO = "INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', ?, ?, ?, ?)"


class Tasks:
    """A row is `queued`, `running`, `answered` or `held`.

    It is removed, or marked `held`, only once the asker has been told. So any other row that
    is found at start-up belongs to someone who may still be waiting.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._held: dict[ConversationId, tuple[Unfinished, ...]] = {}
        self._unreported: dict[str, list[tuple[str, Unfinished]]] = {}
        for id_, network, channel, scope, *rest, authors, state in database.read(
            "SELECT id, network, channel, scope, target, hostmask, person, text, words, plan,"
            " typed, reason, author, authors, state FROM tasks ORDER BY id"
        ):
            task = Unfinished(id_, ConversationId(network, channel, scope), *rest)
            task = replace(task, authors=tuple(json.loads(authors)))
            if state == "held":
                self.hold(task)
            else:
                self._unreported.setdefault(network, []).append((state, task))

    def take_unreported(self, network: str) -> list[tuple[str, Unfinished]]:
        """The tasks that the last run left, each after its state."""
        return self._unreported.pop(network, [])

    def add(self, task: Unfinished) -> None:
        self._database.record(("tasks", task.id), f"REPLACE {_INTO}", *_row(task, "queued"))

    def start(self, id_: int) -> None:
        self._database.write("UPDATE tasks SET state = 'running' WHERE id = ?", id_)

    def follow(self, network: str, old: str, new: str) -> None:
        """So that a restart reports to the nick that the asker has by then."""
        statement = "UPDATE tasks SET hostmask = ? WHERE (network, hostmask) = (?, ?)"
        self._database.write(statement, new, network, old)

    def answered(self, task: Unfinished) -> None:
        """Its row is not there yet if the disk was full when it was taken."""
        statement = f"INSERT {_INTO} ON CONFLICT (id)"
        statement += " DO UPDATE SET state = 'answered', text = '', words = ''"
        row = _row(replace(task, text="", words=""), "answered")
        self._database.record(("tasks", task.id), statement, *row)

    def finish(self, id_: int) -> None:
        self._database.record(("tasks", id_), "DELETE FROM tasks WHERE id = ?", id_)

    def hold(self, task: Unfinished, reason: str = "") -> Unfinished:
        """Makes `task` the one that its asker can resume there."""
        task = replace(task, reason=reason or task.reason)
        for earlier in self.held(task.conversation):
            if earlier.person == task.person:
                self.release(earlier)
        with self._lock:
            self._held[task.conversation] = (*self.held(task.conversation), task)
        return task

    def reported(self, task: Unfinished) -> None:
        statement = "UPDATE tasks SET state = 'held', reason = ? WHERE id = ?"
        self._database.record(("tasks", task.id), statement, task.reason, task.id)

    def held(self, conversation: ConversationId) -> tuple[Unfinished, ...]:
        return self._held.get(conversation, ())

    def held_for(self, conversation: ConversationId, person: Person) -> Unfinished | None:
        """Their own, or for an op the latest."""
        held = self.held(conversation)
        own = next((task for task in held if task.person in person.keys), None)
        return own or (held[-1] if held and person.op else None)

    def release(self, task: Unfinished) -> None:
        with self._lock:
            if rest := tuple(
                other for other in self.held(task.conversation) if other.id != task.id
            ):
                self._held[task.conversation] = rest
            else:
                self._held.pop(task.conversation, None)
        self.finish(task.id)

    def erase(self, conversation: ConversationId) -> None:
        """Requests that are still to be answered stay."""
        with self._lock:
            self._held.pop(conversation, None)
        self._database.write(
            "DELETE FROM tasks WHERE (network, channel, scope) = (?, ?, ?) AND state != 'queued'",
            *(conversation.network, conversation.channel, conversation.scope),
        )

    def all_held(self) -> list[Unfinished]:
        return [task for held in self._held.copy().values() for task in held]


def _row(task: Unfinished, state: str) -> tuple[object, ...]:
    conversation = task.conversation
    return (
        *(task.id, conversation.network, conversation.channel, conversation.scope, task.target),
        *(task.hostmask, task.person, task.text, task.plan, task.typed, state, task.words),
        *(task.author, json.dumps(task.authors)),
    )
