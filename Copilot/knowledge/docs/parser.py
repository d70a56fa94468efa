"""The child process that parses documents, as the bot sees it."""

import contextlib
import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

from ...core.errors import Trouble
from ...core.i18n import _
from .limits import Limits
from .parsing.messages import READY, Flaw, Format, Job, Parsed

PROGRAM = str(Path(__file__).parent / "parsing" / "start.py")


class Stopped(Exception):
    """The work is no longer wanted."""


class Parser:
    """One process for all sources, which ends when the last `with` does. For any thread."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._users = 0
        self._closed = False

    def parse(self, format: Format, name: str, body: bytes, charset: str = "") -> Parsed:
        if len(body) > self._limits.document_bytes:
            return Parsed([], [], Flaw.TOO_LARGE)
        job = Job(format, name, charset, len(body), self._limits.parse_seconds)
        with self._lock:
            child = self._child or self._start()
            assert child.stdin and child.stdout
            with contextlib.suppress(BrokenPipeError):
                child.stdin.writelines((json.dumps(job).encode(), b"\n", body))
                child.stdin.flush()
            if (answer := child.stdout.readline()).endswith(b"\n"):
                return Parsed(*json.loads(answer))
            self._end()
        # Someone else's signal says nothing about the document.
        if -child.returncode in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):
            raise self._failure(child)
        is_slow = -child.returncode == signal.SIGPROF
        return Parsed([], [], Flaw.TOO_SLOW if is_slow else Flaw.TOO_COMPLEX)

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._end()

    def close(self) -> None:
        """Does not block. The `parse` under way, and any later one, raises Stopped."""
        self._closed = True
        if child := self._child:
            child.kill()

    def _start(self) -> subprocess.Popen[bytes]:
        self._child = child = subprocess.Popen(
            [sys.executable, "-P", PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Out of reach of the terminal's Ctrl-C. A session of its own would undo its priority.
            process_group=0,
        )
        assert child.stdout
        if self._closed or child.stdout.readline() != READY:
            self._end()
            raise self._failure(child)
        return child

    def _end(self) -> None:
        child, self._child = self._child, None
        if child:
            with contextlib.suppress(BrokenPipeError), child:
                child.kill()

    def _failure(self, child: subprocess.Popen[bytes]) -> Exception:
        if self._closed:
            return Stopped()
        return Trouble(
            _("The program that reads documents ended unexpectedly."),
            detail=f"status {child.returncode} from {sys.executable} -P {PROGRAM}",
        )
