"""The SDK's client, for one runtime's life."""

import logging
from collections.abc import Callable

from copilot import CopilotClient
from copilot._jsonrpc import ProcessExitedError

from ..core.log import Log


class Client(CopilotClient):
    """The SDK's own starts again when it is asked for a session after its stop. A request that was
    under way when its runtime died would so bring up one that nobody watches or stops."""

    _has_started = False

    async def start(self) -> None:
        if self._has_started:
            raise ProcessExitedError("stopped")
        self._has_started = True
        await super().start()


class _Forwarder(logging.Handler):
    def __init__(self, log: Log) -> None:
        super().__init__(logging.WARNING)
        self._log = log

    def emit(self, record: logging.LogRecord) -> None:
        # The SDK logs each failed call, even one that is expected and handled.
        level = logging.ERROR if record.levelno >= logging.ERROR else logging.DEBUG
        self._log.write(level, self.format(record))


def capture_sdk_log(log: Log) -> Callable[[], None]:
    """Sends the SDK's log, which may quote a key, through `log`. Returns how to undo that."""
    logger, handler = logging.getLogger("copilot"), _Forwarder(log)
    logger.addHandler(handler)
    logger.propagate = False
    return lambda: logger.removeHandler(handler)
