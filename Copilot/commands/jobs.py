"""Commands for jobs."""

import time

from supybot.commands import optional

from ..agent.runner import Runner
from ..core.i18n import _
from ..core.job import Job, Stage
from ..intake.caller import Caller
from ..output.pager import Pager
from ..text.plain import one_line
from .approvers import require_second_approver
from .base import Group, command, require_approver
from .desk import Desk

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

    @command(optional("text"))
    def merge(self, caller: Caller, id_: str | None) -> None:
        """[<id>]

        Commits a job's change, as it was shown, to the workspace's current branch. You must be an
        approver.
        """
        require_approver(caller)
        request = self._intake.lookup(caller, "")
        job = self._desk.meant(caller, id_, "merge")
        require_second_approver(caller, job.askers)
        self._runner.post(lambda agent: agent.handover.merge(job.id, request), caller.route)

    @command(optional("text"))
    def push(self, caller: Caller, id_: str | None) -> None:
        """[<id>]

        Pushes a job's branch, and gives the link for a pull request. You must be an approver.
        """
        require_approver(caller)
        request = self._intake.lookup(caller, "")
        job = self._desk.meant(caller, id_, "push")
        self._runner.post(lambda agent: agent.handover.push(job.id, request), caller.route)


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
