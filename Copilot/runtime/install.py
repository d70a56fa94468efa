"""The managed runtime: a copy that the plugin installs for itself on first need."""

import contextlib
import os
import platform
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..core.errors import Trouble
from ..core.i18n import _

# Of GitHub's npm packages. Pinned with the SDK in pyproject.toml: the two move together.
VERSION = "1.0.34"

_SYSTEMS = {"linux", "darwin", "win32"}
_MACHINES = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}
_RELEASE_PREFIX = "copilot-runtime-"
_STAGING_PREFIX = ".staging-"
_TIMEOUT = 900.0
_POLL = 0.05


class _DownloadFailed(Exception):
    """One source did not deliver; another still might."""


def installed(directory: Path) -> Path | None:
    """The runtime's executable, if `install` has completed in this directory."""
    target = _target()
    if target is None:
        return None
    executable = _executable(_release(directory, target), target)
    return executable if executable.is_file() else None


def install(directory: Path, stop: threading.Event | None = None) -> Path:
    """Returns the runtime's executable, after downloading it if need be. Blocks until then, or
    until `stop` is set, which like any failure raises Trouble and leaves nothing behind."""
    stop = stop or threading.Event()
    target = _target()
    if target is None:
        raise Trouble(
            _("There is no Copilot runtime for this system. The bot's owner can set runtime.url."),
            detail=f"{sys.platform} on {platform.machine()}",
        )
    try:
        directory.mkdir(parents=True, exist_ok=True)
        with _locked(directory, stop):
            return installed(directory) or _install(directory, target, stop)
    except (OSError, sqlite3.Error) as error:
        raise Trouble(
            _("I could not store the Copilot runtime. The bot's owner should check its disk."),
            detail=str(error),
        ) from error


def _install(directory: Path, target: str, stop: threading.Event) -> Path:
    _remove(directory, _STAGING_PREFIX)
    failures = []
    for download in (_from_npm, _from_sdk):
        with tempfile.TemporaryDirectory(
            prefix=_STAGING_PREFIX, dir=directory, ignore_cleanup_errors=True
        ) as staging:
            try:
                tree = download(Path(staging).absolute(), target, stop)
                if not _executable(tree, target).is_file():
                    raise _DownloadFailed(f"no runtime for {target} in the download")
            except _DownloadFailed as failure:
                failures.append(str(failure))
                continue
            _remove(directory, _RELEASE_PREFIX)
            return _executable(tree.rename(_release(directory, target)), target)
    raise Trouble(
        _(
            "I could not download the Copilot runtime. Ask again to retry, "
            "or the bot's owner can set runtime.path."
        ),
        detail="; ".join(failures),
    )


def _from_npm(staging: Path, target: str, stop: threading.Event) -> Path:
    npm = shutil.which("npm")
    if npm is None:
        raise _DownloadFailed("npm is not on PATH")
    package = f"@github/copilot-sdk-{target}"
    command = [npm, "install", f"{package}@{VERSION}", "--ignore-scripts", "--no-save"]
    command += ["--no-audit", "--no-fund", "--no-update-notifier"]
    # A service account often has no home to keep npm's cache in.
    command += ["--prefix", str(staging), "--cache", str(staging / "cache")]
    _run("npm", command, staging, os.environ, stop)
    return staging / "node_modules" / package


def _from_sdk(staging: Path, target: str, stop: threading.Event) -> Path:
    tree = staging / "runtime"
    command = [sys.executable, "-m", "copilot", "download-runtime"]
    _run("the SDK", command, staging, {**os.environ, "COPILOT_CLI_EXTRACT_DIR": str(tree)}, stop)
    return tree


def _run(
    name: str, command: list[str], cwd: Path, env: Mapping[str, str], stop: threading.Event
) -> None:
    log = cwd / "output.log"
    deadline = time.monotonic() + _TIMEOUT
    with log.open("wb") as output:
        try:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except OSError as error:
            raise _DownloadFailed(f"{name} did not start: {error}") from error
    try:
        while process.poll() is None:
            _pause(stop)
            if time.monotonic() > deadline:
                raise _DownloadFailed(f"{name} took over {_TIMEOUT:.0f} seconds")
    finally:
        _kill(process)
    if process.returncode:
        said = " ".join(log.read_text(errors="replace").split())[-1000:]
        raise _DownloadFailed(f"{name} exited with {process.returncode}: {said}")


def _kill(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        if sys.platform == "win32":
            process.kill()
        else:
            # The whole group, since version managers put a shim in front of npm.
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextlib.contextmanager
def _locked(directory: Path, stop: threading.Event) -> Iterator[None]:
    """Admits one installer at a time, so any staging that it finds is stale. SQLite's lock is
    portable, holds among threads and processes alike, and dies with its holder."""
    with contextlib.closing(sqlite3.connect(directory / ".lock", timeout=0)) as lock:
        while True:
            try:
                lock.execute("BEGIN IMMEDIATE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
            _pause(stop)
        yield


def _pause(stop: threading.Event) -> None:
    if stop.wait(_POLL):
        raise Trouble(_("Installing the Copilot runtime was interrupted. Ask again to retry."))


def _remove(directory: Path, prefix: str) -> None:
    for path in directory.glob(f"{prefix}*"):
        shutil.rmtree(path, ignore_errors=True)


def _release(directory: Path, target: str) -> Path:
    return directory.absolute() / f"{_RELEASE_PREFIX}{VERSION}-{target}"


def _executable(tree: Path, target: str) -> Path:
    suffix = ".exe" if target.startswith("win32") else ""
    return tree / "prebuilds" / target / f"copilot-runtime{suffix}"


def _target() -> str | None:
    """GitHub's name for this platform, such as linux-x64."""
    system: str = sys.platform
    machine = _MACHINES.get(platform.machine().lower())
    if system not in _SYSTEMS or machine is None:
        return None
    if system == "linux" and platform.libc_ver()[0] != "glibc":
        system = "linuxmusl"
    return f"{system}-{machine}"
