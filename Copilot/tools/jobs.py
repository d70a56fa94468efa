"""Starting a job in plain words."""

from pydantic import BaseModel, Field

from ..core.action import Action, Kind
from ..core.blueprint import Result
from ..core.i18n import _
from ..policy import delegating
from .tool import Context, Intent, Tool, require_yes


class Delegate(BaseModel):
    text: str = Field(
        pattern=r"\S",
        description="What to do. Copy the asker's own words, unless they rely on earlier talk.",
    )


async def delegate(context: Context, arguments: Delegate) -> Intent:
    request, text = context.request, arguments.text.strip()
    is_own = request.words == request.text and delegating.is_quoted(text, request.words)
    job = delegating.as_job(request, text)

    async def run() -> Result:
        # Otherwise the model may have passed on what a stranger wrote.
        if not (is_own or context.has_heard_only_approvers):
            await require_yes(context, _("start this job?"), text)
        number = await context.delegate(job)
        context.confirmed(f"Job {number} has started on its branch: {text}")
        return Result(
            f"The asker has been told that job {number} has started. Leave the work to it. If they "
            "asked nothing else, reply only: Done"
        )

    return Intent(Action(Kind.JOB), run)


TOOLS = (
    Tool(
        "delegate",
        "Start a background coding job on a branch of its own, which needs no approvals and ends "
        "in one reviewable commit. Prefer it for a code change that an approver asks for, unless "
        "they want it made in place.",
        Delegate,
        delegate,
        offered=lambda request: bool(request.settings.workspace) and request.settings.sandbox,
        most=3,
    ),
)
