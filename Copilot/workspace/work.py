"""One task's work in a workspace."""

import contextlib
import os
import shutil
import threading
from pathlib import Path
from typing import Any

from ..core.action import Action, Kind
from ..core.blueprint import Blueprint
from ..core.errors import Trouble
from . import actions, changes
from .search import Ripgrep
from .shell import Shell


class Work:
    """For each tool call: `describe`, have it permitted, then `prepare`. At the end: `finish`.

    Making one costs nothing. Its methods block, and may be called from several threads at once. A
    refusal is Trouble, worded for the model.

    `plugin_directory` is the plugin's data, and `programs` are the directories of the runtime's
    search programs.
    """

    def __init__(
        self, blueprint: Blueprint, plugin_directory: Path, programs: tuple[Path, ...]
    ) -> None:
        assert blueprint.workspace
        self._workspace = blueprint.workspace
        self._blueprint = blueprint
        self._plugin_directory = plugin_directory
        self._programs = programs
        self._watch = changes.Watch(self._workspace)
        self._shell: Shell | None = None
        self._finished = False
        self._lock = threading.Lock()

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
            if self._finished:
                raise Trouble("The task is over.")
            if action.kind is Kind.SHELL:
                return arguments | {"command": self._wrap(action.detail)}
            self._watch.expect(action.files)
        return action.arguments

    def finish(self) -> str:
        """Ends what the task left running. Returns the line that says what it changed, if any."""
        with self._lock:
            if self._finished:
                return ""
            self._finished = True
            if self._shell:
                self._shell.close()
            changed = self._watch.changed()
        if self._shell and self._blueprint.sandbox:
            self._remove_redirections(changed)
        return changes.summary(changed) if changed else ""

    def _wrap(self, command: str) -> str:
        self._watch.expect_anything()
        try:
            if not self._shell:
                self._shell = Shell(self._blueprint, self._plugin_directory, self._programs)
            return self._shell.wrap(command)
        except OSError as error:
            raise Trouble(f"The command could not be started: {error.strerror}.") from error

    def _remove_redirections(self, changed: list[str]) -> None:
        """A `commondir` makes git use another directory's hooks. Git puts none in a repository's
        own directory, and no mount can keep a file from being made."""
        for name in changed:
            path = self._workspace / name
            planted = path.name == "commondir" and ".git" in Path(name).parts
            if planted and os.path.exists(path.with_name("config")) and self._watch.is_new(name):
                with contextlib.suppress(OSError):
                    path.unlink()

    def _ripgrep(self) -> str:
        found = (path for each in self._programs for path in sorted(each.rglob("rg")))
        return str(next(found, None) or shutil.which("rg") or "rg")
