"""A disk for the plugin's and the runtime's files, which only the bot's mount namespace has."""

import contextlib
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

from harness.processes import MissingProgram, program

_SIZE = 2**31
# What is left to fill, once the disk has been shrunk.
_SLACK = 2**23


class Disk:
    def __init__(self, bot):
        self._directory = bot.directory
        self._path = bot.data_dir / "Copilot"

    def __enter__(self):
        self._path.mkdir()
        # This process holds the namespace while the bot is dead, and ends with its input.
        script = f'mount -t tmpfs -o size={_SIZE},mode=700 soak "$0" && echo && exec cat'
        self._holder = subprocess.Popen(
            [program("unshare"), "--map-root-user", "--mount", "sh", "-c", script, self._path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if not self._holder.stdout.readline():
            self._holder.communicate()
            raise MissingProgram("A small disk needs user namespaces")
        self.launcher = [
            *(program("nsenter"), f"--target={self._holder.pid}", "--user", "--mount"),
            *("--preserve-credentials", "env", f"--chdir={self._directory}"),
        ]
        self._seen_from_here = Path(f"/proc/{self._holder.pid}/root{self._path}")
        return self

    def __exit__(self, *exception):
        self._holder.communicate()

    @property
    def used(self):
        return shutil.disk_usage(self._seen_from_here).used

    @contextlib.contextmanager
    def full(self):
        """Gives a function that fills whatever has been freed since."""
        self._resize(self.used + _SLACK)
        with tempfile.TemporaryFile(dir=self._seen_from_here, buffering=0) as filler:

            def fill():
                with contextlib.suppress(OSError):
                    filler.write(bytes(_SLACK))

            fill()
            yield fill
        self._resize(_SIZE)

    def query(self, statement):
        """On a copy of the plugin's database, which must be at rest."""
        with tempfile.TemporaryDirectory() as directory:
            for file in self._seen_from_here.glob("state.sqlite3*"):
                shutil.copy(file, directory)
            with contextlib.closing(sqlite3.connect(f"{directory}/state.sqlite3")) as store:
                return store.execute(statement).fetchall()

    def _resize(self, size):
        remount = ["mount", "--options-mode=ignore", "-o", f"remount,size={size}", self._path]
        subprocess.run([*self.launcher, *remount], check=True)
