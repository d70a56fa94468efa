"""Who asked, who decided, and what ran."""

import time
from dataclasses import dataclass, replace

from ..core.request import ConversationId
from .database import Database

KEPT_SECONDS = 90 * 86400
_LONGEST_ACTION = 300
# A channel's conversations: its own, and one for each rank that can be written to.
_RANKS = ("", *"~&@%+")


@dataclass(frozen=True)
class Entry:
    at: float
    conversation: str
    asker: str
    decider: str
    action: str
    allowed: bool
    exit_code: int | None


@dataclass(frozen=True)
class Filter:
    """What is empty lets everything through. `person` asked or decided."""

    channel: ConversationId | None = None
    person: str = ""
    words: tuple[str, ...] = ()
    denied: bool = False
    failed: bool = False


_ALL = Filter()


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, conversation: ConversationId, asker: str, decider: str, action: str, *, allowed: bool
    ) -> int | None:
        """Returns the entry's id, if it was saved."""
        rows = self._database.read(
            "INSERT INTO audit (at, place, asker, decider, action, allowed)"
            " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
            *(time.time(), conversation.key, asker, decider, action[:_LONGEST_ACTION], allowed),
        )
        return rows[0][0] if rows else None

    def exited(self, id_: int, code: int) -> None:
        self._database.write("UPDATE audit SET exit_code = ? WHERE id = ?", code, id_)

    def latest(self, count: int, wanted: Filter = _ALL) -> list[Entry]:
        tests, values = ["1"], list[str]()
        if channel := wanted.channel:
            tests.append(f"place IN ({', '.join('?' * len(_RANKS))})")
            values += [replace(channel, scope=rank).key for rank in _RANKS]
        if person := wanted.person:
            tests.append("(instr(lower(asker), lower(?)) = 1 OR decider = ? COLLATE NOCASE)")
            values += [person if "!" in person else f"{person}!", person]
        tests += ["instr(lower(action), lower(?))"] * len(wanted.words)
        outcomes = ["NOT allowed"] * wanted.denied + ["exit_code != 0"] * wanted.failed
        tests.append(f"({' OR '.join(outcomes) or 1})")
        rows = self._database.read(
            "SELECT at, place, asker, decider, action, allowed, exit_code FROM audit"
            f" WHERE {' AND '.join(tests)} ORDER BY id DESC LIMIT ?",
            *(*values, *wanted.words, count),
        )
        return [Entry(*row) for row in rows]

    def has_job_since(self, conversation: ConversationId, at: float) -> bool:
        return bool(
            self._database.read(
                "SELECT 1 FROM audit WHERE place = ? AND at > ?"
                " AND (action GLOB 'start job [0-9]*' OR action GLOB 'merge job [0-9]*')",
                *(conversation.key, at),
            )
        )

    def erase(self, conversation: ConversationId) -> None:
        """What happened stays. Of a verbatim action that is a command's first line, a file's name,
        or else its first word."""
        self._database.write(
            """UPDATE audit SET verbatim = 0, action = substr(action, 1, iif(
                action LIKE 'run: %' OR action LIKE 'read %' OR action LIKE 'edit %'
                    OR action LIKE 'create %',
                instr(action || char(10), char(10)), instr(action || ' ', ' ')) - 1)
            WHERE verbatim AND place = ?""",
            conversation.key,
        )

    def prune(self) -> None:
        self._database.write("DELETE FROM audit WHERE at < ?", time.time() - KEPT_SECONDS)
