"""On what terms a request becomes a job, and what its commit says. Pure."""

import re
import textwrap
from dataclasses import replace

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.job import Job
from ..core.request import Request, new_id
from ..core.settings import Rule
from ..text.plain import legal, one_line

MOST_JOBS = 20
_LONGEST_SUBJECT = 72


def as_job(request: Request, text: str) -> Request:
    """It asks for nothing that stays in its copy, and reads nothing that others have written."""
    settings, asker = request.settings, request.asker
    if not (asker.approver and asker.typed):
        raise Trouble(_("Only an approver can start a job, by asking in person."))
    if not settings.workspace:
        raise Trouble(no_workspace())
    if not settings.sandbox:
        raise Trouble(_("A job runs only in the sandbox, and plugins.Copilot.sandbox is off."))
    permissions = replace(
        settings.permissions,
        read=_unasked(settings.permissions.read),
        write=_unasked(settings.permissions.write),
        shell=_unasked(settings.permissions.shell),
        job=True,
    )
    return replace(
        request,
        text=text,
        settings=replace(
            settings,
            permissions=permissions,
            system_prompt=settings.jobs.system_prompt,
            mcp_file="",
            commands=frozenset(),
            plugins=(),
        ),
        # The plugin has the last word on a job, and the model's is a remark.
        route=replace(request.route, max_lines=1),
        backlog=(),
        omitted=0,
        topic="",
        knowledge=(),
        wait=0.0,
        id=new_id(),
    )


def no_workspace() -> str:
    return _("A job needs a workspace. The owner can set plugins.Copilot.workspace.")


def is_quoted(text: str, words: str) -> bool:
    """Whether the model's `text` is no more than a part of the asker's `words`."""
    part, whole = (" ".join(re.findall(r"\w+", each.casefold())) for each in (text, words))
    return f" {part} " in f" {whole} "


def message(job: Job) -> str:
    """A commit's: what was asked, quoted so that `git am` takes none of it for a diff."""
    first = one_line(job.asked[0].strip().partition("\n")[0])
    subject = one_line(first[:1].upper() + first[1:], _LONGEST_SUBJECT).removesuffix(".")
    is_whole = len(job.asked) == 1 and len(job.asked[0].strip()) <= len(subject) + 1
    quoted = [
        "\n".join(f"> {row}" for line in legal(text).split("\n") for row in textwrap.wrap(line, 70))
        for text in (() if is_whole else job.asked)
    ]
    return "\n\n".join([subject, *quoted, f"Requested-by: {job.nick}\n"])


def _unasked(rule: Rule) -> Rule:
    return "deny" if rule == "deny" else "allow"
