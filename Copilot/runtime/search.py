"""Finds out whether the runtime's search tools work, by running them as a task would."""

from copilot import rpc

from ..core.blueprint import Blueprint
from ..core.errors import Trouble
from ..core.i18n import _
from ..workspace.sandbox import confinement
from .connection import Runtime

# It matches no file, so nothing of the workspace is read.
_NOTHING = "copilot-doctor-finds-nothing"
_SEARCHES = {"glob": {"pattern": _NOTHING}, "grep": {"pattern": _NOTHING, "glob": _NOTHING}}


async def check(runtime: Runtime, blueprint: Blueprint) -> None:
    """Raises Trouble unless they work in the blueprint's workspace. No model is called."""
    sandbox = None
    if blueprint.sandbox and await runtime.can_sandbox():
        sandbox = rpc.SandboxConfig.from_dict(confinement(blueprint, runtime.programs))
    async with runtime.errand(
        # A session gets its tools by its model, so it needs one, though it never asks it.
        provider={"type": "openai", "base_url": "http://model.invalid"},
        model="none",
        available_tools=[f"builtin:{name}" for name in _SEARCHES],
        working_directory=str(blueprint.workspace),
        sandbox_config=sandbox,
        on_permission_request=lambda *_request: rpc.PermissionDecisionApproveOnce(),
    ) as call:
        await call("tools.initializeAndValidate")
        for name, arguments in _SEARCHES.items():
            result = await call("tools.execute", name=name, arguments=arguments)
            if result["resultType"] != "success":
                raise Trouble(
                    _(
                        "The runtime's %s tool does not work, and the bot's log says why. Check "
                        "plugins.Copilot.runtime.path, or delete Copilot/runtime in my data "
                        "directory to have it installed again."
                    )
                    % name,
                    detail=result["textResultForLlm"],
                )
