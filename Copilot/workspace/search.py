"""Narrows a search to the files that it may show.

The runtime's tool takes only one glob, and holds all that it finds in memory, many times over. So
its own ripgrep is first asked which files the search covers, and how much it finds. The model sees
the narrowed arguments: they must be short, and must not depend on what a secret file holds.
"""

import contextlib
import os
import re
import subprocess
import threading
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..core.errors import Trouble
from .paths import LARGEST_FILE, is_secret, secrets_in

_SECONDS = 30
_MOST_LISTED_BYTES = 100_000_000
_MOST_FOUND_BYTES = 2_000_000
_LONGEST_GLOB = 2000
_MOST_NAMED = 200
_SWITCHES = {"-i": ["--ignore-case"], "multiline": ["--multiline", "--multiline-dotall"]}
_COUNTS = {"-A": "-A", "-B": "-B", "-C": "-C", "head_limit": "--max-count"}
_TYPES = {"tsx": "ts", "jsx": "js"}
_NOT_LARGE = f"--max-filesize={LARGEST_FILE}"
_TOO_MUCH = "That matches too much. Narrow the pattern, the paths or the glob."


class Ripgrep:
    def __init__(self, program: str, workspace: Path) -> None:
        self._program = program
        self._workspace = workspace

    def narrow(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Leaves out of a described search the large files, and the secrets it did not name."""
        if barred := self._barred(arguments):
            names = sorted(re.sub(r"[^\w./-]+", "*", name) for name in barred)
            glob = "!**/{" + ",".join(names) + "}"
            if arguments.get("glob") or len(glob) > _LONGEST_GLOB:
                arguments = self._by_name(arguments, barred)
            else:
                arguments = arguments | {"glob": glob}
        if arguments.get("output_mode") == "content":
            self._run([*_pattern(arguments), *_counts(arguments)], arguments, _MOST_FOUND_BYTES)
        return arguments

    def _barred(self, arguments: dict[str, Any]) -> set[str]:
        large = self._list(["--files"], arguments) - self._list(["--files", _NOT_LARGE], arguments)
        # Ignored ones too: in its sandbox the tool may not see the same ignore rules.
        secrets = _secrets(self._list(["--files", "--no-ignore"], arguments))
        approved = [path for path in self._paths(arguments) if is_secret(path)]
        return large | {
            str(each) for each in secrets if not any(map(each.is_relative_to, approved))
        }

    def _by_name(self, arguments: dict[str, Any], barred: set[str]) -> dict[str, Any]:
        flags = ["--files-with-matches", _NOT_LARGE, *_pattern(arguments)]
        # A name that is not UTF-8 could not be handed on.
        names = sorted(filter(str.isprintable, self._list(flags, arguments) - barred))
        if len(names) > _MOST_NAMED:
            raise Trouble(f"{_TOO_MUCH} It is in {len(names)} files.")
        if not names:
            # Without paths, the tool would search everything.
            return arguments | {"paths": [str(self._workspace)], "glob": "!*"}
        return arguments | {"paths": [str(self._workspace / name) for name in names]}

    def _paths(self, arguments: dict[str, Any]) -> list[Path]:
        return [Path(path).relative_to(self._workspace) for path in arguments["paths"]]

    def _list(self, flags: list[str], arguments: dict[str, Any]) -> set[str]:
        listed = os.fsdecode(self._run([*flags, "--null"], arguments, _MOST_LISTED_BYTES))
        return {name.removeprefix("./").removeprefix("./") for name in listed.split("\0") if name}

    def _run(self, flags: list[str], arguments: dict[str, Any], most: int) -> bytes:
        command = [self._program, "--no-messages", "--no-ignore-global"]
        command += [
            *flags,
            *_scope(arguments),
            "--",
            *(f"./{path}" for path in self._paths(arguments)),
        ]
        status, output = _bounded(command, self._workspace, most)
        if status == 2 and output.startswith(b"rg: ") and b"\0" not in output:
            # Only this line, as the others repeat the pattern, and a refusal may be audited.
            reason = output.decode(errors="replace").partition("\nerror: ")[2].partition("\n")[0]
            raise Trouble(f"The pattern, glob or type is not valid. {reason}".strip())
        return output


def _secrets(names: Iterable[str]) -> list[Path]:
    directories = defaultdict(list)
    for name in names:
        directory, _slash, last = name.rpartition("/")
        directories[directory].append(last)
    return [
        Path(directory, name)
        for directory, files in directories.items()
        for name in secrets_in(Path(directory), files)
    ]


def _pattern(arguments: dict[str, Any]) -> list[str]:
    flags = [flag for key, flags in _SWITCHES.items() if arguments.get(key) for flag in flags]
    return [*flags, "--crlf", "--with-filename", "--regexp", arguments.get("pattern", "")]


def _scope(arguments: dict[str, Any]) -> list[str]:
    flags = ["--hidden"]
    if kind := str(arguments.get("type") or ""):
        flags.append(f"--type={_TYPES.get(kind, kind)}")
    if glob := arguments.get("glob"):
        flags.append(f"--glob={glob}")
    return [*flags, "--glob=!**/.git"]


def _counts(arguments: dict[str, Any]) -> list[str]:
    try:
        return [
            part
            for key, flag in _COUNTS.items()
            if arguments.get(key)
            for part in (flag, str(int(arguments[key])))
        ]
    except (TypeError, ValueError):
        raise Trouble(f"{', '.join(_COUNTS)} must be numbers.") from None


def _bounded(command: list[str], directory: Path, most: int) -> tuple[int, bytes]:
    try:
        process = subprocess.Popen(
            command,
            cwd=directory,
            env={},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except (OSError, ValueError) as error:
        raise Trouble("That search could not be started.", detail=repr(error)) from error
    with process, contextlib.ExitStack() as afterwards:
        deadline = threading.Timer(_SECONDS, process.kill)
        deadline.daemon = True
        deadline.start()
        afterwards.callback(deadline.cancel)
        assert process.stdout
        output: bytes = process.stdout.read(most + 1)
        if len(output) > most:
            process.kill()
        if process.wait() < 0 or len(output) > most:
            raise Trouble(_TOO_MUCH)
    return process.returncode, output
