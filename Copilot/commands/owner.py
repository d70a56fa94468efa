"""Commands for the bot's owner, in private."""

import time
from collections import defaultdict
from dataclasses import replace
from functools import partial

from supybot import conf
from supybot.commands import any as any_
from supybot.commands import optional

from ..agent.runner import Runner
from ..core import VERSION
from ..core.errors import Trouble
from ..core.findings import finding, verdict
from ..core.i18n import _
from ..core.request import ConversationId
from ..intake.backlog import is_on
from ..intake.caller import Caller
from ..intake.volunteering import reads_along
from ..irc.names import fold
from ..irc.routes import throttle
from ..knowledge.alike import grouped
from ..output.pager import Pager
from ..settings import access
from ..settings.values import reveal, value
from ..store.audit import Entry, Filter
from ..store.gaps import Gap
from ..store.state import Store
from ..text.plain import visible
from .base import command, require_owner
from .compiling import Compiling
from .problems import of_settings

_LISTED = 100
_MOST_AUDITED = 1000


class Owner(Compiling):
    """For the owner, in private."""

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

    @command(any_("something"))
    def audit(self, caller: Caller, words: list[str]) -> None:
        """[<channel>] [by <nick>] [denied] [failed] [<count>] [<word>]

        Lists the agent's recent actions, newest first, with who asked, who decided and a command's
        exit code. The filters may come in any order: <nick> asked or decided, 'failed' commands
        exited with an error, and the action holds <word>.
        """
        require_owner(caller)
        count, wanted = _filters(caller, words)

        def listing() -> str:
            if entries := self._store.audit.latest(count, wanted):
                return "\n".join(map(_audited, entries))
            if wanted.words:
                raise Trouble(
                    _("No action fits that. To look for a person, say copilot audit by <nick>")
                )
            raise Trouble(
                _("No action fits that.") if words else _("The agent has taken no actions.")
            )

        self._compile(caller.route, listing, partial(self._pager.show, caller.route))

    @command(optional("validChannel"))
    def unanswered(self, caller: Caller, channel: str | None) -> None:
        """[<channel>]

        Lists the questions for which the agent found no answer in the docs, the most often asked
        first. They are kept only where plugins.Copilot.history.days is set, and for as long.
        """
        require_owner(caller)
        where = ConversationId(caller.network, fold(caller.irc, channel)) if channel else None
        recorded = self._store.recordings.days
        if not (where in recorded if where else recorded):
            raise Trouble(_("I keep questions only where plugins.Copilot.history.days is set."))
        route = caller.route
        self._compile(route, partial(self._unanswered, where), partial(self._pager.tell, route))

    def _unanswered(self, where: ConversationId | None) -> list[str]:
        by_channel = defaultdict(list)
        for conversation, gap in self._store.gaps.latest(where):
            by_channel[conversation].append(gap)
        groups = [
            (conversation, group)
            for conversation, gaps in by_channel.items()
            for group in grouped(gaps, lambda gap: gap.subjects)
        ]
        if not groups:
            return [_("I have no question that the docs had no answer for.")]
        groups.sort(key=lambda each: (len(each[1]), each[1][0].at), reverse=True)
        return [_asked(*each) for each in groups[:_LISTED]]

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
        where = caller.network, channel
        if channel and value("volunteer", *where) and not reads_along(*where):
            problems["volunteer"] = _(
                "I collect no lines there, so I see no questions. Set plugins.Copilot.backlogLines "
                "and plugins.Copilot.bufferSize above 0."
            )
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


def _filters(caller: Caller, words: list[str]) -> tuple[int, Filter]:
    """With the number of entries to show."""
    count, wanted, rest = _LISTED, Filter(), iter(words)
    for word in rest:
        keyword = word.lower().lstrip("-")
        if keyword == "denied":
            wanted = replace(wanted, denied=True)
        elif keyword == "failed":
            wanted = replace(wanted, failed=True)
        elif keyword == "by":
            if not (person := next(rest, "")):
                raise Trouble(_("Say by whom, as in: copilot audit by alice"))
            wanted = replace(wanted, person=person)
        elif word.isdecimal():
            if not 0 < (count := int(word)) <= _MOST_AUDITED:
                raise Trouble(_("I list from 1 to %d actions.") % _MOST_AUDITED)
        elif caller.irc.isChannel(word):
            wanted = replace(wanted, channel=ConversationId(caller.network, fold(caller.irc, word)))
        else:
            wanted = replace(wanted, words=(*wanted.words, word))
    return count, wanted


def _audited(entry: Entry) -> str:
    verdict = _("allowed") if entry.allowed else _("denied")
    # Before the action, whose text could otherwise pass for it.
    if entry.exit_code is not None:
        verdict += _(", exit %d") % entry.exit_code
    return _("%s %s: %s asked, %s %s: %s") % (
        *(_when(entry.at), entry.conversation, entry.asker),
        *(entry.decider, verdict, visible(entry.action)),
    )


def _asked(conversation: ConversationId, alike: list[Gap]) -> str:
    """The latest stands for them all."""
    times = _(", asked %d times") % len(alike) if len(alike) > 1 else ""
    return f"{_when(alike[0].at)} {conversation.key}{times}: {alike[0].text}"


def _when(at: float) -> str:
    return time.strftime("%m-%d %H:%M", time.gmtime(at))
