"""A task's own directory: its commands' home and temporary files."""

import hashlib
import os
import subprocess
import tempfile
import threading
from pathlib import Path

from . import git


class Scratch:
    """Commands can write to `home` and `temporary`, and only read the rest."""

    def __init__(self, plugin_directory: Path, home: Path | None = None) -> None:
        self.plugin_directory = plugin_directory.resolve()
        shared = _shared(self.plugin_directory)
        shared.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A short name, because the path of a socket in it may have only 107 bytes.
        self.root = Path(tempfile.mkdtemp(prefix="", dir=shared))
        self.home = home or self.root / "home"
        self.temporary = self.root / "tmp"
        self.temporary.mkdir()
        if not home:
            self.home.mkdir()
            git.introduce(self.home)

    def keep(self, text: str) -> Path:
        """A file that holds `text`."""
        content = os.fsencode(text)
        path = self.root / hashlib.sha256(content).hexdigest()[:24]
        # One that is there may be in use. If it is short, the disk was full.
        if not path.exists() or path.stat().st_size != len(content):
            path.write_bytes(content)
        return path

    def remove(self) -> None:
        remove([self.root])


def sweep(plugin_directory: Path) -> None:
    """Removes, in the background, what a crash left. Call it before any runtime starts."""
    if left := list(_shared(plugin_directory).glob("*")):
        threading.Thread(target=remove, args=(left,), name="Copilot sweep", daemon=True).start()


def _shared(plugin_directory: Path) -> Path:
    # The runtime's temporary directory, which its sandbox lets commands into.
    return plugin_directory / "tmp"


def remove(paths: list[Path]) -> None:
    # shutil.rmtree gives up on a read-only directory and on a very deep one.
    for path in paths:
        if not path.is_symlink():
            subprocess.run(["chmod", "-R", "u+rwx", path], capture_output=True)
        subprocess.run(["rm", "-rf", path], capture_output=True)
