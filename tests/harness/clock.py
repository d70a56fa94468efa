"""A clock that moves only when a test moves it."""

from dataclasses import dataclass, field


@dataclass(order=True)
class _Timer:
    when: float
    callback: object = field(compare=False)

    def cancel(self):
        self.callback = None


class ManualClock:
    def __init__(self):
        self._now = 0.0
        self._timers = []

    def time(self):
        return self._now

    def call_at(self, when, callback):
        self._timers.append(timer := _Timer(when, callback))
        return timer

    def advance(self, seconds):
        end = self._now + seconds
        while self._timers and (timer := min(self._timers)).when <= end:
            self._timers = [each for each in self._timers if each is not timer]
            self._now = max(self._now, timer.when)
            if timer.callback:
                timer.callback()
        self._now = end
