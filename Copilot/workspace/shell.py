"""Runs a task's commands with a home of their own, within bounds."""

import contextlib
import os
import re
import shlex
import sys
from pathlib import Path

from ..core.blueprint import Blueprint
from . import processes, reserves
from .mounts import Mounts, bubblewrap
from .paths import readable
from .scratch import Scratch

# The first is on all that the task starts, the second only on the command itself.
_TASK_MARK = "LIMNORIA_COPILOT_TASK"
_COMMAND_MARK = "LIMNORIA_COPILOT_COMMAND"
# The model sees its command with this line in front, so it is short, and the model may copy it.
_OPENING = '. "$TMPDIR"/%s; exit\n'
_OPENINGS = re.compile(r'\A(?:\. "\$TMPDIR"/\w+/\d+; exit\n)+')

# For what multiplies faster than the watchdog looks. A sandbox counts only its own.
_MOST_THREADS = 4096

# The runtime keeps all output in memory, many times over. So it gets the start as it comes, and
# which head would hold back, and then the end. The relay is there to be cut off when a background
# process keeps the pipe open.
_RUNNER = f"""\
own=${_TASK_MARK}
export HOME=$2 TMPDIR=$own/tmp PYTHONUNBUFFERED=1
{{
    exec 3> >(exec cat)
    relay=$!
    {_COMMAND_MARK}=$own "$BASH" --norc --noprofile -c "$(<"$1")" </dev/null >&3 2>&3 3>&-
    status=$?
    exec 3>&-
    for _ in {{1..200}}; do kill -0 $relay || exit $status; sleep 0.005; done
    kill $relay
    exit $status
}} 2>/dev/null | {{
    dd bs=32 count=8000 2>/dev/null
    end=$(tail -c 10001 | tr '\\0' ' '; echo .)
    LC_ALL=C
    if ((${{#end}} > 10001)); then printf '\\n[More output is left out here.]\\n'; fi
    printf %s "${{end%.}}"
}}
status=${{PIPESTATUS[0]}}
if ((status == 137)); then cat "$own/excess" 2>/dev/null; fi
exit $status
"""


class Shell:
    def __init__(
        self, blueprint: Blueprint, plugin_directory: Path, programs: tuple[Path, ...]
    ) -> None:
        workspace = blueprint.workspace
        assert workspace
        listed, _beyond = readable(blueprint.read_paths, workspace, blueprint.hidden)
        self._scratch = scratch = Scratch(plugin_directory, blueprint.home)
        self._count = 0
        self._excess = scratch.root / "excess"
        # Elsewhere the runtime's sandbox is not bubblewrap, and none can be nested in it.
        nested = blueprint.sandbox and sys.platform == "linux"
        self._mounts = Mounts(workspace, listed, scratch, programs) if nested else None
        self._watchdog = reserves.Watchdog(reserves.of_machine(workspace, scratch.root), self._stop)

    def wrap(self, command: str) -> str:
        """What the runtime should run for `command`."""
        keep = self._scratch.keep
        given = " ".join(map(_quote, (keep(_RUNNER), keep(command), self._scratch.home)))
        run = f'"$BASH" --norc --noprofile {given}'
        limit = ""
        if self._mounts:
            limit = f"ulimit -u {_MOST_THREADS} 2>/dev/null; "
            arguments = keep("".join(f"{each}\0" for each in self._mounts.arguments()))
            run = f"{_quote(bubblewrap())} --args 3 {run} 3<{_quote(arguments)}"
        self._count += 1
        root = self._scratch.root
        (root / str(self._count)).write_bytes(
            os.fsencode(f"{limit}{_TASK_MARK}={_quote(root)} exec {run}\n")
        )
        self._excess.unlink(missing_ok=True)
        self._watchdog.reset()
        # This shell never reaches the command. It is there for the model and the runtime's checks.
        return _OPENING % f"{root.name}/{self._count}" + command

    def is_busy(self) -> bool:
        """Whether anything that the commands started is still running."""
        root = str(self._scratch.root)
        return bool(processes.find(lambda environment: environment.get(_TASK_MARK) == root))

    def close(self) -> None:
        """Ends all that the commands started, and removes their files."""
        self._watchdog.stop()
        self._kill(_TASK_MARK)
        self._scratch.remove()

    def _stop(self, reserve: str) -> None:
        with contextlib.suppress(OSError):
            self._excess.write_text(f"\n{reserves.KILLED % reserve}\n")
        self._kill(_COMMAND_MARK)

    def _kill(self, mark: str) -> None:
        processes.kill(lambda environment: environment.get(mark) == str(self._scratch.root))


def unwrap(command: str) -> str:
    return _OPENINGS.sub("", command)


def _quote(path: str | Path) -> str:
    return shlex.quote(str(path))
