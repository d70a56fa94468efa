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
from . import instructions, toolchain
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
