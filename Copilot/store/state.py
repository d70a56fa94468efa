"""Everything in the database, a table at a time."""

import contextlib
from pathlib import Path

from ..core.errors import Trouble
from ..core.log import Log
from ..core.request import ConversationId, ThreadId
from . import connections, users
from .announcements import Announcements
from .audit import Audit
from .closures import Closures
from .database import Database
from .eraser import Eraser
from .erasures import Erasures
from .exchanges import Exchanges
from .gaps import Gaps
from .jobs import Jobs
from .journals import Journals
from .models import ModelFacts
from .notes import Notes
from .optouts import OptOuts
from .pages import Pages
from .plans import Plans
from .recordings import Recordings
from .remainders import Remainders
from .reminders import Reminders
from .tasks import Tasks
from .threads import Record, Threads
from .usage import Usage
from .volunteering import Volunteered

# How long a private history outlasts its last use, once nobody can return to it.
_GRACE_SECONDS = 86400


class Store:
    def __init__(self, directory: Path, log: Log) -> None:
        self.database = Database(directory / "state.sqlite3", log)
        self.threads = Threads(self.database)
        self.tasks = Tasks(self.database)
        self.usage = Usage(self.database)
        self.connections = connections.Connections(self.database)
        self.users = users.Users(self.database)
        self.optouts = OptOuts(self.database)
        self.exchanges = Exchanges(self.database, self.optouts)
        self.announcements = Announcements(self.database)
        self.closures = Closures(self.database)
        self.audit = Audit(self.database)
        self.pages = Pages(self.database)
        self.models = ModelFacts(self.database)
        self.plans = Plans(self.database)
        self.jobs = Jobs(self.database)
        self.remainders = Remainders(self.database)
        self.notes = Notes(self.database)
        self.reminders = Reminders(self.database)
        self.erasures = Erasures(self.database)
        self.recordings = Recordings(self.database, self.erasures)
        self.gaps = Gaps(self.database, self.recordings, self.optouts)
        self.volunteering = Announcements(self.database, "volunteering")
        self.volunteered = Volunteered(self.database)
        self.journals = Journals(directory / "changes")
        self.eraser = Eraser(self.database, self.erasures)
        self.eraser.register(
            self.threads.erase,
            self.exchanges.erase,
            self.tasks.erase,
            self.audit.erase,
            self.pages.erase,
            self.plans.erase,
            self.remainders.erase,
            self.notes.erase,
            self.reminders.erase,
            self.gaps.erase,
            self.journals.erase,
        )

    def follow(self, network: str, old: str, new: str) -> None:
        """Someone's hostmask has changed."""
        self.tasks.follow(network, old, new)
        self.jobs.follow(network, old, new)

    def is_reachable(self, network: str, scope: str) -> bool:
        """Whether anyone can still return to the conversation with this scope. For any thread."""
        if scope.startswith(connections.PREFIX):
            return self.connections.get(network, scope) is not None
        return not scope.startswith(users.PREFIX) or scope in self.users.by_scope

    def _only_taught(self) -> list[ConversationId]:
        """The private conversations that have notes, but no thread."""
        private = (each for each in self.notes.conversations() if not each.channel)
        return [each for each in private if self.threads.get(ThreadId(each)) == Record()]

    def prune(self) -> None:
        self.connections.prune()
        for conversation in {*self.threads.unused(_GRACE_SECONDS), *self._only_taught()}:
            if not self.is_reachable(conversation.network, conversation.scope):
                with contextlib.suppress(Trouble):
                    self.eraser.erase(conversation)
        self.optouts.prune(lambda key: self.is_reachable(*key.partition(" ")[::2]))
        self.usage.prune()
        self.audit.prune()
        self.gaps.prune()
        self.pages.prune()
        self.remainders.prune()
        self.journals.prune()
