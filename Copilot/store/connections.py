"""The connections to IRC that own something here, and that the bot has not seen end."""

import threading
import time
from typing import NamedTuple

from .database import Database

PREFIX = "mask:"
# One that ends out of the bot's sight would otherwise be kept for ever.
KEPT_SECONDS = 90 * 86400
RENEW_SECONDS = 86400
_REPLACE = "REPLACE INTO connections VALUES (?, ?, ?, ?, ?)"


class Connection(NamedTuple):
    network: str
    scope: str
    # In lower case. Both are empty while only its scope, a bare hostmask, says whose it is.
    nick: str
    userhost: str
    seen: float


class Connections:
    """Any thread may use it. Reading takes no lock and no disk."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.RLock()
        self._unsaved: set[str] = set()
        rows = [Connection(*row) for row in database.read("SELECT * FROM connections")]
        self._by_scope = {(each.network, each.scope): each for each in rows}
        self._by_nick = {(each.network, each.nick): each for each in rows if each.nick}

    def get(self, network: str, scope: str) -> Connection | None:
        return self._by_scope.get((network, scope))

    def at(self, network: str, nick: str) -> Connection | None:
        return self._by_nick.get((network, nick.lower()))

    def unseen_for(self, seconds: float) -> list[Connection]:
        since = time.time() - seconds
        return [each for each in self._by_scope.copy().values() if each.seen < since]

    def put(self, network: str, scope: str, nick: str, userhost: str) -> None:
        connection = Connection(network, scope, nick.lower(), userhost, time.time())
        with self._lock:
            if old := self.get(network, scope):
                fresh = connection.seen - old.seen < RENEW_SECONDS and scope not in self._unsaved
                if fresh and old[:-1] == connection[:-1]:
                    return
                self._by_nick.pop((network, old.nick), None)
            self._by_scope[network, scope] = self._by_nick[network, connection.nick] = connection
            self._unsaved.discard(scope)
            if not self._database.write(_REPLACE, *connection):
                self._unsaved.add(scope)

    def end(self, network: str, scope: str) -> None:
        with self._lock:
            if old := self._by_scope.pop((network, scope), None):
                self._by_nick.pop((network, old.nick), None)
                self._database.write(
                    "DELETE FROM connections WHERE network = ? AND scope = ?", network, scope
                )

    def prune(self) -> None:
        with self._lock:
            for connection in self.unseen_for(KEPT_SECONDS):
                self.end(connection.network, connection.scope)
