"""The agent's thread. The SDK takes a second to import, so that happens there, on first need."""

import gc
import threading
from collections.abc import Awaitable, Callable
from queue import SimpleQueue
from typing import TYPE_CHECKING

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Route

if TYPE_CHECKING:
    from .agent import Agent
    from .services import Services

Job = Callable[["Agent"], Awaitable[None] | None]
Order = tuple[Job, Route | None]

_CLOSING_SECONDS = 5.0
_THREAD = "Copilot agent"


class Runner:
    """Used from the main thread. Jobs start in the order in which they were posted."""

    def __init__(self, services: Callable[[], "Services"]) -> None:
        self._services = services
        self._orders: SimpleQueue[Order | None] = SimpleQueue()
        self._wake: Callable[[], None] = lambda: None
        self._thread: threading.Thread | None = None
        self._closed = False
        # Set once every asker's last word is with the main thread.
        self._concluded = threading.Event()

    def start(self) -> None:
        if self._thread is None and not self._closed:
            earlier = [each for each in threading.enumerate() if each.name == _THREAD]
            self._thread = threading.Thread(
                target=self._run, args=(earlier,), name=_THREAD, daemon=True
            )
            self._thread.start()

    def post(self, job: Job, route: Route | None = None) -> None:
        """If the job fails, `route` is told why."""
        self._orders.put((job, route))
        self._wake()
        self.start()

    def close(self, *, wholly: bool) -> None:
        """Unless `wholly`, the runtime is left to stop by itself, which can take seconds."""
        self._closed = True
        self._orders.put(None)
        self._wake()
        if self._thread and wholly:
            self._thread.join(_CLOSING_SECONDS)
            gc.unfreeze()
        elif self._thread:
            self._concluded.wait(_CLOSING_SECONDS)

    def _run(self, earlier: list[threading.Thread]) -> None:
        # After a reload, the last runtime must let go of the sessions first.
        for thread in earlier:
            thread.join(_CLOSING_SECONDS)
        services = self._services()
        try:
            from .agent import serve
        except ImportError as error:
            services.log.bug(error)
            missing = _(
                "A Python package is missing (%s). The owner can run pip install on the plugin's "
                "directory, then reload Copilot."
            )
            self._refuse_all(services, Trouble(missing % error.name))
        else:
            # The SDK more than doubles the heap, for good. Each full collection would stall the
            # bot on it, and Limnoria makes one in every reload.
            if not gc.get_freeze_count():
                gc.freeze()
            serve(services, self._orders, self._set_wake, self._concluded.set)
        finally:
            self._concluded.set()

    def _set_wake(self, wake: Callable[[], None]) -> None:
        self._wake = wake

    def _refuse_all(self, services: "Services", trouble: Trouble) -> None:
        while order := self._orders.get():
            if route := order[1]:
                services.bridge.say(route, str(trouble))
