"""Where workspace/journal.py keeps what tasks changed, and for how long."""

import contextlib
import hashlib
import os
import threading
import time
from collections.abc import Iterable
from pathlib import Path

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import ConversationId

KEPT_SECONDS = 7 * 86400


class Journals:
    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def stem(self, conversation: ConversationId, workspace: Path) -> Path:
        """What the names of that journal's files start with."""
        return self._directory / f"{_digest(conversation.key)}-{_digest(str(workspace))}"

    def has(self, conversation: ConversationId, workspace: Path) -> bool:
        return self.stem(conversation, workspace).with_suffix(".sqlite3").exists()

    def erase(self, conversation: ConversationId) -> None:
        try:
            _remove(self._directory.glob(f"{_digest(conversation.key)}-*"))
        except OSError as error:
            raise Trouble(
                _(
                    "This conversation is not erased, because I can't remove my record of its "
                    "changes. The owner can check the disk; then say copilot clear again."
                ),
                detail=str(error),
            ) from error

    def prune(self) -> None:
        """A journal goes once no task has used it for a while."""
        for pulse in self._directory.glob("*.pulse"):
            with contextlib.suppress(OSError):
                if pulse.stat().st_mtime < time.time() - KEPT_SECONDS:
                    _remove(self._directory.glob(f"{pulse.stem}.*"))


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:24]


def _remove(paths: Iterable[Path]) -> None:
    # The pulse goes last, so that what a crash leaves still expires.
    for path in sorted(paths, reverse=True):
        with contextlib.suppress(FileNotFoundError):
            # Freeing a large file takes time, which is spent by whoever closes it last.
            descriptor = os.open(path, os.O_RDONLY)
            try:
                path.unlink()
            finally:
                threading.Thread(target=os.close, args=[descriptor], daemon=True).start()
