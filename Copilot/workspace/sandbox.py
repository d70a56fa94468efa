"""What a session with a workspace is opened with.

The runtime's sandbox is fixed for the session, and holds for its file tools too. What changes from
one command to the next is in mounts.py.
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

from ..core.blueprint import Blueprint
from .mounts import NESTED, bubblewrap
from .paths import readable


def confinement(blueprint: Blueprint, programs: tuple[Path, ...]) -> dict[str, Any]:
    assert blueprint.workspace
    _within, listed = readable(blueprint.read_paths, blueprint.workspace, blueprint.hidden)
    return {
        "enabled": True,
        "allowBypass": False,
        "auth": {"git": False, "gh": False},
        # The owner chose these servers, and most need the network.
        "sandboxMcpServers": False,
        "userPolicy": {
            "network": {"allowOutbound": False, "allowLocalNetwork": False},
            "filesystem": {
                "deniedPaths": [str(path) for path in blueprint.hidden if path.exists()],
                # The programs may be inside the bot's data, which is hidden.
                "readonlyPaths": [str(path) for path in (*programs, *listed) if path.exists()],
            },
        },
    }


def is_complete() -> bool:
    """Whether each command's own sandbox can start inside the runtime's. It blocks briefly."""
    if sys.platform != "linux":
        return True
    probe = [bubblewrap(), "--unshare-user", "--dev-bind", "/", "/", bubblewrap(), *NESTED, "true"]
    try:
        return not subprocess.run(probe, capture_output=True).returncode
    except OSError:
        return False
