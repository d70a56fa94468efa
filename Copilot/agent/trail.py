"""A task's entries in the audit, and how the commands among them ended."""

from ..core import events
from ..core.request import Request
from ..core.status import Decision
from ..store.audit import Audit


class Trail:
    def __init__(self, request: Request, audit: Audit) -> None:
        self._request = request
        self._audit = audit
        # The entries of what is still running: by tool call, and in the background by shell.
        self._calls: dict[str, int] = {}
        self._shells: dict[str, int] = {}

    def record(self, what: str, decision: Decision, call: str = "") -> None:
        request = self._request
        entry = self._audit.add(
            request.conversation,
            request.asker.hostmask,
            decision.decider,
            what,
            allowed=decision.allowed,
        )
        if entry and call and decision.allowed:
            self._calls[call] = entry

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.ToolFinished():
                entry = self._calls.pop(event.call, None)
                if entry and event.exit_code is not None:
                    self._audit.exited(entry, event.exit_code)
                elif entry and event.shell:
                    self._shells[event.shell] = entry
                else:
                    self._ended(event.shell, event.exit_code)
            case events.ShellExited():
                self._ended(event.shell, event.exit_code)

    def _ended(self, shell: str, exit_code: int | None) -> None:
        if exit_code is not None and (entry := self._shells.pop(shell, None)):
            self._audit.exited(entry, exit_code)
