"""The people whose lines must not reach the model."""

import threading
from collections.abc import Callable, Collection, Iterable, Sequence

from .database import Database

# An opt-out's holder, and a key that it reaches.
Row = tuple[str, str]


class OptOuts:
    """An opt-out reaches all of a person's keys, but only its holder, their first key, undoes it.

    Anyone else whom it reaches can opt in for themselves alone. Nicks are kept to recognise talk
    about these people. Any thread may use it, and reading takes no lock and no disk.
    """

    def __init__(self, database: Database) -> None:
        self.changes = 0
        self._database = database
        self._lock = threading.Lock()
        self._opted_in = frozenset(key for (key,) in database.read("SELECT key FROM opted_in"))
        self._rows: set[Row] = set(database.read("SELECT holder, key FROM opted_out"))
        self._index()

    def __bool__(self) -> bool:
        return bool(self._keys)

    def reaches(self, keys: Collection[str]) -> bool:
        """Whether an opt-out names one of these, even if their owner has opted in."""
        return not self._keys.isdisjoint(keys)

    def covers(self, keys: Collection[str]) -> bool:
        return not self._holders.isdisjoint(keys) or (
            self.reaches(keys) and self._opted_in.isdisjoint(keys)
        )

    def covers_any(self, people: Iterable[Collection[str]]) -> bool:
        return bool(self) and any(map(self.covers, people))

    def nicks(self, network: str) -> set[str]:
        prefix = nick_key(network, "")
        return {key.removeprefix(prefix) for key in self._keys if key.startswith(prefix)}

    def add(self, keys: Sequence[str]) -> bool:
        """Returns whether it will outlast a restart."""
        with self._lock:
            self._revoke(keys)
            return self._change(add={(keys[0], key) for key in keys})

    def follow(self, old: Sequence[str], new: Sequence[str]) -> None:
        """Extends what covers the keys `old` to those that their owner has gained in `new`."""
        with self._lock:
            if not self.covers(old):
                return
            holders = {holder for holder, key in self._rows if key in old or holder in old}
            gained = {(holder, key) for holder in holders for key in new if key not in old}
            self._change(add=gained - self._rows)
            # After a login it is the account's to undo, and so outlasts the connection.
            own = {row for row in self._rows if row[0] in new[1:]}
            self._change(add={(new[0], key) for _holder, key in own}, remove=own)

    def remove(self, keys: Sequence[str]) -> bool:
        """Opts their owner in. Returns whether no opt-out is left that reaches them."""
        with self._lock:
            self._change(remove={row for row in self._rows if row[0] in keys})
            if not self.reaches(keys):
                return True
            self._opted_in |= {keys[0]}
            self._database.write("REPLACE INTO opted_in VALUES (?)", keys[0])
            return False

    def prune(self, is_in_use: Callable[[str], bool]) -> None:
        """Forgets the keys that nobody can have again. Their opt-outs stay, with no holder."""
        with self._lock:
            self._revoke([key for key in self._opted_in if not is_in_use(key)])
            stale = {row for row in self._rows if not all(map(is_in_use, row))}
            self._change(add={("", key) for _holder, key in stale if is_in_use(key)}, remove=stale)

    def _revoke(self, keys: Collection[str]) -> None:
        for key in self._opted_in.intersection(keys):
            self._database.write("DELETE FROM opted_in WHERE key = ?", key)
        self._opted_in = self._opted_in.difference(keys)

    def _change(self, *, add: Collection[Row] = (), remove: Collection[Row] = ()) -> bool:
        if not (add or remove):
            return True
        self._rows = self._rows.union(add).difference(remove)
        self._index()
        saved = all(self._database.write("REPLACE INTO opted_out VALUES (?, ?)", *r) for r in add)
        # Last, so that a crash or a full disk leaves too much opted out rather than too little.
        for row in remove if saved else ():
            self._database.write("DELETE FROM opted_out WHERE holder = ? AND key = ?", *row)
        return saved

    def _index(self) -> None:
        self._holders = frozenset(holder for holder, _key in self._rows)
        self._keys = self._holders.union(key for _holder, key in self._rows)
        self.changes += 1


def nick_key(network: str, nick: str) -> str:
    """Stored with an opt-out. It is none of a person's keys, since anyone can take a nick."""
    return f"{network} nick:{nick}"
