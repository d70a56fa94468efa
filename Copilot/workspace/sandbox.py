"""What commands may reach, as the runtime's sandbox configuration."""

from pathlib import Path
from typing import Any

from ..core.blueprint import Blueprint


def confinement(blueprint: Blueprint, programs: tuple[Path, ...]) -> dict[str, Any]:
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
                # These may be inside the bot's data, which is hidden.
                "readonlyPaths": [str(path) for path in programs if path.exists()],
            },
        },
    }
