"""What a task has done so far: for `status`, its page, and a sign of life now and then."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from ..core import events
from ..core.clock import Clock, Countdown
from ..core.i18n import _
from ..text.plain import one_line
from .lifecycle import Lifecycle, State

PROGRESS_SECONDS = 20.0


class Progress:
    def __init__(
        self, life: Lifecycle, clock: Clock, act: Callable[[str], None], changed: Callable[[], None]
    ) -> None:
        self.steps: list[str] = []
        self.activity = ""
        self._life = life
        self._act = act
        self._changed = changed
        self._running: dict[str, str] = {}
        self._quiet = Countdown(clock, PROGRESS_SECONDS, self._show)
        life.ending.add_done_callback(lambda _ending: self._quiet.stop())

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.ToolStarted():
                self._running[event.call] = one_line(_describe(event.tool, event.arguments), 80)
                self.steps.append(self._running[event.call])
                self._quiet.resume()
            case events.ToolFinished():
                self._running.pop(event.call, None)
            case _:
                return
        self.activity = next(reversed(self._running.values()), _("thinking"))
        self._changed()

    def spoke(self) -> None:
        """A line of the answer is sign enough."""
        self._quiet.rewind()

    def _show(self) -> None:
        if self._life.state is State.WORKING:
            self._act(_("is %s (step %d)") % (self.activity, len(self.steps)))
        self._quiet.rewind()
        self._quiet.resume()


def _describe(tool: str, arguments: Any) -> str:
    """Says little: the arguments may hold what is meant for one person, or not yet approved."""
    path = arguments.get("path") if isinstance(arguments, dict) else None
    name = PurePath(path).name if isinstance(path, str) else ""
    match tool:
        case "view":
            return _("reading %s") % name
        case "create" | "edit":
            return _("editing %s") % name
        case "apply_patch":
            return _("editing files")
        case "grep" | "rg" | "glob":
            return _("searching the workspace")
        case "bash" | "read_bash" | "stop_bash":
            return _("running a command")
        case "task":
            return _("consulting a subagent")
        case "read_url":
            return _("reading a link")
        case "web_search":
            return _("searching the web")
    return _("using %s") % tool
