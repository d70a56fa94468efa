"""One task's work in a workspace."""

import contextlib
import os
import shutil
import threading
import time
from pathlib import Path
from typing import Any

from ..core.action import Action, Kind
from ..core.blueprint import Blueprint
from ..core.errors import Trouble
from ..core.i18n import _
from . import actions
from .changes import Recorder, listed
from .search import Ripgrep
from .shell import Shell
from .survey import Survey

# The call for a background command returns before there is a process to be found.
_STARTING_SECONDS = 1.0
_LOOK_SECONDS = 0.5


class Work:
    """For each tool call: `describe`, have it permitted, `prepare`, and `done` once it has run.
    At the end: `finish`.

    Making one costs nothing. Its methods block, and may be called from several threads at once. A
    refusal is Trouble, worded for the model.

    `plugin_directory` is the plugin's data, and `programs` are the directories of the runtime's
    search programs. Without a `recorder`, nothing is recorded and no change is named.
    """

    def __init__(
        self,
        blueprint: Blueprint,
        plugin_directory: Path,
        programs: tuple[Path, ...],
        recorder: Recorder | None = None,
    ) -> None:
        assert blueprint.workspace
        self._workspace = blueprint.workspace
        self._blueprint = blueprint
        self._plugin_directory = plugin_directory
        self._programs = programs
        self._recorder = recorder
        self._shell: Shell | None = None
        # The calls that may be changing files, each after what it is run with.
        self._calls: list[tuple[object, Action]] = []
        # Whether a command may have gone on after its call.
        self._lingers = False
        self._started_by = 0.0
        self._survey = Survey(self._workspace)
        self._own_redirections: set[Path] = set()
        self._finished = threading.Event()
        self._is_followed = False
        self._lock = threading.Lock()

    @property
    def is_watching(self) -> bool:
        """Whether `done` may have anything to do."""
        return bool(self._calls) or self._lingers

    def describe(self, tool: str, arguments: Any) -> Action:
        return actions.describe(tool, arguments, self._workspace)

    def prepare(self, tool: str, arguments: Any, action: Action) -> Any:
        """What to run a permitted call with, or None for the model's own arguments."""
        # In the meantime a directory may have become a link, or another task changed the file.
        again = self.describe(tool, arguments)
        if again != action:
            raise Trouble("The file changed while it waited. Try again.")
        if tool in ("grep", "rg"):
            return Ripgrep(self._ripgrep(), self._workspace).narrow(action.arguments)
        with self._lock:
            if self._finished.is_set():
                raise Trouble("The task is over.")
            prepared = action.arguments
            if action.kind is Kind.SHELL:
                prepared = arguments | {"command": self._wrap(action.detail)}
            self._own_redirections.update(map(Path, action.files))
            if self._recorder and action.may_change_files:
                self._watch([*self._calls, (_key(prepared or arguments), action)])
        return prepared

    def done(self, tool: str, arguments: Any) -> None:
        """A call has returned. Whatever changes after its work is over is somebody else's."""
        with self._lock:
            keys, calls = [key for key, _action in self._calls], list(self._calls)
            if _key(arguments) in keys:
                action = calls.pop(keys.index(_key(arguments)))[1]
                self._lingers |= action.kind is Kind.SHELL
                if action.kind is Kind.SHELL and arguments.get("mode") == "async":
                    self._started_by = time.monotonic() + _STARTING_SECONDS
            elif not (self._lingers and tool in ("read_bash", "stop_bash")):
                return
            if not self._finished.is_set():
                self._watch(calls)
                if self._lingers and not self._is_followed:
                    self._is_followed = True
                    threading.Thread(
                        target=self._follow, name="Copilot lookout", daemon=True
                    ).start()

    def finish(self) -> str:
        """Ends what the task left running. Returns the line that says what it changed, if any."""
        with self._lock:
            if self._finished.is_set():
                return ""
            self._finished.set()
            if self._shell:
                self._shell.close()
            try:
                changed = self._recorder.finish() if self._recorder else []
            finally:
                if self._shell and self._blueprint.sandbox:
                    for name in self._redirections() - self._own_redirections:
                        with contextlib.suppress(OSError):
                            (self._workspace / name).unlink()
        return _("Changed %s") % listed(changed) if changed else ""

    def _follow(self) -> None:
        """The runtime does not say when all that a command left running has ended."""
        while not self._finished.wait(_LOOK_SECONDS):
            with self._lock:
                if not self._finished.is_set() and self._lingers and not self._still_lingers():
                    # If this fails, the next call makes up for it.
                    with contextlib.suppress(Trouble):
                        self._watch(self._calls)
                if not self._lingers:
                    self._is_followed = False
                    return

    def _still_lingers(self) -> bool:
        return not self._shell or time.monotonic() <= self._started_by or self._shell.is_busy()

    def _watch(self, calls: list[tuple[object, Action]]) -> None:
        assert self._recorder
        self._lingers = self._lingers and self._still_lingers()
        self._recorder.watch(
            (name for _call, action in calls for name in action.files),
            everything=self._lingers or any(action.kind is Kind.SHELL for _call, action in calls),
        )
        self._calls = calls

    def _wrap(self, command: str) -> str:
        try:
            if not self._shell:
                self._own_redirections |= self._redirections()
                self._shell = Shell(self._blueprint, self._plugin_directory, self._programs)
            return self._shell.wrap(command)
        except OSError as error:
            raise Trouble(f"The command could not be started: {error.strerror}.") from error

    def _redirections(self) -> set[Path]:
        """A `commondir` makes git use another directory's hooks. Git puts none in a repository's
        own directory, and no mount can keep a command from making one."""
        return {
            directory / "commondir"
            for directory in self._survey.take().git_directories
            if ".git" in directory.parts
            and os.path.lexists(self._workspace / directory / "commondir")
            and os.path.exists(self._workspace / directory / "config")
        }

    def _ripgrep(self) -> str:
        found = (path for each in self._programs for path in sorted(each.rglob("rg")))
        return str(next(found, None) or shutil.which("rg") or "rg")


def _key(arguments: Any) -> object:
    """What tells a call from the others, whatever the runtime does to its other arguments."""
    if not isinstance(arguments, dict):
        return arguments
    return arguments.get("command") or arguments.get("path") or next(iter(arguments.values()), None)
