"""Everything in the database, a table at a time."""

from pathlib import Path

from ..core.log import Log
from .announcements import Announcements
from .audit import Audit
from .conversations import Conversations
from .database import Database
from .eraser import Eraser
from .models import ModelFacts
from .optouts import OptOuts
from .pages import Pages
from .plans import Plans
from .remainders import Remainders
from .tasks import Tasks
from .usage import Usage


class Store:
    def __init__(self, directory: Path, log: Log) -> None:
        self.database = Database(directory / "state.sqlite3", log)
        self.conversations = Conversations(self.database)
        self.tasks = Tasks(self.database)
        self.usage = Usage(self.database)
        self.optouts = OptOuts(self.database)
        self.announcements = Announcements(self.database)
        self.audit = Audit(self.database)
        self.pages = Pages(self.database)
        self.models = ModelFacts(self.database)
        self.plans = Plans(self.database)
        self.remainders = Remainders(self.database)
        self.eraser = Eraser(self.database)
        self.eraser.register(
            self.conversations.erase,
            self.tasks.erase,
            self.audit.erase,
            self.pages.erase,
            self.plans.erase,
            self.remainders.erase,
        )

    def prune(self) -> None:
        self.usage.prune()
        self.audit.prune()
        self.pages.prune()
        self.remainders.prune()
