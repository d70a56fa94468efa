"""Guards the import of one of the plugin's own modules from another thread than the main one.

A reload removes those modules and imports them anew. An import by the old code at that moment would
get the new code, or deadlock with the reload and make it fail.
"""

import contextlib
import threading
from collections.abc import Iterator

from .errors import Trouble
from .i18n import _

_lock = threading.RLock()
_stopped = threading.Event()


class ReloadingError(Trouble):
    pass


@contextlib.contextmanager
def importing() -> Iterator[None]:
    with _lock:
        if _stopped.is_set():
            raise ReloadingError(
                _(
                    "I am being reloaded. Please ask again. If that does not help, the reload "
                    "has failed, and the owner can check the bot's log."
                )
            )
        yield


def stop() -> None:
    """Returns once no such import is under way, and no further one can start."""
    with _lock:
        _stopped.set()
