"""The agent's thread. The SDK takes a second to import, so that happens there, on first need."""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import TYPE_CHECKING

from ..core import late
from ..core.clock import Clock
from ..core.i18n import _
from ..core.log import Log
from ..core.protocols import Output
from ..core.request import ConversationId, Request, Route
from ..runtime import preload

if TYPE_CHECKING:
    from .agent import Agent
    from .loop import Errand

_CLOSING_SECONDS = 5.0
_THREAD = "Copilot agent"


class Runner:
    """The agent's Inbox, used from the main thread. Errands start in the order of their posting.

    `new_agent` is given the class, which cannot be imported any sooner.
    """

    def __init__(
        self, output: Output, log: Log, new_agent: "Callable[[type[Agent], Clock], Agent]"
    ) -> None:
        self._output = output
        self._log = log
        self._new_agent = new_agent
        self._errands: SimpleQueue[tuple[Errand, Route | None] | None] = SimpleQueue()
        self._wake: Callable[[], None] = lambda: None
        self._thread: threading.Thread | None = None
        self._released = threading.Event()
        self._closed = threading.Event()
        self._docs: frozenset[str] | None = None
        self._serving = False
        # Set once every asker's last word is with the main thread.
        self._concluded = threading.Event()

    @property
    def has_started(self) -> bool:
        return self._thread is not None

    def release(self) -> None:
        """Nothing is imported before this, as that can break the loading of another plugin."""
        self._released.set()

    def start(self) -> None:
        if self._thread is None and not self._closed.is_set():
            earlier = [each for each in threading.enumerate() if each.name == _THREAD]
            self._thread = threading.Thread(
                target=self._run, args=(earlier,), name=_THREAD, daemon=True
            )
            self._thread.start()

    def submit(self, request: Request) -> None:
        self.post(lambda agent: agent.submit(request), request.route)

    def amend(self, request: Request, addition: Request) -> None:
        self.post(lambda agent: agent.amend(request, addition), request.route)

    def dismiss(self, where: Callable[[ConversationId], bool]) -> None:
        if self._thread:
            self.post(lambda agent: agent.dismiss(where))

    def stored(self) -> None:
        self.post(lambda agent: agent.library.follow())

    def want_docs(self, sources: frozenset[str]) -> None:
        """They are read ahead of the first question."""
        if sources != self._docs:
            self._docs = sources
            self._errands.put((lambda agent: agent.library.docs.want(sources), None))
            self._wake()
            if sources:
                self.start()

    def post(self, errand: "Errand", route: Route | None = None) -> None:
        """If the errand fails, `route` is told why."""
        self._errands.put((errand, route))
        self._wake()
        self.start()

    def close(self, *, wholly: bool) -> None:
        """Unless `wholly`, the runtime is left to stop by itself, which can take seconds."""
        self._closed.set()
        self.release()
        self._errands.put(None)
        self._wake()
        if self._thread and wholly:
            self._thread.join(_CLOSING_SECONDS)
        elif self._serving:
            self._concluded.wait(_CLOSING_SECONDS)

    def _run(self, earlier: list[threading.Thread]) -> None:
        self._released.wait()
        # After a reload, the last runtime must let go of the sessions first.
        for thread in earlier:
            thread.join(_CLOSING_SECONDS)
        try:
            # The slow part comes first, so that a reload does not have to wait for it.
            preload()
            with late.importing():
                from .loop import serve
            # In this order, so that close() either waits for the agent or keeps it from starting.
            self._serving = True
            if self._closed.is_set():
                return
        except late.ReloadingError as trouble:
            # Its requests are in the store. But Limnoria keeps this instance if the reload fails.
            if not self._closed.wait(_CLOSING_SECONDS):
                self._refuse_all(str(trouble))
        except ImportError as error:
            self._log.bug(error)
            missing = _(
                "A Python package is missing (%s). The owner can run pip install on the plugin's "
                "directory, then reload Copilot."
            )
            self._refuse_all(missing % error.name)
        else:
            serve(
                self._errands,
                self._new_agent,
                set_wake=self._set_wake,
                concluded=self._concluded.set,
                log=self._log,
            )
        finally:
            self._concluded.set()

    def _set_wake(self, wake: Callable[[], None]) -> None:
        self._wake = wake

    def _refuse_all(self, line: str) -> None:
        while entry := self._errands.get():
            if route := entry[1]:
                self._output.say(route, line)
