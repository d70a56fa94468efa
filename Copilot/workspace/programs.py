"""Runs a program for the plugin itself, within bounds of time and output."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import NamedTuple

from ..core.errors import Trouble
from ..core.i18n import _

MOST_OUTPUT = 50_000_000
_END_KEPT = 10_000


class Ran(NamedTuple):
    # None if its time ran out.
    status: int | None
    output: bytes
    # The end of what it wrote for people to read.
    said: str

    @property
    def text(self) -> str:
        return os.fsdecode(self.output).removesuffix("\n")

    @property
    def last_line(self) -> str:
        return self.said.strip().rpartition("\n")[2]


async def run(
    command: Sequence[str | Path],
    environment: Mapping[str, str],
    *,
    seconds: float,
    feed: bytes = b"",
    data: bool = True,
) -> Ran:
    """Unless its output is `data`, all of that counts as said. Cancelling this kills it."""
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            env=environment,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE if data else STDOUT,
            # Without a terminal, nothing can ask for a password.
            start_new_session=True,
        )
    except OSError as error:
        raise Trouble(_("I can't run %s: %s.") % (Path(command[0]).name, error.strerror)) from error
    assert process.stdin and process.stdout
    output, said = bytearray(), bytearray()
    listening = asyncio.ensure_future(_keep_end(process.stderr or process.stdout, said))
    try:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                process.stdin.write(feed)
                process.stdin.close()
                while data and (chunk := await process.stdout.read(2**16)):
                    output += chunk
                    if len(output) > MOST_OUTPUT:
                        raise Trouble(_("The change is over %d MB.") % (MOST_OUTPUT // 10**6))
                await listening
                await process.wait()
        return Ran(process.returncode, bytes(output), said.decode(errors="replace"))
    finally:
        listening.cancel()
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError, TimeoutError):
                os.killpg(process.pid, signal.SIGKILL)
                # Bounded, as something that it started may keep its pipes open.
                await asyncio.wait_for(process.wait(), 1)


async def _keep_end(stream: asyncio.StreamReader, end: bytearray) -> None:
    while chunk := await stream.read(2**16):
        end += chunk
        del end[:-_END_KEPT]
