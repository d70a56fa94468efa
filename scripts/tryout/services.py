"""The programs of one run, which end with it."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TextIO

SCRIPTS = Path(__file__).resolve().parents[1]
STATE = Path(os.environ["TRY_DIR"])
HOST = "127.0.0.1"
PATIENCE = 60


class Failure(Exception):
    """The run cannot go on, for a reason that the user can read."""


class Services(contextlib.ExitStack):
    def __init__(self, directory: Path) -> None:
        super().__init__()
        self.directory = directory

    def start(
        self,
        name: str,
        command: Sequence[str | Path],
        ready: Callable[[], bool],
        env: Mapping[str, str] | None = None,
    ) -> None:
        """Starts a program and waits until it is ready."""
        process = self._spawn(name, command, env)
        deadline = time.monotonic() + PATIENCE
        while not ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise self._failure(name, "did not start")
            time.sleep(0.05)

    def run(self, name: str, command: Sequence[str | Path], env: Mapping[str, str]) -> None:
        """Runs a program to its end. What it prints is progress, and its stderr goes to the log."""
        if self._spawn(name, command, env, stdout=sys.stderr).wait():
            raise self._failure(name, "failed")

    def log(self, name: str) -> Path:
        return self.directory / f"{name}.log"

    def _spawn(
        self,
        name: str,
        command: Sequence[str | Path],
        env: Mapping[str, str] | None,
        stdout: TextIO | None = None,
    ) -> subprocess.Popen[bytes]:
        with self.log(name).open("wb") as log:
            # In a session of its own, Ctrl-C leaves it for this process to end in order.
            process = subprocess.Popen(
                command,
                cwd=self.directory,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=stdout or log,
                stderr=log,
                start_new_session=True,
            )
        self.callback(_end, process)
        return process

    def _failure(self, name: str, what: str) -> Failure:
        tail = self.log(name).read_text(errors="replace").splitlines()[-15:]
        return Failure("\n".join([f"The {name} {what}:", *tail]))


def _end(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return int(server.getsockname()[1])


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def note(text: str) -> None:
    """Progress goes to stderr, so that stdout holds the answer alone."""
    print(text, file=sys.stderr)
