"""Runs the runtime's own tools in a workspace as a task would, but without a model."""

import contextlib
import re
from collections.abc import AsyncIterator

from copilot import rpc

from ..core.background import in_thread
from ..core.blueprint import Blueprint
from ..core.errors import Trouble
from ..core.i18n import _
from ..workspace.programs import Ran
from ..workspace.sandbox import confinement
from ..workspace.shell import Shell
from .connection import Call, Runtime

_EXIT = re.compile(r"(?s)(.*)<[^<>]*exit code (\d+)>\s*")
# It matches no file, so nothing of the workspace is read.
_NOTHING = "copilot-doctor-finds-nothing"
_SEARCHES = {"glob": {"pattern": _NOTHING}, "grep": {"pattern": _NOTHING, "glob": _NOTHING}}


async def search(runtime: Runtime, blueprint: Blueprint) -> None:
    """Raises Trouble unless grep and glob work."""
    async with _session(runtime, blueprint, *_SEARCHES) as call:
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


async def command(runtime: Runtime, blueprint: Blueprint, text: str, seconds: int) -> Ran:
    shell = Shell(blueprint, runtime.directory, runtime.programs)
    try:
        wrapped = await in_thread(shell.wrap, text)
        arguments = {"command": wrapped, "description": "Check", "initial_wait": seconds}
        async with _session(runtime, blueprint, "bash") as call:
            said = (await call("tools.execute", name="bash", arguments=arguments))[
                "textResultForLlm"
            ]
    finally:
        await in_thread(shell.close)
    ended = _EXIT.fullmatch(said)
    return Ran(int(ended[2]), b"", ended[1]) if ended else Ran(None, b"", "")


@contextlib.asynccontextmanager
async def _session(runtime: Runtime, blueprint: Blueprint, *tools: str) -> AsyncIterator[Call]:
    sandbox = None
    if blueprint.sandbox and await runtime.can_sandbox():
        sandbox = rpc.SandboxConfig.from_dict(confinement(blueprint, runtime.programs))
    async with runtime.errand(
        # A session gets its tools by its model, so it needs one, though it never asks it.
        provider={"type": "openai", "base_url": "http://model.invalid"},
        model="none",
        available_tools=[f"builtin:{name}" for name in tools],
        working_directory=str(blueprint.workspace),
        sandbox_config=sandbox,
        large_output={"enabled": False},
        on_permission_request=lambda *_request: rpc.PermissionDecisionApproveOnce(),
    ) as call:
        await call("tools.initializeAndValidate")
        yield call
