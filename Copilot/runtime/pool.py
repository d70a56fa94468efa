"""Starts runtimes on demand, and restarts those that fail."""

import asyncio
import contextlib
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core.background import Background, in_thread
from ..core.errors import Trouble
from ..core.failures import Cause, Failure
from ..core.i18n import _
from ..core.log import Log
from ..core.settings import RuntimeAddress
from . import install
from .connection import Runtime, erase_files

# The wait before a restart, by how many failures there have been lately. Then the breaker opens.
BACKOFF_SECONDS = (0.0, 1.0, 2.0)
BREAKER_SECONDS = 60.0
_LATELY_SECONDS = 120.0

Tell = Callable[[str], None]


def _nobody(text: str) -> None:
    pass


@dataclass
class _Slot:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    runtime: Runtime | None = None
    failures: int = 0
    started: float = 0.0
    retry_at: float = 0.0
    used: float = 0.0
    keepers: int = 0
    alarm: Tell = _nobody
    revival: asyncio.Task[None] | None = None

    @property
    def broken(self) -> bool:
        return self.failures > len(BACKOFF_SECONDS) and time.monotonic() < self.retry_at


class Runtimes:
    def __init__(self, directory: Path, log: Log, background: Background) -> None:
        self._directory = directory
        self._log = log
        self._background = background
        self._slots: dict[RuntimeAddress, _Slot] = {}
        self._closing = threading.Event()

    async def get(
        self, address: RuntimeAddress, tell: Tell = _nobody, alarm: Tell | None = None
    ) -> Runtime:
        """`tell` hears of a long wait, and `alarm` of the breaker opening."""
        slot = self._slots.setdefault(address, _Slot())
        slot.used, slot.alarm = time.monotonic(), alarm or slot.alarm
        if slot.runtime:
            return slot.runtime
        return await self._start(address, slot, await self._program(address, tell))

    def address_of(self, location: str, current: RuntimeAddress) -> RuntimeAddress:
        """The way to a runtime that a conversation once lived on."""
        local = not location or Path(location).is_absolute()
        unknown = (
            RuntimeAddress(current.path, location) if local else RuntimeAddress("", url=location)
        )
        known = (each for each in (current, *reversed(self._slots)) if each.location == location)
        # Today's token is for today's host.
        return replace(next(known, unknown), github_host=current.github_host)

    @contextlib.contextmanager
    def keeping(self, address: RuntimeAddress) -> Iterator[None]:
        """Meanwhile that runtime is not retired, though it may have no conversation."""
        slot = self._slots.setdefault(address, _Slot())
        slot.keepers += 1
        try:
            yield
        finally:
            slot.keepers -= 1

    async def erase(self, address: RuntimeAddress, session: str) -> None:
        if address.url:
            await (await self.get(address)).request("session.delete", sessionId=session)
            return
        erase_files(address.home_under(self._directory), session)

    async def retire_unused(self, seconds: float) -> None:
        """Stops the runtimes that the settings no longer seem to name."""
        by_use = sorted(self._slots.items(), key=lambda item: item[1].used)
        for address, slot in by_use[:-1]:
            busy = slot.keepers or slot.lock.locked() or (slot.runtime and slot.runtime.sessions)
            if not busy and time.monotonic() - slot.used > seconds:
                await self._stop(self._slots.pop(address))

    async def close(self) -> None:
        self._closing.set()
        await asyncio.gather(*map(self._stop, self._slots.values()))

    async def _stop(self, slot: _Slot) -> None:
        if slot.revival:
            slot.revival.cancel()
        if slot.runtime:
            await slot.runtime.stop()

    async def _program(self, address: RuntimeAddress, tell: Tell) -> Path | None:
        if address.url:
            return None
        if address.path:
            if found := shutil.which(Path(address.path).expanduser()):
                return Path(found).absolute()
            raise Trouble(
                _(
                    "There is no Copilot runtime where plugins.Copilot.runtime.path or "
                    "COPILOT_CLI_PATH says. The owner can correct that, or clear it to have one "
                    "installed."
                )
            )
        managed = self._directory / "runtime"
        if program := install.installed(managed):
            return program
        tell(_("I am installing the Copilot runtime, which happens once and may take a minute."))
        return await in_thread(install.install, managed, self._closing)

    async def _start(self, address: RuntimeAddress, slot: _Slot, program: Path | None) -> Runtime:
        async with slot.lock:
            if slot.runtime:
                return slot.runtime
            if slot.broken:
                raise Trouble(_breaker_message())
            await asyncio.sleep(slot.retry_at - time.monotonic())
            try:
                runtime = Runtime(address, program, self._directory, self._log)
            except ValueError as error:
                raise Trouble(
                    _("COPILOT_CLI_URL must be a host and a port, such as 127.0.0.1:4321.")
                ) from error
            try:
                await runtime.start(lambda: self._lost(runtime, slot, program))
            except Trouble:
                self._failed(address, slot, program)
                raise
            # It had not started when the others were stopped, and nobody would stop it later.
            if self._closing.is_set():
                await runtime.stop()
                raise Failure(Cause.RUNTIME_GONE)
            slot.runtime, slot.started = runtime, time.monotonic()
            return runtime

    def _lost(self, runtime: Runtime, slot: _Slot, program: Path | None) -> None:
        slot.runtime = None
        self._background.start(runtime.stop())
        if time.monotonic() - slot.started > _LATELY_SECONDS:
            slot.failures = 0
        self._failed(runtime.address, slot, program)

    def _failed(self, address: RuntimeAddress, slot: _Slot, program: Path | None) -> None:
        if slot.failures == len(BACKOFF_SECONDS):
            self._log.warning(_breaker_message())
            slot.alarm(_breaker_message())
        wait = (*BACKOFF_SECONDS, BREAKER_SECONDS)[min(slot.failures, len(BACKOFF_SECONDS))]
        slot.failures += 1
        slot.retry_at = time.monotonic() + wait
        if slot.revival and slot.revival is not asyncio.current_task():
            slot.revival.cancel()
        # One that has never worked has a wrong setting, which no retry will mend.
        if slot.started:
            slot.revival = self._background.start(self._revive(address, slot, program, wait))

    async def _revive(
        self, address: RuntimeAddress, slot: _Slot, program: Path | None, wait: float
    ) -> None:
        await asyncio.sleep(wait + 0.01)
        try:
            await self._start(address, slot, program)
        except Trouble as trouble:
            self._log.warning(f"{trouble} ({trouble.detail})")


def _breaker_message() -> str:
    return _(
        "The Copilot runtime keeps failing, so I am leaving it for a minute. The bot's log says "
        "why."
    )
