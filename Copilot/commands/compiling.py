"""Reports that go through much of the database, which the main thread has no time for."""

import threading
from collections.abc import Callable
from typing import TypeVar

from ..core.log import Log
from ..core.request import Route
from ..output.outbox import Outbox
from .base import Group

T = TypeVar("T")


class Compiling(Group):
    _log: Log
    _outbox: Outbox

    def _compile(self, route: Route, work: Callable[[], T], send: Callable[[T], object]) -> None:
        """`work` gets a thread of its own, as the agent's may take a second to start. `send` is
        called on the main thread. If the work fails, `route` is told why."""

        def run() -> None:
            try:
                self._main.call(send, work())
            except Exception as error:
                self._main.call(self._outbox.say, route, self._log.explain(error))

        threading.Thread(target=run, name="Copilot report", daemon=True).start()
