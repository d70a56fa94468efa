"""The supervisor's thread. Callers only queue work for it, so it never delays an answer."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue

from ..core.settings import Rules
from .steps import Step
from .watch import Subject, Watch

__all__ = ["Subject", "Supervisor"]

_CLOSING_SECONDS = 1.0


class Supervisor:
    """Watches every conversation. Thread-safe."""

    def __init__(self, log: logging.Logger) -> None:
        self._log = log
        self._lock = threading.Lock()
        self._watches: dict[Subject, Watch] = {}
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._thread: threading.Thread | None = None
        self._closed = False

    def observe(self, subject: Subject, step: Step, rules: Rules) -> None:
        with self._lock:
            if self._closed:
                return
            if not self._thread:
                thread = threading.Thread(target=self._run, name="Copilot supervisor", daemon=True)
                thread.start()
                self._thread = thread
            watch = self._watches.get(subject) or self._watch(subject)
            watch.arrived += 1
            self._jobs.put(partial(watch.step, watch.arrived, step, rules))

    def reset(self, subject: Subject) -> None:
        """A person steered, resumed or cleared: nothing seen so far counts any more."""
        with self._lock:
            self._void(self._watches.get(subject))

    def forget(self, subject: Subject) -> None:
        """Frees all that is kept about `subject`."""
        with self._lock:
            self._void(self._watches.pop(subject, None))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._watches:
                self._void(self._watches.popitem()[1])
            self._jobs.put(None)
        if self._thread:
            self._thread.join(_CLOSING_SECONDS)

    def _watch(self, subject: Subject) -> Watch:
        watch = self._watches[subject] = Watch(subject, self._log, post=self._jobs.put)
        return watch

    def _void(self, watch: Watch | None) -> None:
        if watch:
            watch.void_through = watch.arrived
            self._jobs.put(watch.clear)

    def _run(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except Exception:
                # Not log.exception: Limnoria's dumps local variables, which hold people's text.
                self._log.error("Copilot: the supervisor failed on a step.", exc_info=True)
