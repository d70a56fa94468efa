"""Works out the session that a request's settings call for."""

from pathlib import Path
from typing import Any

from ..core.blueprint import Blueprint
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Request
from ..settings import mcp_file
from ..tools import toolbox
from ..workspace import paths
from . import prompt
from .shared import Shared


async def blueprint(request: Request, shared: Shared) -> Blueprint:
    settings = request.settings
    workspace = workspace_of(request)
    catalog = (
        await shared.on_main(shared.services.commands.catalog, request) if settings.commands else ""
    )
    return Blueprint(
        access=request.access,
        instructions=prompt.instructions(request, workspace),
        tools=toolbox.specs(request, catalog),
        workspace=workspace,
        sandbox=settings.sandbox,
        hidden=settings.private_paths,
        mcp_servers=mcp_servers(request, workspace),
    )


def workspace_of(request: Request) -> Path | None:
    if not request.settings.workspace:
        return None
    if request.access.runtime.url:
        raise Trouble(
            _(
                "I can't check paths on an external runtime, so it gets no workspace. The owner "
                "can clear plugins.Copilot.workspace or plugins.Copilot.runtime.url here."
            )
        )
    return paths.check(request.settings.workspace, request.settings.private_paths)


def mcp_servers(request: Request, workspace: Path | None) -> dict[str, dict[str, Any]]:
    if not request.settings.mcp_file:
        return {}
    named = Path(request.settings.mcp_file).expanduser().absolute()
    file = named.resolve()
    if workspace and any(each.is_relative_to(workspace) for each in (file, named.parent.resolve())):
        raise Trouble(
            _(
                "The MCP file is in the workspace, where the agent could rewrite it. The owner can "
                "move it out."
            )
        )
    servers = mcp_file.load(file)
    for server in servers.values():
        # Started in the workspace, `python -m` or `npx` would run the workspace's code.
        if "command" in server:
            server["working_directory"] = str(file.parent / server.get("working_directory", ""))
    return servers
