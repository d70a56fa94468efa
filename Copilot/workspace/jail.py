"""The sandbox of what the plugin itself runs in a job's copy. It shows what the runtime's does."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.environment import CERTIFICATES, NETWORK
from . import programs, reserves, toolchain
from .mounts import bubblewrap
from .programs import Ran

_SYSTEM = (
    "/etc",
    *(f"/usr/{name}" for name in ("bin", "sbin", "lib", "lib64", "libexec", "share")),
)
_LINKS = ("/bin", "/sbin", "/lib", "/lib64")
_ALWAYS = ("PATH", "LANG", "TZ")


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
        feed: bytes = b"",
        writable: Sequence[Path] = (),
        variables: Mapping[str, str] = {},
    ) -> Ran:
        names = [*_ALWAYS]
        readable = [*self.readable, *toolchain.needed(self.directory, self.hidden)]
        if network:
            names += NETWORK
            files = ["/etc/resolv.conf", *filter(None, map(os.environ.get, CERTIFICATES))]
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
            programs.run(command, environment, seconds=seconds, feed=feed, data=data)
        )
        loop = asyncio.get_running_loop()
        exceeded: list[str] = []

        def stop(reserve: str) -> None:
            exceeded.append(reserve)
            running.cancel()

        watchdog = reserves.Watchdog(
            reserves.of_machine(self.directory),
            lambda reserve: loop.call_soon_threadsafe(stop, reserve),
        )
        try:
            await asyncio.wait([running])
        finally:
            watchdog.stop()
            # Its files may be removed as soon as this returns.
            if running.cancel():
                await asyncio.wait([running])
        return Ran(137, b"", reserves.KILLED % exceeded[0]) if exceeded else running.result()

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
        # One that is named by a link shows what is in it under that name.
        for shown, real in [(path, path.resolve()) for path in mounts]:
            for path in self.hidden:
                if path.is_relative_to(real) and path.exists():
                    cover = ("--tmpfs",) if path.is_dir() else ("--ro-bind", os.devnull)
                    place = shown / path.relative_to(real)
                    mounts[place] = (*cover, place)
        mounts |= {path: ("--bind", path, path) for path in writable}
        # In this order, a directory's rule gives way to those for what is in it.
        return [str(part) for path in sorted(mounts) for part in mounts[path]]
