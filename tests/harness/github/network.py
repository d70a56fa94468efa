"""A network namespace with only loopback, for a runtime that is not told to stay offline."""

import contextlib
import ctypes
import os
import subprocess
import sys
from pathlib import Path

from ..processes import MissingProgram, program

_CLONE_NEWNET = 0x40000000
_OURS = Path("/proc/thread-self/ns/net")
_made = set()


@contextlib.contextmanager
def loopback_only():
    """Moves this thread there for a while. The threads and processes that it starts stay there."""
    if sys.platform != "linux":
        raise MissingProgram("A network namespace needs Linux")
    # Python has these two calls only from 3.12 on.
    libc = ctypes.CDLL(None, use_errno=True)
    with _OURS.open() as before:
        if libc.unshare(_CLONE_NEWNET):
            raise MissingProgram(f"A network namespace needs root ({_error()})")
        _made.add(namespace := _OURS.readlink())
        try:
            subprocess.run([program("ip"), "link", "set", "lo", "up"], check=True)
            yield
        finally:
            _made.remove(namespace)
            if libc.setns(before.fileno(), _CLONE_NEWNET):
                raise OSError(f"Cannot leave the network namespace: {_error()}")


def is_cut_off():
    return _OURS.readlink() in _made


def _error():
    return os.strerror(ctypes.get_errno())
