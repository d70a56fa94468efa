"""Collapses alerts that say the same thing."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from ..core.alert import Event
from .events import Alert

QUIET_SECONDS = 300
REMEMBERED = 1000

# One fault is one piece of news, whichever requests run into it.
_FAULTS = (Event.ERROR, Event.TIMEOUT, Event.BUDGET)


class Repeats:
    """Lets an alert through, then holds back its like for five minutes. Thread-safe."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        # When each kind was last let through and how many were held back since; stalest first.
        self._kinds: dict[Alert, tuple[float, int]] = {}

    def admit(self, alert: Alert) -> Alert | None:
        """The alert to send, with the number held back before it, or None to send nothing."""
        kind = replace(alert, detail="") if alert.event in _FAULTS else alert
        with self._lock:
            now = self._clock()
            sent, held = self._kinds.pop(kind, (float("-inf"), 0))
            if now - sent < QUIET_SECONDS:
                self._kinds[kind] = sent, held + 1
                return None
            self._kinds[kind] = now, 0
            if len(self._kinds) > REMEMBERED:
                del self._kinds[next(iter(self._kinds))]
        return replace(alert, repeats=held)
