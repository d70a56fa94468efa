"""Follows one task's calls, so that the journal can tell its changes from other people's."""

import threading
from collections.abc import Collection, Iterable
from pathlib import Path

from ..core.errors import Trouble
from ..core.i18n import _
from ..text.plain import visible
from .journal import PULSE_SECONDS, Journal, Watch
from .paths import runs_later

_MOST_NAMED = 8


class Recorder:
    """Making one costs nothing. `label` is kept with the change, to say whose it is."""

    def __init__(self, stem: Path, workspace: Path, label: str) -> None:
        self._stem = stem
        self._workspace = workspace
        self._label = label
        self._begun: tuple[Journal, int] | None = None
        self._finished = threading.Event()

    def watch(self, files: Iterable[str], *, everything: bool) -> None:
        """From now on the task may be changing these, and nothing else."""
        # A patch makes the directories that it needs.
        names = {str(each) for name in files for each in (name, *Path(name).parents[:-1])}
        journal, task = self._begun or self._begin()
        with journal.transaction():
            journal.watch(task, Watch(everything, tuple(names)))

    def finish(self) -> list[str]:
        """Returns the files that the task changed."""
        if self._begun is None:
            return []
        journal, task = self._begun
        try:
            with journal.transaction():
                journal.watch(task, Watch())
                change = journal.change(task)
        finally:
            self._finished.set()
            journal.close()
        return change.files if change else []

    def _begin(self) -> tuple[Journal, int]:
        journal = Journal(self._stem, self._workspace, create=True)
        try:
            with journal.transaction():
                task = journal.begin(self._label)
        except Trouble:
            journal.close()
            raise
        self._begun = journal, task

        def beat() -> None:
            while not self._finished.wait(PULSE_SECONDS):
                journal.pulse()

        threading.Thread(target=beat, name="Copilot pulse", daemon=True).start()
        return self._begun


def listed(files: list[str], later: Collection[str] = ()) -> str:
    """Those that run code later come first, so that they are not lost among many."""
    first = sorted(files, key=lambda name: not (name in later or runs_later(name)))[:_MOST_NAMED]
    named = ", ".join(map(visible, first))
    return _("%d files, among them %s") % (len(files), named) if files[_MOST_NAMED:] else named
