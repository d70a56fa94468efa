"""The bot users that own something here, and which of them each name in `approvers` means."""

from typing import NamedTuple

from .database import Database

PREFIX = "user:"


class User(NamedTuple):
    scope: str
    # Limnoria's. It is 0 while only the name says who it is.
    id: int
    name: str
    # A digest of what they log in with.
    proof: str


class Entry(NamedTuple):
    """A name in one of the `approvers` settings."""

    setting: str
    name: str


class Users:
    """Changed on the main thread, and read on any."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.by_scope = {row[0]: User(*row) for row in database.read("SELECT * FROM bot_users")}
        # An entry outlasts its name's removal, which a crash can undo: bot.conf is saved hourly.
        self.approvers: dict[Entry, str] = {
            Entry(setting, name): scope
            for setting, name, scope in database.read("SELECT * FROM approvers")
        }

    def put(self, user: User) -> None:
        if self.by_scope.get(user.scope) != user:
            self.by_scope[user.scope] = user
            self._database.write("REPLACE INTO bot_users VALUES (?, ?, ?, ?)", *user)

    def free(self, scope: str) -> None:
        del self.by_scope[scope]
        self._database.write("DELETE FROM bot_users WHERE scope = ?", scope)

    def appoint(self, entry: Entry, scope: str) -> None:
        """An empty `scope` makes the entry mean nobody."""
        self.approvers[entry] = scope
        self._database.write("REPLACE INTO approvers VALUES (?, ?, ?)", *entry, scope)
