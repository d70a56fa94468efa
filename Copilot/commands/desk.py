"""What the commands need to find a job and hand it work."""

import re
from dataclasses import dataclass, replace

from ..agent.runner import Runner
from ..core.commands import APPROVAL_ID, JOB_ID
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.job import Job, Stage
from ..core.request import Request
from ..intake.caller import Caller
from ..intake.intake import Intake
from ..policy.audience import excluding
from ..policy.delegating import as_job
from .base import require, require_approver


@dataclass(frozen=True)
class Desk:
    intake: Intake
    runner: Runner

    def request(self, caller: Caller, text: str) -> Request:
        """On a job's terms, with the approvers' lines of the discussion."""
        require_approver(caller)
        request = as_job(self.intake.request(caller, text), text)
        background = self.intake.backlogs.background(
            caller.irc, caller.channel, caller.person.nick, text, request.settings
        )
        return replace(request, backlog=background.lines)

    def revise(self, caller: Caller, job: Job, text: str) -> None:
        request = self.request(caller, text)
        self.runner.post(lambda agent: agent.jobs.revise(job.id, request), caller.route)

    def resume(self, caller: Caller, text: str) -> bool:
        """Returns whether it is a job that they mean."""
        store, conversation = self.intake.store, caller.conversation
        held = [str(job.id) for job in store.jobs.of(conversation) if job.stage is Stage.HELD]
        id_, rest = split_id(text)
        if id_ in held:
            text = rest
        elif not held or store.tasks.held_for(conversation, caller.person):
            return False
        elif not id_ and len(held) == 1:
            (id_,) = held
        else:
            raise Trouble(_("These jobs are held: %s. Say copilot resume <id>") % ", ".join(held))
        self.revise(caller, self.meant(caller, id_, "resume"), text)
        return True

    def stop(self, caller: Caller, id_: str | None) -> str:
        person, conversation = caller.person, caller.conversation
        running = [job for job in self.intake.store.jobs.of(conversation) if job.is_running]
        only = str(running[0].id) if len(running) == 1 else None
        job = self.meant(caller, id_ or only, "stop", hidden_too=True)
        if not job.is_running:
            raise Trouble(_("Job %d is not running.") % job.id)
        allowed = person.approver or person.op or person.key in job.askers
        require(caller, allowed, _("Only its asker, an approver or an op can stop a job."))
        self.runner.post(
            lambda agent: agent.stop(conversation, lambda each: each.thread == job.thread)
        )
        line = _("Job %d is stopped. Say copilot resume %d to go on, or copilot discard %d")
        return line % (job.id, job.id, job.id)

    def discard(self, caller: Caller, id_: str) -> None:
        person, job = caller.person, self.meant(caller, id_, "discard", hidden_too=True)
        allowed = person.approver or job.askers[0] in person.own_keys
        require(caller, allowed, _("Only its asker or an approver can do that."))
        request = self.intake.errand(caller)
        self.runner.post(lambda agent: agent.handover.discard(job.id, request), caller.route)

    def means_a_job(self, caller: Caller, text: str, verb: str, others: list[str]) -> bool:
        """Rather than one of the `others`, by the id that the text starts with, or else as the only
        thing that it could mean."""
        ids = [str(job.id) for job in self.intake.store.jobs.of(caller.conversation)]
        if text.lower() in others or split_approval_id(text)[0]:
            return False
        if not ids:
            return not others and bool(split_id(text)[0])
        if others and not split_id(text)[0]:
            line = _("That could be any of these: %s. Say copilot %s <id>")
            raise Trouble(line % (", ".join([*ids, *others]), verb))
        return True

    def visible(self, caller: Caller) -> list[Job]:
        """Those that all may see who read what is said where the caller spoke."""
        jobs = self.intake.store.jobs.of(caller.conversation)
        readers = caller.readers
        return [job for job in jobs if not (caller.channel and excluding(job.audience, readers))]

    def meant(self, caller: Caller, id_: str | None, verb: str, *, hidden_too: bool = False) -> Job:
        jobs = self.intake.store.jobs.of(caller.conversation)
        shown = self.visible(caller)
        ids = ", ".join(str(job.id) for job in jobs)
        if not jobs:
            raise Trouble(_("There are no jobs here."))
        if not id_ and len(jobs) > 1:
            raise Trouble(_("There are several jobs: %s. Say copilot %s <id>") % (ids, verb))
        number, rest = split_id(id_) if id_ else (str(jobs[0].id), "")
        # "merge 1 into release" or "discard 1 2" must not do something else.
        if rest.rstrip(".!").lower() not in ("", "please"):
            raise Trouble(_("That takes only the id of one job. Say copilot %s <id>") % verb)
        job = next((each for each in jobs if str(each.id) == number), None)
        if job is None:
            raise Trouble(
                _("There is no job %s here, only %s. Say copilot %s <id>") % (number, ids, verb)
            )
        if job not in shown and not hidden_too:
            raise Trouble(_("Job %d is from when fewer people could read here.") % job.id)
        return job


def split_id(text: str) -> tuple[str, str]:
    """The number of the job that the text starts with, if any, and the rest."""
    found = re.match(rf"{JOB_ID}[:,.]?(?:\s+|$)", text, re.IGNORECASE)
    return (found[1].lstrip("0"), text[found.end() :]) if found else ("", text)


def split_approval_id(text: str) -> tuple[str, str]:
    """The id of the action or plan that the text starts with, if any, and the rest."""
    id_, _space, rest = text.partition(" ")
    id_ = id_.rstrip(":,")
    return (id_, rest.strip()) if re.fullmatch(APPROVAL_ID, id_.lower()) else ("", text)
