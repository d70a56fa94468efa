"""Works out the session that a request's settings call for."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..core.blueprint import Blueprint
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.knowledge import Note
from ..core.log import Log
from ..core.protocols import Commands
from ..core.request import ConversationId, Request
from ..policy.delegating import no_workspace
from ..settings import mcp_file
from ..tools import toolbox
from ..tools.plugins import PluginTools
from ..workspace import paths
from ..workspace.copy import HOME, WORK, Recipe
from . import prompt
from .attempts import Setup


async def draw(
    request: Request,
    setup: Setup,
    notes: Sequence[tuple[ConversationId, Note]],
    *,
    commands: Commands,
    plugins: PluginTools,
    log: Log,
) -> Blueprint:
    settings, traits = request.settings, setup.traits
    catalog = await commands.catalog(request) if settings.commands else ""
    uses_tools = traits.tools is not False
    workspace = workspace_of(request) if uses_tools else None
    mcp = mcp_servers(request, workspace, log) if uses_tools else mcp_file.McpFile()
    blueprint = Blueprint(
        access=setup.access,
        instructions=prompt.instructions(request, workspace, notes),
        tools=toolbox.specs(request, catalog) + await plugins.specs(request) if uses_tools else (),
        vision=traits.vision is not False,
        window=traits.window,
        workspace=workspace,
        sandbox=settings.sandbox,
        hidden=settings.private_paths,
        read_paths=settings.read_paths,
        mcp_servers=mcp.servers,
        mcp_problems=mcp.problems,
    )
    return _in_copy(blueprint, request) if request.job else blueprint


def _in_copy(blueprint: Blueprint, request: Request) -> Blueprint:
    assert request.job
    if not blueprint.workspace:
        raise Trouble(_("This model gets no tools, so it can't do a job."))
    recipe, root = recipe_of(request), request.job.copy
    within, _beyond = paths.readable(blueprint.read_paths, recipe.workspace, blueprint.hidden)
    return replace(
        blueprint,
        workspace=root / WORK,
        origin=recipe.workspace,
        home=root / HOME,
        hidden=recipe.hidden,
        read_paths=tuple(map(str, (*within, *recipe.readable))),
    )


def recipe_of(request: Request) -> Recipe:
    settings, workspace = request.settings, workspace_of(request)
    if not workspace:
        raise Trouble(no_workspace())
    _within, beyond = paths.readable(settings.read_paths, workspace, settings.private_paths)
    hidden = (*settings.private_paths, workspace)
    return Recipe(workspace, settings.jobs.setup, tuple(beyond), hidden, settings.limits.seconds)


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


def mcp_servers(request: Request, workspace: Path | None, log: Log) -> mcp_file.McpFile:
    if not request.settings.mcp_file:
        return mcp_file.McpFile()
    named = Path(request.settings.mcp_file).expanduser().absolute()
    file = named.resolve()
    if workspace and any(each.is_relative_to(workspace) for each in (file, named.parent.resolve())):
        raise Trouble(
            _(
                "The MCP file is in the workspace, where the agent could rewrite it. The owner can "
                "move it out."
            )
        )
    found = mcp_file.load(file, os.environ, workspace)
    log.hide(*found.secrets)
    for server in found.servers.values():
        # Started in the workspace, `python -m` or `npx` would run the workspace's code.
        if "command" in server:
            server["working_directory"] = str(file.parent / server.get("working_directory", ""))
    return found
