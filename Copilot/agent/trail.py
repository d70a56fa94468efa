"""What a task has done so far: for `status`, its page, and a sign of life now and then."""

from collections.abc import Callable
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from ..core import events
from ..core.i18n import _
from ..core.request import Request
from ..text.plain import one_line
from .clock import Countdown

if TYPE_CHECKING:
    from ..output.output import Bridge

PROGRESS_SECONDS = 20.0


class Trail:
    def __init__(self, request: Request, bridge: "Bridge", changed: Callable[[], None]) -> None:
        self.steps: list[str] = []
        self.activity = ""
        self._request = request
        self._bridge = bridge
        self._changed = changed
        self._running: dict[str, str] = {}
        self._progress = Countdown(PROGRESS_SECONDS, self._show_progress)

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.ToolStarted():
                self._running[event.call] = one_line(_describe(event.tool, event.arguments), 80)
                self.steps.append(self._running[event.call])
                self.resume()
            case events.ToolFinished():
                self._running.pop(event.call, None)
            case _:
                return
        self.activity = next(reversed(self._running.values()), _("thinking"))
        self._changed()

    def resume(self) -> None:
        self._progress.resume()

    def pause(self) -> None:
        self._progress.pause()
        self._progress.rewind()

    def spoke(self) -> None:
        """A line of the answer is sign enough."""
        self._progress.rewind()

    def close(self) -> None:
        self._progress.pause()

    def _show_progress(self) -> None:
        self._bridge.act(
            self._request.route, _("is %s (step %d)") % (self.activity, len(self.steps))
        )
        self._progress.rewind()
        self._progress.resume()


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
    return _("using %s") % tool
