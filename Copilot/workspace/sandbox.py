"""What a session with a workspace is opened with.

The runtime's sandbox is fixed for the session, and holds for its file tools too. What changes from
one command to the next is in mounts.py.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.blueprint import Blueprint
from . import toolchain
from .mounts import NESTED, bubblewrap
from .paths import readable


def confinement(blueprint: Blueprint, programs: tuple[Path, ...]) -> dict[str, Any]:
    assert blueprint.workspace
    _within, listed = readable(blueprint.read_paths, blueprint.workspace, blueprint.hidden)
    listed += toolchain.needed(blueprint.workspace, blueprint.hidden)
    return {
        "enabled": True,
        "allowBypass": False,
        "auth": {"git": False, "gh": False},
        # The owner chose these servers, and most need the network.
        "sandboxMcpServers": False,
        "userPolicy": {
            "network": {"allowOutbound": False, "allowLocalNetwork": False},
            "filesystem": {
                "deniedPaths": [str(path) for path in _denied(blueprint) if path.exists()],
                # The programs may be inside the bot's data, which is hidden.
                "readonlyPaths": [str(path) for path in (*programs, *listed) if path.exists()],
                "readwritePaths": [str(blueprint.home)] if blueprint.home else [],
            },
        },
    }


def _denied(blueprint: Blueprint) -> Iterator[Path]:
    """The runtime will not work below a denied directory, and a job's copy is in the plugin's own.
    So what is beside that one is denied instead, and mounts.py covers the rest of it."""
    own = blueprint.home.parents[2] if blueprint.home else Path()
    way = [own, *own.parents]
    for path in blueprint.hidden:
        if path in way:
            passed = way[1 : way.index(path) + 1]
            yield from (each for above in passed for each in above.iterdir() if each not in way)
        else:
            yield path


def is_complete() -> bool:
    """Whether each command's own sandbox can start inside the runtime's. It blocks briefly."""
    if sys.platform != "linux":
        return True
    probe = [bubblewrap(), "--unshare-user", "--dev-bind", "/", "/", bubblewrap(), *NESTED, "true"]
    try:
        return not subprocess.run(probe, capture_output=True).returncode
    except OSError:
        return False
