"""Waiting on a condition, in place of sleeping."""

import time

TIMEOUT = 10


def wait_for(condition, *, timeout=TIMEOUT, explain=None):
    """Returns the condition's first true value. On a timeout, `explain()` words the error."""
    start = time.monotonic()
    while not (value := condition()):
        if (waited := time.monotonic() - start) > timeout:
            reason = explain() if explain else f"{condition!r} is still false"
            raise TimeoutError(f"After {timeout} s: {reason}")
        # Looking costs time too, which is taken from what is being waited for.
        time.sleep(min(0.005 + waited / 20, 0.05))
    return value
