"""One runtime: a child process, or a headless one elsewhere."""

import asyncio
import contextlib
import errno
import shutil
import tempfile
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any, Protocol

from copilot import RuntimeConnection
from copilot._jsonrpc import JsonRpcClient, ProcessExitedError

from ..core import events
from ..core.background import in_thread
from ..core.errors import Trouble
from ..core.failures import Cause, Failure
from ..core.i18n import _
from ..core.log import Log
from ..core.settings import RuntimeAddress
from ..workspace.sandbox import is_complete
from . import processes
from .client import Client
from .servers import Servers
from .sieve import Sieve

# Connecting it costs each new session four round trips, though none of its tools is offered.
UNUSED_SERVERS = ["github-mcp-server"]
PING_SECONDS = 1.0
FROZEN_SECONDS = 12.0
_START_SECONDS = 15.0
_STOP_SECONDS = 1.5

# Makes a call such as "model.list" on one session, with the runtime's own names for parameters.
Call = Callable[..., Awaitable[Any]]


class _Session(Protocol):
    @property
    def is_busy(self) -> bool: ...

    def emit(self, event: events.Event) -> None: ...


class Runtime:
    def __init__(
        self, address: RuntimeAddress, program: Path | None, directory: Path, log: Log
    ) -> None:
        self.address = address
        self.log = log
        self.sessions: dict[str, _Session] = {}
        self.alive = False
        # The working directory of sessions without a workspace, so that it is not the bot's.
        self.scratch = directory / "shell" if program else None
        self.programs = _search_programs(program, directory) if program else ()
        self.directory = directory
        self._mark = uuid.uuid4().hex
        self._watcher: asyncio.Task[None] | None = None
        self._on_lost: Callable[[], None] = lambda: None
        self._can_sandbox = False
        if program:
            self.client = Client(
                connection=RuntimeConnection.for_stdio(path=str(program)),
                mode="empty",
                log_level="error",
                base_directory=str(address.home_under(directory)),
                working_directory=str(self.scratch),
                env=processes.environment(directory, self._mark, address.github_host),
            )
        else:
            connection = RuntimeConnection.for_uri(
                address.url, connection_token=address.token or None
            )
            self.client = Client(connection=connection, mode="empty")
        self.servers = Servers(self.client, log)
        self._sieve = Sieve(self._emit)

    async def start(self, on_lost: Callable[[], None]) -> None:
        try:
            async with asyncio.timeout(_START_SECONDS):
                await (self._reach() if self.address.url else self._prepare())
                await self.client.start()
                self._sieve.attach(self._connection)
        except BaseException as error:
            await self.stop()
            if isinstance(error, Exception):
                raise Trouble(self._start_failure(error), detail=repr(error)) from error
            raise
        self.alive, self._on_lost = True, on_lost
        self._watcher = asyncio.create_task(self._watch())

    async def _prepare(self) -> None:
        directory = self.directory
        for path in (self.address.home_under(directory), directory / "shell", directory / "tmp"):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)

    def check_disk(self) -> None:
        """A runtime that cannot write says nothing of it, and waits for minutes."""
        if self.address.url:
            return
        try:
            with tempfile.TemporaryFile(dir=self.address.home_under(self.directory)) as probe:
                probe.write(bytes(4096))
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EROFS, errno.EDQUOT):
                raise Failure(Cause.DISK, detail=str(error)) from error

    async def _reach(self) -> None:
        # The SDK connects with a blocking call, so a silent host would hold up every conversation.
        host, _colon, port = self.address.url.rpartition("://")[2].rpartition(":")
        _reader, writer = await asyncio.open_connection(host.strip("[]") or "localhost", int(port))
        writer.close()

    def _start_failure(self, error: Exception) -> str:
        if isinstance(error, TimeoutError) and not self.address.url:
            return _("The Copilot runtime hung while it was starting. Ask again.")
        if not self.address.url:
            return _(
                "The Copilot runtime does not start. The owner can check "
                "plugins.Copilot.runtime.path and the bot's log."
            )
        if "AUTHENTICATION" in str(error).upper() or "token" in str(error).lower():
            return _(
                "The external runtime refused me. The owner can check "
                "plugins.Copilot.runtime.token."
            )
        return _(
            "I can't reach the external runtime. The owner can check that it is up, and "
            "plugins.Copilot.runtime.url."
        )

    async def _watch(self) -> None:
        # A dead runtime sends no event, so it has to be asked.
        try:
            while True:
                await asyncio.sleep(PING_SECONDS)
                self._mind_disk()
                before = self._sieve.count
                try:
                    await asyncio.wait_for(self.client.ping(), FROZEN_SECONDS)
                except TimeoutError:
                    # The reply may only be stuck behind a flood of events.
                    if self._sieve.count == before:
                        raise
        except Exception as error:
            self._lose(error)

    def _mind_disk(self) -> None:
        """A turn that could not be saved never goes on, even once there is room."""
        busy = [session for session in self.sessions.values() if session.is_busy]
        try:
            if busy:
                self.check_disk()
        except Failure as failure:
            for session in busy:
                session.emit(events.Failed(failure))

    def _emit(self, id_: str, event: events.Event) -> None:
        if session := self.sessions.get(id_):
            session.emit(event)

    def has_gone(self, error: Exception) -> bool:
        """Whether a call failed with `error` because there is no runtime any more."""
        if isinstance(error, ProcessExitedError | OSError) or str(error).startswith("Client not "):
            self._lose(error)
        return not self.alive

    def _lose(self, error: Exception) -> None:
        if not self.alive:
            return
        self.log.warning(f"Lost the Copilot runtime: {error!r}")
        self.alive = False
        self._on_lost()
        lost, self.sessions = self.sessions, {}
        for session in lost.values():
            session.emit(events.Lost())

    async def stop(self) -> None:
        if self._watcher:
            self._watcher.cancel()
        self.servers.close()
        self.sessions.clear()
        gracefully, self.alive = self.alive, False
        try:
            if gracefully:
                with contextlib.suppress(Exception):
                    await asyncio.wait_for(self.client.stop(), _STOP_SECONDS)
        finally:
            if not self.address.url:
                processes.kill_runtime(self._mark)
        with contextlib.suppress(Exception):
            await self.client.force_stop()

    async def version(self) -> str:
        return str((await self.request("status.get"))["version"])

    async def can_sandbox(self) -> bool:
        if not self._can_sandbox:
            with contextlib.suppress(Trouble):
                self._can_sandbox = (await self.request("sandbox.getHostSupport"))["supported"]
        return self._can_sandbox

    async def shell_refusal(self, *, sandbox: bool) -> str:
        """Why commands may not run, or nothing if they may."""
        if sandbox and not (await self.can_sandbox() and await in_thread(is_complete)):
            return _(
                "I can't run commands, because the sandbox does not work here. The owner can "
                "install bubblewrap and allow user namespaces, or set plugins.Copilot.sandbox to "
                "False."
            )
        if processes.proxies_with_passwords():
            return _(
                "I can't run commands, because they would see the password in my proxy variables. "
                "The owner can point those at a local proxy that needs none."
            )
        return ""

    @contextlib.asynccontextmanager
    async def errand(self, **options: Any) -> AsyncIterator[Call]:
        """A session that gets no prompt, for the calls that need one. It leaves nothing behind."""
        id_ = str(uuid.uuid4())
        usual: dict[str, Any] = {"available_tools": [], "disabled_mcp_servers": UNUSED_SERVERS}
        try:
            with self._refusals("session.create"):
                session = await self.client.create_session(session_id=id_, **usual | options)
            try:
                yield lambda name, /, **given: self.request(
                    f"session.{name}", sessionId=id_, **given
                )
            finally:
                with contextlib.suppress(Exception):
                    async with asyncio.timeout(_STOP_SECONDS):
                        await session.disconnect()
                        await self.request("session.delete", sessionId=id_)
        finally:
            self.forget(id_)
            if not self.address.url:
                erase_files(self.address.home_under(self.directory), id_)

    async def request(self, method: str, /, **parameters: object) -> Any:
        """A call in the runtime's own protocol, through the SDK's private connection.

        The runtime has calls, such as the device sign-in, that the SDK has no types for yet.
        """
        with self._refusals(method):
            return await self._connection.request(method, parameters)

    @property
    def _connection(self) -> JsonRpcClient:
        if self.client._client is None:
            raise ProcessExitedError("not connected")
        return self.client._client

    @contextlib.contextmanager
    def _refusals(self, method: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self.has_gone(error):
                raise Failure(Cause.RUNTIME_GONE, detail=str(error)) from error
            raise Trouble(
                _("The runtime refused %s. The bot's log says why.") % method, detail=str(error)
            ) from error

    def forget(self, session: str) -> None:
        """The SDK keeps every session object in a private table, even once it is disconnected."""
        self.client._sessions.pop(session, None)


def erase_files(home: Path, session: str) -> None:
    """By hand, so that it works for a damaged session and without a working runtime."""
    state = home / "session-state"
    try:
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(state / session)
        (state / ".session-operation-locks" / f"{session}.lock").unlink(missing_ok=True)
    except OSError as error:
        raise Trouble(_("I can't erase a history's files: %s.") % error.strerror) from error


def _search_programs(program: Path, directory: Path) -> tuple[Path, ...]:
    """The SDK's download keeps them beside the runtime, and its npm package two levels up. The
    Copilot CLI unpacks them into its cache."""
    beside = program.resolve().parent
    folders = (beside, beside.parent.parent)
    found = (folder / name for folder in folders for name in ("ripgrep", "tgrep"))
    return (*found, directory / "shell" / ".cache" / "copilot")
