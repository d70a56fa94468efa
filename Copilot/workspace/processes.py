"""Finds processes by what they inherited, which also finds those whose parent has died."""

import contextlib
from collections.abc import Callable

import psutil

_MOST_ROUNDS = 20


def kill(marked: Callable[[dict[str, str]], bool]) -> None:
    """Kills those whose environment is `marked`, and their descendants."""
    doomed: set[psutil.Process] = set()
    # All are stopped first, so that none can start another while the rest are killed.
    for _round in range(_MOST_ROUNDS):
        if not (more := find(marked) - doomed):
            break
        _each(more, psutil.Process.suspend)
        doomed |= more
    _each(doomed, psutil.Process.kill)


def find(marked: Callable[[dict[str, str]], bool]) -> set[psutil.Process]:
    found = []
    children: dict[int, list[psutil.Process]] = {}
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            children.setdefault(process.ppid(), []).append(process)
            if marked(process.environ()):
                found.append(process)
    for process in found:
        found += children.pop(process.pid, [])
    return set(found)


def _each(processes: set[psutil.Process], act: Callable[[psutil.Process], None]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            act(process)
