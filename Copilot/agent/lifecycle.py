"""A task's life, as one state machine.

    QUEUED -> STARTING -> WORKING <-> WAITING
                   ^---------'  to try another way

`end` leads from any of those to WINDING_DOWN, and `wind_down` from there to ENDED. The first
ending is the one that counts.
"""

import asyncio
from collections.abc import Awaitable, Callable
from enum import Enum, auto
from typing import Any

from ..core.alert import Event
from ..core.clock import Clock, Countdown
from ..core.i18n import _
from ..core.settings import Limits
from .ending import Ending, Outcome
from .slots import Slots


class State(Enum):
    QUEUED = auto()  # For one of the `limits.concurrent` slots.
    STARTING = auto()  # The session is being opened.
    WORKING = auto()
    WAITING = auto()  # For a person or a workspace. It holds no slot, and its time stands still.
    WINDING_DOWN = auto()  # Its outcome is fixed, and what it started is being ended.
    ENDED = auto()


class Lifecycle:
    def __init__(self, limits: Limits, clock: Clock, slots: Slots) -> None:
        self.state = State.QUEUED
        self.since = clock.time()
        self.ending: asyncio.Future[Ending] = asyncio.get_running_loop().create_future()
        self.ended = asyncio.Event()
        # Runs while something is expected of the runtime or the model.
        self.silence = Countdown(clock, limits.silence, self._silent)
        self.on_silent_model: Callable[[], None] = lambda: None
        self._time = Countdown(clock, limits.seconds, self._out_of_time)
        self._limits = limits
        self._clock = clock
        self._slots = slots
        self._waits = 0
        slots.ask(self, limits.concurrent)

    @property
    def is_over(self) -> bool:
        return self.state in (State.WINDING_DOWN, State.ENDED)

    @property
    def place_in_line(self) -> int:
        return self._slots.place_of(self)

    async def start(self) -> None:
        """Waits for a slot, unless it has one."""
        await self._take_slot()
        if not self.is_over:
            self.state = State.STARTING
            self.silence.pause()
            self.silence.rewind()

    def work(self) -> None:
        if self.state is State.STARTING:
            self.state = State.WORKING
            self._time.resume()
            self.silence.rewind()
            self.silence.resume()

    async def wait(self, future: asyncio.Future[Any], seconds: float | None = None) -> None:
        """Returns once `future` is done, the time is up or the task is over."""
        if self.state is State.WORKING:
            self.state = State.WAITING
            self._time.pause()
            self._slots.release(self)
        self._waits += 1
        timer = Countdown(self._clock, seconds or 0, future.cancel)
        if seconds is not None:
            timer.resume()
        try:
            await asyncio.wait([future, self.ending], return_when=asyncio.FIRST_COMPLETED)
        finally:
            future.cancel()
            timer.pause()
            self._waits -= 1
        if self.state is State.WAITING and not self._waits:
            await self._take_slot()
        # Another wait may have begun, or the task ended, while it had no slot.
        if self.state is State.WAITING and self._waits:
            self._slots.release(self)
        elif self.state is State.WAITING:
            self.state = State.WORKING
            self._time.resume()

    def end(self, ending: Ending) -> None:
        if self.is_over:
            return
        self.state = State.WINDING_DOWN
        # So the task is freed at once. Left to the garbage collector, tasks bring on its full
        # collections, each of which stops the whole bot.
        self._time.stop()
        self.silence.stop()
        self.on_silent_model = lambda: None
        self._slots.release(self)
        self.ending.set_result(ending)

    async def wind_down(
        self, *steps: Callable[[], Awaitable[None] | None], report: Callable[[Exception], object]
    ) -> None:
        """Takes every step, whichever of them fail."""
        try:
            for step in steps:
                try:
                    if rest := step():
                        await rest
                except Exception as error:
                    report(error)
        finally:
            self.state = State.ENDED
            self.ended.set()

    async def _take_slot(self) -> None:
        if not self.is_over:
            await self._slots.ask(self, self._limits.concurrent).wait()

    def _out_of_time(self) -> None:
        message = _("I stopped at the limit of %d seconds.") % self._limits.seconds
        self.end(Ending(Outcome.HELD, message, Event.TIMEOUT))

    def _silent(self) -> None:
        if self.state is State.STARTING:
            message = _("I could not get started in %d seconds. The owner can run copilot doctor.")
            self.end(Ending(Outcome.FAILED, message % self._limits.silence, Event.TIMEOUT))
        else:
            self.on_silent_model()
