"""Child processes, and what Linux's /proc says of them."""

import contextlib
import os
import shutil
import signal
import subprocess
from pathlib import Path


class MissingProgram(Exception):
    pass


def program(name):
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    if path is None:
        raise MissingProgram(f"{name} is not installed")
    return path


def spawn(command, directory, env=None):
    """Starts a program in `directory`, with its output appended to console.log there."""
    with (directory / "console.log").open("ab") as console:
        return subprocess.Popen(
            # A shell starts a background job with SIGINT ignored, and children inherit that.
            ["env", "--default-signal=INT", *command],
            cwd=directory,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=console,
            stderr=console,
        )


def kill_tree(process):
    if process.poll() is None:
        for pid in [process.pid, *descendants(process.pid)]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    process.wait()


def descendants(pid):
    children = {}
    for entry in os.listdir("/proc"):
        if entry.isdigit() and (stat := _stat(entry)) and stat[0] != "Z":
            children.setdefault(int(stat[1]), []).append(int(entry))
    family = [pid]
    for member in family:
        family += children.get(member, [])
    return family[1:]


def alive(pid):
    """Whether the process runs. A zombie does not."""
    stat = _stat(pid)
    return bool(stat) and stat[0] != "Z"


def command_line(pid):
    return _read(pid, "cmdline").split("\0")


def rss(pid):
    """Resident memory, in bytes."""
    return int(_read(pid, "statm").split()[1]) * os.sysconf("SC_PAGE_SIZE")


def _stat(pid):
    return _read(pid, "stat").rpartition(")")[2].split()


def _read(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""
