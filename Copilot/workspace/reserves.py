"""Notices when commands are using up the machine.

It reads the machine's own gauges. Limits on each process would miss many small ones, many files,
files in memory, and a bot that runs as root.
"""

import shutil
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

KILLED = "[Killed: it went over the limit on %s.]"
_POLL_SECONDS = 0.1
_PROCESS_IDS = 2**22
_MOST_PROCESSES = 1000
_MOST_DISK_BYTES = 10 * 10**9


@dataclass(frozen=True)
class Reserve:
    """A command may take half of what is `left` when it starts, and at most `most`."""

    name: str
    left: Callable[[], float]
    most: float = float("inf")

    def floor(self) -> float:
        left = self.left()
        return left - min(left / 2, self.most)


def of_machine(*directories: Path) -> list[Reserve]:
    return [
        Reserve("memory", lambda: psutil.virtual_memory().available),
        Reserve("processes", lambda: _PROCESS_IDS - len(psutil.pids()), _MOST_PROCESSES),
        *(Reserve("disk", partial(_free, each), _MOST_DISK_BYTES) for each in directories),
    ]


def _free(directory: Path) -> float:
    return shutil.disk_usage(directory).free


class Watchdog:
    """Calls `on_excess`, from its own thread, with the name of a reserve that has run low."""

    def __init__(self, reserves: Sequence[Reserve], on_excess: Callable[[str], object]) -> None:
        self._reserves = reserves
        self._on_excess = on_excess
        self._stopped = threading.Event()
        self.reset()
        threading.Thread(target=self._watch, name="Copilot watchdog", daemon=True).start()

    def reset(self) -> None:
        """Counts from now."""
        self._floors = [(reserve, reserve.floor()) for reserve in self._reserves]

    def stop(self) -> None:
        self._stopped.set()

    def _watch(self) -> None:
        while not self._stopped.wait(_POLL_SECONDS):
            for reserve, floor in self._floors:
                with suppress(OSError):
                    if reserve.left() < floor:
                        self._on_excess(reserve.name)
                        self.reset()
                        break
