"""What the rest of the plugin lends to the agent's thread."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..alerts.notifier import Notifier
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.status import Board
from ..store.state import Store

if TYPE_CHECKING:
    from ..intake.botcommands import BotCommands
    from ..intake.view import View
    from ..output.output import Bridge


@dataclass(frozen=True)
class Services:
    log: Log
    directory: Path
    store: Store
    board: Board
    notifier: Notifier
    bridge: "Bridge"
    # These two belong to the main thread: call them through `bridge.ask`.
    view: "View"
    commands: "BotCommands"

    def explain(self, error: Exception) -> str:
        """Logs an error, and returns the line that people may read about it."""
        if not isinstance(error, Trouble):
            self.log.bug(error)
            return _("Something went wrong in the Copilot plugin. The bot's log has the details.")
        if error.detail:
            self.log.warning(f"{error} ({error.detail})")
        return str(error)
