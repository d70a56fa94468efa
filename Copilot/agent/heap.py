"""Hands memory that is already free back to the system.

glibc keeps it for the thread that had it, so that each reload would leave some 10 MB with the
thread before, and the SDK's import 5 MB. This changes no setting, and nothing that is in use.
"""

import ctypes
import platform

from ..core.clock import Clock

TRIM_SECONDS = 60.0
_HAS_GLIBC = platform.libc_ver()[0] == "glibc"


def keep_trimmed(clock: Clock) -> None:
    """Now and then, as Python frees the code that a reload has replaced only in its own time."""
    if _HAS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)
        clock.call_at(clock.time() + TRIM_SECONDS, lambda: keep_trimmed(clock))
