"""Doctor's look at a workspace: its skills, and the owner's check there and in a job's copy."""

import time

from ..core.background import in_thread
from ..core.blueprint import Blueprint
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Request
from ..runtime import trials
from ..runtime.connection import Runtime
from ..text.plain import one_line
from ..workspace import customizations, toolchain
from ..workspace.changes import listed
from ..workspace.copy import failed
from ..workspace.programs import Ran
from .blueprints import recipe_of
from .jobs import Jobs


async def skills(blueprint: Blueprint) -> str:
    assert blueprint.workspace
    if files := await in_thread(customizations.unusable, blueprint.workspace):
        line = _("These need valid YAML front matter with a description, so I leave them out: %s")
        raise Trouble(line % listed(files))
    return ""


async def in_place(request: Request, runtime: Runtime, blueprint: Blueprint) -> str:
    assert blueprint.workspace
    settings = request.settings
    for venv in await in_thread(toolchain.virtualenvs, blueprint.workspace):
        if not (venv / "bin" / "python").exists():
            raise Trouble(
                _("The Python behind the workspace's %s is gone. Make it anew.") % venv.name
            )
    if not settings.jobs.check:
        return ""
    since = time.monotonic()
    ran = await trials.command(runtime, blueprint, settings.jobs.check, settings.limits.seconds)
    if settings.jobs.setup and _lacking(ran):
        # Jobs make their own, so the workspace may well be a bare clone.
        line = _("it lacks something in the workspace itself, which only work in place needs: %s")
        return line % one_line(_lacking(ran), 200)
    hint = _("What it needs from outside the workspace goes in plugins.Copilot.sandbox.readPaths.")
    return _judged(ran, since, hint)


async def in_a_copy(request: Request, jobs: Jobs) -> str:
    """The copy is kept for the next job."""
    own, recipe = request.settings.jobs, recipe_of(request)
    if not request.settings.sandbox:
        return _("not available, as they need the sandbox")
    try:
        checkout = await jobs.checkout_for(request)
        commit = (await checkout.head()).commit
    except Trouble as trouble:
        # Working in place needs no repository.
        if own.setup:
            raise
        return _("not available. %s") % trouble
    if not own.check and not own.setup:
        return _("available, but untested until plugins.Copilot.workspace.check is set")
    async with jobs.copies.borrow(recipe, checkout, commit) as copy:
        since = time.monotonic()
        ran = await copy.check(own.check or "true")
        await copy.restore(commit)
    hint = _(
        "A copy has only what is committed. plugins.Copilot.workspace.setup must make the rest, "
        "such as a virtualenv."
    )
    found = _judged(ran, since, hint)
    return _("a copy is prepared; %s") % (found if own.check else _("no check is set"))


def _judged(ran: Ran, since: float, hint: str) -> str:
    if ran.status == 0:
        return _("the check passed in %d s") % round(time.monotonic() - since)
    if lacking := _lacking(ran):
        raise Trouble(f"{_('The check %s') % failed(ran._replace(said=lacking))}. {hint}")
    raise Trouble(_("The check %s") % failed(ran))


def _lacking(ran: Ran) -> str:
    """The line in which a failed command names what it could not find, if any."""
    signs = ("not found", "No such file", "No module named", "Cannot find module")
    lines = ran.said.split("\n") if ran.status != 0 else []
    return next((line for line in lines if any(sign in line for sign in signs)), "")
