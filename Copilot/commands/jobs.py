"""Commands for jobs."""

import time

from supybot.commands import optional

from ..agent.runner import Runner
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.job import Job, Stage
from ..intake.caller import Caller, private_route
from ..output.pager import Pager
from ..settings.values import value
from ..text.plain import one_line
from .base import Group, command, require
from .desk import JOB_ID, Desk, require_approver, split_id

_WARN_SECONDS = 3 * 86400


class Jobs(Group):
    """For jobs."""

    _desk: Desk
    _pager: Pager
    _runner: Runner

    @command("text")
    def delegate(self, caller: Caller, text: str) -> None:
        """<text>

        Starts a job: the agent works in a copy of the workspace's repository without asking, and
        reports its change and the result of the check. You must be an approver.
        """
        request = self._desk.request(caller, text)
        self._runner.post(lambda agent: agent.delegate(request), request.route)

    @command()
    def jobs(self, caller: Caller) -> str | None:
        """takes no arguments

        Lists the jobs here that are neither merged nor discarded.
        """
        self._intake.admit(caller)
        if not (jobs := self._desk.visible(caller)):
            return _("There are no jobs here.")
        self._pager.tell(caller.route, [" | ".join(map(_standing, jobs))])
        return None

    @command(JOB_ID)
    def diff(self, caller: Caller, id_: str | None) -> None:
        """[<id>]

        Shows a job's change exactly, or that of the last task in the workspace itself.
        """
        request = self._intake.lookup(caller, "")
        job = self._desk.meant(caller, id_, "diff")
        person = caller.person
        private = private_route(caller.irc, person) if person.approver and person.typed else None
        self._runner.post(lambda agent: agent.handover.diff(job.id, request, private), caller.route)

    @command(optional("text"))
    def revise(self, caller: Caller, text: str | None) -> None:
        """[<id>] <text>

        Has the agent go on with a job or a plan, as <text> says. After a conflict, the job's id is
        enough.
        """
        id_, text = split_id(text or "")
        self._desk.revise(caller, self._desk.meant(caller, id_, "revise"), text)

    @command(JOB_ID)
    def merge(self, caller: Caller, id_: str | None) -> None:
        """[<id>]

        Commits a job's change, as it was shown, to the workspace's current branch. You must be an
        approver.
        """
        require_approver(caller)
        request = self._intake.lookup(caller, "")
        job = self._desk.meant(caller, id_, "merge")
        is_own = any(key in caller.person.keys for key in job.askers)
        if is_own and not value("selfApproval", caller.network, caller.channel):
            raise Trouble(_("You asked for job %d, so another approver must merge it.") % job.id)
        self._runner.post(lambda agent: agent.handover.merge(job.id, request), caller.route)

    @command(JOB_ID)
    def push(self, caller: Caller, id_: str | None) -> None:
        """[<id>]

        Pushes a job's branch, and gives the link for a pull request. You must be an approver.
        """
        require_approver(caller)
        request = self._intake.lookup(caller, "")
        job = self._desk.meant(caller, id_, "push")
        self._runner.post(lambda agent: agent.handover.push(job.id, request), caller.route)

    @command(JOB_ID)
    def discard(self, caller: Caller, id_: str | None) -> None:
        """[<id>]

        Drops a job and erases its copy, or drops a plan. You must be its asker or an approver.
        """
        person = caller.person
        job = self._desk.meant(caller, id_, "discard", hidden_too=True)
        allowed = person.approver or job.askers[0] == person.key
        require(caller, allowed, _("Only its asker or an approver can do that."))
        request = self._intake.errand(caller)
        self._runner.post(lambda agent: agent.handover.discard(job.id, request), caller.route)


def _standing(job: Job) -> str:
    states = {
        Stage.PREPARING: _("preparing"),
        Stage.WORKING: _("working"),
        Stage.CHECKING: _("checking"),
        Stage.HELD: _("held"),
        Stage.DONE: job.verdict or _("changed nothing"),
    }
    facts = [states[job.stage], *[_("pushed")] * bool(job.commit and job.pushed == job.commit)]
    if job.expires - time.time() < _WARN_SECONDS:
        facts.append(time.strftime(_("expires on %Y-%m-%d"), time.gmtime(job.expires)))
    line = _('Job %d for %s, "%s": %s')
    return line % (job.id, job.nick, one_line(job.asked[0], 50), ", ".join(facts))
