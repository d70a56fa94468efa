"""Commands for the bot's owner, in private."""

import time
from dataclasses import replace

from supybot import conf
from supybot.commands import optional

from ..agent.runner import Runner
from ..core import VERSION
from ..core.errors import Trouble
from ..core.findings import finding, verdict
from ..core.i18n import _
from ..core.log import Log
from ..intake.backlog import is_on
from ..intake.caller import Caller
from ..irc.routes import throttle
from ..output.outbox import Outbox
from ..output.pager import Pager
from ..settings import access
from ..settings.values import reveal, value
from ..store.state import Store
from ..text.plain import visible
from .base import Group, command, require_owner
from .problems import of_settings

_AUDITED = 100


class Owner(Group):
    """For the owner, in private."""

    _log: Log
    _outbox: Outbox
    _pager: Pager
    _runner: Runner
    _store: Store

    @command(optional("validChannel"))
    def doctor(self, caller: Caller, channel: str | None) -> None:
        """[<channel>]

        Checks the set-up for private conversations, or for <channel>, and names the fix for
        whatever fails. It makes one small model call and sends one test alert.
        """
        require_owner(caller)
        route = caller.route
        problems = self._problems(caller, channel or "")
        request = None
        try:
            request = self._intake.errand(replace(caller, channel=channel or ""))
            access.fallback(request.access, caller.network, channel or "", self._log)
        except Trouble as trouble:
            problems[_("settings")] = str(trouble)
        self._outbox.say(route, finding(_("plugin"), _("version %s") % VERSION, ok=True))
        if _("throttle") not in problems:
            self._outbox.say(
                route, finding(_("throttle"), _("a line every %g s") % throttle(), ok=True)
            )
        for part, problem in problems.items():
            self._outbox.say(route, finding(part, problem, ok=False))
        if request:
            self._runner.post(lambda agent: agent.examine(request, len(problems)), route)
        else:
            self._outbox.say(route, verdict(len(problems)))

    @command()
    def audit(self, caller: Caller) -> str | None:
        """takes no arguments

        Lists the agent's recent actions, newest first, with who asked and who decided.
        """
        require_owner(caller)
        rows = [
            _("%s %s: %s asked, %s %s: %s")
            % (
                time.strftime("%m-%d %H:%M", time.gmtime(entry.at)),
                entry.conversation,
                entry.asker,
                entry.decider,
                _("allowed") if entry.allowed else _("denied"),
                visible(entry.action),
            )
            for entry in self._store.audit.latest(_AUDITED)
        ]
        if not rows:
            return _("The agent has taken no actions.")
        self._pager.show(caller.route, "\n".join(rows))
        return None

    def _problems(self, caller: Caller, channel: str) -> dict[str, str]:
        """What can be checked without the agent's thread."""
        irc, database = caller.irc, self._store.database
        problems = {}
        libera = "libera" in f"{irc.server} {irc.state.supported.get('network')}".lower()
        if throttle() < (least := 2 if libera else 1):
            problems[_("throttle")] = (
                _("This network may disconnect me. Set supybot.protocols.irc.throttleTime to %d.")
                % least
            )
        if database.fault or not database.saving:
            problems[_("database")] = str(
                database.fault or _("I can't save to it. Check the disk.")
            )
        if channel and not (channel in irc.state.channels and is_on(caller.network, channel)):
            problems[_("channel")] = (
                _("I am not on there. Have me join, then say copilot enable %s") % channel
            )
        for setting, problem in of_settings(
            irc, self._intake.identities.approvers, channel
        ).items():
            problems[setting.removeprefix("tools.")] = problem
        if value("pages") and not conf.supybot.servers.http.publicUrl():
            problems[_("pages")] = _(
                "Set supybot.servers.http.publicUrl, so that I can link to them."
            )
        alerts = value("alertChannel", caller.network, channel)
        if alerts and alerts not in irc.state.channels:
            problems[_("alerts")] = _("I am not in %s. Have me join it.") % alerts
        try:
            reveal("webhook.url", caller.network, channel)
        except Trouble as trouble:
            problems[_("webhook")] = str(trouble)
        return problems
