"""A name in `approvers` means the bot user who had it when it was put there."""

from typing import Any

from supybot import ircutils, registry

from ..core.i18n import _
from ..settings.values import level_of, node
from ..store.users import Entry, Users
from .users import BotUsers, named


class Approvers:
    def __init__(self, store: Users, users: BotUsers) -> None:
        self._store = store
        self._users = users
        self._listed: set[Entry] = set()
        self._read_at: float | None = None

    def ids(self, network: str, channel: str) -> frozenset[int]:
        """Limnoria's ids of the approvers there, apart from owners."""
        return frozenset(user.id for user in map(self._meant, _in_force(network, channel)) if user)

    def problem(self, network: str = "", channel: str = "") -> str:
        """The names that grant nothing there, or with no network anywhere, and how to mend that."""
        listed = _everywhere()
        entries = _in_force(network, channel) if network else listed
        names = {entry.name for entry in entries if not self._meant(entry)}
        if not names:
            return ""
        settings = {entry.setting for entry in listed if entry.name in names}
        return _(
            "These approvers grant nothing, as no bot user had the name when it was listed, or "
            "that user is gone: %s. Take them out with the config command, and add back any whose "
            "present user you trust. They are in: %s"
        ) % (", ".join(sorted(names)), ", ".join(sorted(settings)))

    def review(self) -> None:
        """Binds each name that has been listed since the last time."""
        listed, bound = _everywhere(), self._store.approvers
        # Reading bot.conf may bring back an old list, which is nobody's decision. Limnoria has no
        # public way to tell that it has been read.
        reread = self._read_at != registry._lastModified
        new = listed - (bound.keys() if reread else self._listed)
        self._listed, self._read_at = listed, registry._lastModified
        for entry in new:
            user = None if ircutils.isUserHostmask(entry.name) else named(entry.name)
            scope = self._users.scope(user) if user else ""
            # The owner may have copied the name from a list where it means someone else.
            doubt = any(bound[old] != scope for old in listed - new if old.name == entry.name)
            self._store.appoint(entry, "" if doubt else scope)

    def _meant(self, entry: Entry) -> Any:
        if entry not in self._listed:
            self.review()
        return self._users.user(self._store.approvers.get(entry, ""))


def _in_force(network: str, channel: str) -> set[Entry]:
    return _entries(node("approvers", *level_of("approvers", network, channel)))


def _everywhere() -> set[Entry]:
    root = node("approvers")
    return _entries(root).union(*(_entries(each) for _name, each in root.getValues(True)))


def _entries(setting: Any) -> set[Entry]:
    return {Entry(setting._name.lower(), name.lower()) for name in setting()}
