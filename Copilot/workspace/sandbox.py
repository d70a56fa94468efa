"""What a session with a workspace is opened with.

The runtime's sandbox is fixed for the session, and holds for its file tools too. What changes from
one command to the next is in mounts.py.
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

from ..core.blueprint import Blueprint
from . import instructions
from .mounts import NESTED, bubblewrap
from .paths import readable

# This one of the runtime's subagents loads the instruction files, even when told not to.
SUBAGENT_REPLACED = "general-purpose"
SUBAGENT = "worker"


def instructing(blueprint: Blueprint) -> dict[str, Any]:
    """The session options that give the model the blueprint's and the workspace's instructions."""
    assert blueprint.workspace
    found = instructions.read(blueprint.workspace)
    subagent = {
        "name": SUBAGENT,
        "description": "Does a complex subtask of any kind, with all tools.",
        "prompt": f"Do the subtask that you are given, and report the result.\n\n{found}".strip(),
    }
    content = f"{blueprint.instructions}\n\n{found}".strip()
    return {
        "system_message": {"mode": "append", "content": content},
        "skip_custom_instructions": True,
        "excluded_builtin_agents": [SUBAGENT_REPLACED],
        "custom_agents": [subagent],
    }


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
