"""Runs other threads' calls on the bot's main thread, at once."""

import contextlib
import socket
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import ParamSpec

from supybot import drivers
from supybot.drivers import Socket

from ..core.log import Log

P = ParamSpec("P")


class _Doorbell:
    """Poses as a network connection, so that the driver's select() returns when it is rung.

    Limnoria has no public way to wake its driver, which otherwise sleeps for up to a second. If
    the private list that this joins ever goes, calls still run, at the driver's next poll.
    """

    connected = True
    irc = None

    def __init__(self, answer: Callable[[], None]) -> None:
        self.conn, self._button = socket.socketpair()
        self.conn.setblocking(False)
        self._button.setblocking(False)
        self._answer = answer
        self._connections: list[object] = getattr(Socket.SocketDriver, "_instances", [])
        self._connections.append(self)

    def ring(self) -> None:
        # A full buffer has rung already, and a closed one has nobody to wake.
        with contextlib.suppress(OSError):
            self._button.send(b"!")

    def _read(self) -> None:
        with contextlib.suppress(OSError):
            self.conn.recv(65536)
        self._answer()

    def close(self) -> None:
        if self in self._connections:
            self._connections.remove(self)
        self.conn.close()
        self._button.close()


class MainThread(drivers.IrcDriver):
    """A driver, so Limnoria also runs it on each turn of its loop, even with no network up."""

    def __init__(self, log: Log) -> None:
        super().__init__()
        self._log = log
        self._calls: deque[Callable[[], object]] = deque()
        self._chores: list[tuple[Callable[[], None], Callable[[], object]]] = []
        self._doorbell = _Doorbell(self.run)
        self._timer: threading.Timer | None = None
        self._timer_due = 0.0

    def call(self, function: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> None:
        """From any thread. Calls run in the order in which they were made."""
        self._calls.append(partial(function, *args, **kwargs))
        self._doorbell.ring()

    def each_turn(self, chore: Callable[[], None], while_: Callable[[], object]) -> None:
        """There is a turn for every line from IRC, so `while_` should cost next to nothing."""
        self._chores.append((chore, while_))

    def wake_in(self, seconds: float) -> None:
        now = time.monotonic()
        if now < self._timer_due <= now + seconds + 0.001:
            return
        if self._timer:
            self._timer.cancel()
        self._timer_due = now + seconds
        self._timer = threading.Timer(seconds, self._doorbell.ring)
        self._timer.daemon = True
        self._timer.start()

    def run(self) -> None:
        if self._calls:
            self._run_calls()
        for chore, needed in self._chores:
            if needed():
                self._guarded(chore)

    def _run_calls(self) -> None:
        """Those that they add wait for the next turn."""
        for _call in range(len(self._calls)):
            if self._calls:
                self._guarded(self._calls.popleft())

    def _guarded(self, function: Callable[[], object]) -> None:
        # An exception that got out would make Limnoria drop the network's driver for good.
        try:
            function()
        except Exception as error:
            self._log.bug(error)

    def close(self) -> None:
        """Runs the calls that are still waiting, and no more after them."""
        self._chores.clear()
        self.run()
        self._calls = deque(maxlen=0)
        if self._timer:
            self._timer.cancel()
        self._doorbell.close()
        self.die()
