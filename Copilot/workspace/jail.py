"""The sandbox of what the plugin itself runs in a job's copy. It shows what the runtime's does."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import programs, reserves, toolchain
from .mounts import bubblewrap
from .programs import Ran

_SYSTEM = (
    "/etc",
    *(f"/usr/{name}" for name in ("bin", "sbin", "lib", "lib64", "libexec", "share")),
)
_LINKS = ("/bin", "/sbin", "/lib", "/lib64")
_ALWAYS = ("PATH", "LANG", "TZ")
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")


@dataclass(frozen=True)
class Jail:
    """Commands start in `directory`. They can write there and in `home`."""

    directory: Path
    home: Path
    readable: Sequence[Path]
    hidden: tuple[Path, ...]

    async def run(
        self,
        script: str,
        seconds: float,
        *,
        network: bool = False,
        data: bool = False,
        writable: Sequence[Path] = (),
        variables: Mapping[str, str] = {},
    ) -> Ran:
        names = [*_ALWAYS]
        readable = [*self.readable, *toolchain.needed(self.directory, self.hidden)]
        if network:
            names += [*_CERTIFICATES, *_PROXIES, *map(str.lower, _PROXIES)]
            files = ["/etc/resolv.conf", *filter(None, map(os.environ.get, _CERTIFICATES))]
            readable += map(Path, map(os.path.realpath, files))
        passed = {name: os.environ[name] for name in names if name in os.environ}
        command = [
            *(bubblewrap(), "--unshare-all", *["--share-net"] * network, "--cap-drop", "ALL"),
            *("--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"),
            *self._mounts(readable, [self.directory, self.home, *writable]),
            *("--chdir", str(self.directory), "bash", "--norc", "--noprofile", "-c", script),
        ]
        environment = {**passed, "HOME": str(self.home), **variables}
        running = asyncio.ensure_future(
            programs.run(command, environment, seconds=seconds, data=data)
        )
        loop = asyncio.get_running_loop()
        excess: asyncio.Queue[str] = asyncio.Queue()
        alarm = asyncio.ensure_future(excess.get())
        watchdog = reserves.Watchdog(
            reserves.of_machine(self.directory),
            lambda reserve: loop.call_soon_threadsafe(excess.put_nowait, reserve),
        )
        try:
            await asyncio.wait([running, alarm], return_when=asyncio.FIRST_COMPLETED)
            if running.done():
                return running.result()
            return Ran(137, b"", reserves.KILLED % alarm.result())
        finally:
            watchdog.stop()
            running.cancel()
            alarm.cancel()

    def _mounts(self, readable: list[Path], writable: list[Path]) -> list[str]:
        on_path = [
            path
            for path in toolchain.search_path()
            if not any(map(path.resolve().is_relative_to, self.hidden))
        ]
        mounts: dict[Path, tuple[str | Path, ...]] = {
            path: ("--ro-bind-try", path, path)
            for path in (*map(Path, _SYSTEM + _LINKS), *on_path, *readable)
        }
        for path in filter(Path.is_symlink, map(Path, _LINKS)):
            mounts[path] = ("--symlink", path.readlink(), path)
        for path in self.hidden:
            if path.exists() and any(map(path.is_relative_to, mounts)):
                cover = ("--tmpfs",) if path.is_dir() else ("--ro-bind", os.devnull)
                mounts[path] = (*cover, path)
        mounts |= {path: ("--bind", path, path) for path in writable}
        # In this order, a directory's rule gives way to those for what is in it.
        return [str(part) for path in sorted(mounts) for part in mounts[path]]
