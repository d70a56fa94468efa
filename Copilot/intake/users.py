"""Tells one bot user from the next, although Limnoria gives out both names and ids again."""

from hashlib import sha256
from secrets import token_hex
from typing import Any

from supybot import ircdb

from ..store.users import PREFIX, User, Users


class BotUsers:
    def __init__(self, store: Users) -> None:
        self._store = store
        # By id: Limnoria's object, which a user keeps until users.conf is read again, and a scope.
        self._met: dict[int, tuple[Any, str]] = {}

    def scope(self, user: Any) -> str:
        """What stands for this one of Limnoria's users, under any name, and never for another."""
        if not self._has_met(user):
            self.review()
        return self._met[user.id][1] if self._has_met(user) else self._add(user)

    def user(self, scope: str) -> Any:
        """Limnoria's user, or None if they are gone."""
        known = self._store.by_scope.get(scope)
        user = known and named(known.id)
        return user if user and self.scope(user) == scope else None

    def review(self) -> None:
        """Frees the scopes of the users who are gone, and notes what the others have changed."""
        present = dict(ircdb.users.items())
        # An unreadable users.conf must not cost everyone their history.
        if not present:
            return
        pairs = [
            (known, named(known.id or known.name)) for known in self._store.by_scope.copy().values()
        ]
        sure = {
            known.id
            for known, user in pairs
            if user and (self._has_met(user) or _proof(user) == known.proof)
        }
        highest = max(sure, default=0)
        self._met.clear()
        for known, user in pairs:
            # Their password may have changed while the plugin was away. An id is given out again
            # only when no higher one is left, and nobody can make themselves an owner.
            kept = user and user.name.lower() == known.name
            kept = kept and (known.id <= highest or "owner" in set(user.capabilities))
            if kept or (known.id and known.id in sure):
                self._note(user, known.scope)
            else:
                self._store.free(known.scope)
        # The newest user vouches for the ids of all the others.
        if pairs and max(present) not in self._met:
            self._add(named(max(present)))

    def _has_met(self, user: Any) -> bool:
        return user.id in self._met and self._met[user.id][0] is user

    def _add(self, user: Any) -> str:
        return self._note(user, f"{PREFIX}{user.name.lower()}#{token_hex(8)}")

    def _note(self, user: Any, scope: str) -> str:
        self._met[user.id] = user, scope
        self._store.put(User(scope, user.id, user.name.lower(), _proof(user)))
        return scope


def named(who: str | int) -> Any:
    """Limnoria's user with that name, id or hostmask, or None."""
    try:
        return ircdb.users.getUser(who)
    except (KeyError, ValueError):
        return None


def _proof(user: Any) -> str:
    # Passwords are stored with a random salt, so not even the same password gives the same proof.
    ways_in = user.password or (
        user.name,
        sorted(user.hostmasks),
        sorted(user.nicks.items()),
        user.gpgkeys,
    )
    return sha256(repr(ways_in).encode()).hexdigest()
