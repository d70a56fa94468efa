"""Time, as something that a part is handed. An asyncio event loop is a Clock."""

from collections.abc import Callable
from typing import Protocol


class Timer(Protocol):
    def cancel(self) -> None: ...


class Clock(Protocol):
    def time(self) -> float: ...

    def call_at(self, when: float, callback: Callable[[], object], /) -> Timer: ...


class Countdown:
    """A timer that can be paused, and pushed back cheaply. It starts paused."""

    def __init__(self, clock: Clock, seconds: float, expire: Callable[[], object]) -> None:
        self._clock = clock
        self._seconds = self._left = seconds
        self._expire: Callable[[], object] | None = expire
        self._due = 0.0
        self._timer: Timer | None = None

    def resume(self) -> None:
        if self._timer is None and self._expire:
            self._due = self._clock.time() + self._left
            self._timer = self._clock.call_at(self._due, self._check)

    def pause(self) -> None:
        if self._timer:
            self._left = self._due - self._clock.time()
            self._timer.cancel()
            self._timer = None

    def stop(self) -> None:
        """For good. It lets go of `expire`, whose owner would otherwise be part of a cycle."""
        self.pause()
        self._expire = None

    def rewind(self) -> None:
        """Gives it its whole time again, whether or not it is running."""
        self._left = self._seconds
        self._due = self._clock.time() + self._seconds

    def _check(self) -> None:
        self.pause()
        if self._left > 0.001:
            self.resume()
        elif self._expire:
            self._expire()
