"""Spells a blueprint as the SDK's session options."""

from pathlib import Path
from typing import Any

from copilot import rpc
from copilot.session import ModelCapabilitiesOverride, ModelSupportsOverride

from ..core.blueprint import Blueprint
from ..providers.presets import config_for
from ..workspace.customizations import instructing
from ..workspace.sandbox import confinement
from .connection import UNUSED_SERVERS

# Which of the file tools a session really gets depends on its model.
_WORKSPACE_TOOLS = (
    *("view", "grep", "rg", "glob", "create", "edit", "apply_patch"),
    *("bash", "read_bash", "stop_bash", "task"),
)


def options(
    blueprint: Blueprint, *, sandbox: bool, scratch: Path | None, programs: tuple[Path, ...]
) -> dict[str, Any]:
    access = blueprint.access
    available = [f"custom:{tool.name}" for tool in blueprint.tools]
    chosen: dict[str, Any] = {
        "model": access.model or None,
        "reasoning_effort": access.effort or None,
        # Per session: the client's own token would be in the environment of every shell.
        "github_token": access.github_token or None,
        "disabled_mcp_servers": [
            name for name in UNUSED_SERVERS if name not in blueprint.mcp_servers
        ],
        "streaming": True,
        "system_message": {"mode": "replace", "content": blueprint.instructions},
        "available_tools": available,
        # It would become a file outside the workspace, which the model may not read.
        "large_output": {"enabled": False},
        "working_directory": str(scratch) if scratch else None,
    }
    if access.provider:
        window = {"max_prompt_tokens": blueprint.window} if blueprint.window else {}
        chosen["provider"] = config_for(access.provider, access.model) | window
        # The runtime drops images, without a word, for a model that it does not know.
        supports = ModelSupportsOverride(vision=blueprint.vision)
        chosen["model_capabilities"] = ModelCapabilitiesOverride(supports=supports)
    if blueprint.workspace:
        available += [f"builtin:{name}" for name in _WORKSPACE_TOOLS]
        chosen |= {
            "working_directory": str(blueprint.workspace),
            **instructing(blueprint),
            "enable_config_discovery": False,
            "enable_file_hooks": False,
        }
        if sandbox:
            chosen["sandbox_config"] = rpc.SandboxConfig.from_dict(confinement(blueprint, programs))
    if blueprint.mcp_servers:
        available.append("mcp:*")
    return chosen
