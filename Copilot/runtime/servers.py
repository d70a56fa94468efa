"""Keeps the MCP servers that are down out of sessions, and tries them again in the background.

The runtime opens no session until each of its servers has connected or had a minute, and holds up
a session's turns while it starts one later. So a doubtful server is tried in a session of its own.
"""

import asyncio
import contextlib
import json
import logging
import re
import time
import uuid
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from typing import Any

from copilot import CopilotClient, CopilotSession
from copilot.session_events import SessionEvent, SessionMcpServerStatusChangedData

from ..core.background import Background
from ..core.log import Log
from .processes import server_environment

Config = dict[str, Any]
Listener = Callable[[SessionEvent], None]
# Creates or resumes a session, given the SDK's `mcp_servers` and `on_event`.
Start = Callable[..., Awaitable[CopilotSession]]

_PATIENCE_SECONDS = 5.0
_CHECK_SECONDS = 20.0
_RETRY_SECONDS = 120.0
# After the last of these, a server is left alone until someone needs it again.
_PAUSES = (1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0, 60.0, 60.0)
# A session that is asked nothing still needs a provider, or it would turn to GitHub.
_NO_MODEL: dict[str, Any] = {"model": "none", "provider": {"base_url": "http://none.invalid"}}


class Servers:
    """What one runtime has learned of the MCP servers. A changed configuration is a new server."""

    def __init__(
        self,
        client: CopilotClient,
        log: Log,
        patience: float = _PATIENCE_SECONDS,
        pauses: tuple[float, ...] = _PAUSES,
    ) -> None:
        self._client = client
        self._log = log
        self._patience = patience
        self._pauses = pauses
        self._background = Background(log)
        self._closed = False
        # Each server that is down, with the task that tries it again.
        self._down: dict[str, asyncio.Task[None]] = {}
        # How long each took to start when it was last tried alone.
        self._took: dict[str, float] = {}

    async def connect(
        self, servers: Mapping[str, Config], start: Start, on_event: Listener
    ) -> tuple[CopilotSession, list[str]]:
        """A session with those of `servers` that connect in time, and the names of the others."""
        trying = {name: each for name, each in servers.items() if not self._is_down(name, each)}
        while True:
            seconds = {
                name: self._patience + 2 * self._took.get(_key(name, each), 0)
                for name, each in trying.items()
            }
            attempt = _Attempt(seconds, on_event)
            session = await attempt.open(start, trying)
            for name, cause in attempt.failed.items():
                self._set_down(name, trying.pop(name), cause)
            if session:
                return session, [name for name in servers if name not in trying]

    def any_back(self, servers: Mapping[str, Config], missing: Iterable[str]) -> bool:
        """Whether one of the `missing` has connected since."""
        down = [self._is_down(name, servers[name]) for name in missing]
        return not all(down)

    async def check(self, servers: Mapping[str, Config]) -> list[str]:
        """Tries every server now, and returns the names of those that do not connect."""
        causes = await asyncio.gather(
            *(self._try(*pair, _CHECK_SECONDS) for pair in servers.items())
        )
        for (name, config), cause in zip(servers.items(), causes, strict=True):
            if cause:
                self._set_down(name, config, cause)
            elif retrying := self._down.pop(_key(name, config), None):
                retrying.cancel()
        return [name for name, cause in zip(servers, causes, strict=True) if cause]

    def close(self) -> None:
        self._closed = True
        for retrying in self._down.values():
            retrying.cancel()

    def _is_down(self, name: str, config: Config) -> bool:
        """Whoever asks needs the server, so the retries go on if they had ended."""
        key = _key(name, config)
        if key in self._down and self._down[key].done():
            self._down[key] = self._background.start(self._retry(name, config))
        return key in self._down

    def _set_down(self, name: str, config: Config, cause: str) -> None:
        self._log.warning(f"MCP server {name} did not connect: {cause}")
        if not self._is_down(name, config):
            self._down[_key(name, config)] = self._background.start(self._retry(name, config))

    async def _retry(self, name: str, config: Config) -> None:
        for pause in self._pauses:
            await asyncio.sleep(pause)
            # The SDK would start a stopped runtime again.
            if self._closed:
                return
            if not await self._try(name, config, _RETRY_SECONDS):
                del self._down[_key(name, config)]
                self._log.write(logging.INFO, f"MCP server {name} is up.")
                return

    async def _try(self, name: str, config: Config, seconds: float) -> str:
        """Why the server does not connect, or nothing if it does."""
        id_, began = str(uuid.uuid4()), time.monotonic()
        start = partial(
            self._client.create_session, session_id=id_, available_tools=[], **_NO_MODEL
        )
        attempt = _Attempt({name: seconds}, lambda event: None)
        try:
            await attempt.open(start, {name: config})
            if not attempt.failed:
                self._took[_key(name, config)] = time.monotonic() - began
        except Exception as error:
            return repr(error)
        finally:
            with contextlib.suppress(Exception):
                await asyncio.wait_for(self._client.delete_session(id_), self._patience)
        return attempt.failed.get(name, "")


class _Attempt:
    """One try at opening a session. Each server has its `seconds` from when it is started."""

    def __init__(self, seconds: Mapping[str, float], on_event: Listener) -> None:
        # The cause for each server that did not connect.
        self.failed: dict[str, str] = {}
        self._seconds = seconds
        self._on_event = on_event
        self._due: dict[str, float] = {}
        self._timeout: asyncio.Timeout | None = None

    async def open(self, start: Start, servers: Mapping[str, Config]) -> CopilotSession | None:
        """None if it gave up on a server, which also stops the others."""
        if not servers:
            return await start(on_event=self._on_event)
        spelled = {name: _spelled(config) for name, config in servers.items()}
        session = None
        try:
            async with asyncio.timeout(None) as self._timeout:
                session = await start(mcp_servers=spelled, on_event=self._hear)
                await self._await_servers(session)
                return session
        except BaseException as error:
            self._timeout = None
            if session:
                with contextlib.suppress(Exception):
                    await asyncio.wait_for(session.disconnect(), _PATIENCE_SECONDS)
            if not (culprits := self._blame(error)):
                raise
            self.failed |= culprits
            return None
        finally:
            self._timeout = None

    def _blame(self, error: BaseException) -> dict[str, str]:
        if isinstance(error, TimeoutError):
            return dict.fromkeys(self._due, "it took too long to start")
        # The runtime refuses all the servers for one whose configuration it finds invalid.
        return {name: str(error) for name in self._seconds if f"mcpServers.{name}." in str(error)}

    async def _await_servers(self, session: CopilotSession) -> None:
        while True:
            listed = {each.name: each for each in (await session.rpc.mcp.list()).servers}
            for name in self._seconds:
                if each := listed.get(name):
                    self._note(name, each.status.value, each.error)
                else:
                    self._note(name, "unknown to the runtime", None)
            if not self._due:
                return
            await asyncio.sleep(0.05)

    def _hear(self, event: SessionEvent) -> None:
        if isinstance(change := event.data, SessionMcpServerStatusChangedData):
            self._note(change.server_name, change.status.value, change.error)
        self._on_event(event)

    def _note(self, name: str, status: str, error: str | None) -> None:
        if name not in self._seconds or not self._timeout or self._timeout.expired():
            return
        self.failed.pop(name, None)
        if status == "pending":
            self._due.setdefault(name, asyncio.get_running_loop().time() + self._seconds[name])
        else:
            self._due.pop(name, None)
            if status != "connected":
                self.failed[name] = error or status
        self._timeout.reschedule(max(self._due.values(), default=None))


def _key(name: str, config: Config) -> str:
    return json.dumps([name, config], sort_keys=True)


def _spelled(config: Config) -> Config:
    if "command" in config:
        config = config | {"env": server_environment() | config.get("env", {})}
    return {key: value if key == "tools" else _literal(value) for key, value in config.items()}


def _literal(value: Any) -> Any:
    """The runtime expands $NAME and has no escape, but it does not read a default again."""
    match value:
        case str():
            return re.sub(r"\$(?=[\w{])", "${LIMNORIA_COPILOT_UNSET:-$}", value)
        case list():
            return [_literal(item) for item in value]
        case dict():
            return {key: _literal(item) for key, item in value.items()}
    return value
