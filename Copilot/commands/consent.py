"""Opting out, and in again."""

from ..agent.runner import Runner
from ..core.errors import Trouble
from ..core.i18n import _
from ..intake.backlog import Backlogs
from ..intake.caller import Caller
from ..intake.consent import behind
from ..intake.identity import account_of, keys_of, relayed_keys
from ..intake.reading import RELAYED
from ..intake.reminding import Reminding
from ..irc.names import fold
from ..irc.roster import Roster
from ..irc.standins import Behind
from ..store import connections
from ..store.optouts import nick_key
from ..store.state import Store
from ..text.plain import one_line
from .base import Group, command, require_typed

_LONGEST_NAME = 60


class Privacy(Group):
    """For privacy."""

    _backlogs: Backlogs
    _reminding: Reminding
    _roster: Roster
    _runner: Runner
    _store: Store

    @command()
    def optout(self, caller: Caller) -> str:
        """takes no arguments

        Keeps all that you say on this network from the model, until you use 'copilot optin',
        erases your stored lines and requests in its channels, and cancels your reminders.
        """
        person = caller.person
        name, keys = _speaker(caller)
        if not name:
            keys = (*keys, nick_key(caller.network, fold(caller.irc, person.nick)))
            self._roster.keep(caller.irc, person.seat)
        saved = self._store.optouts.add(keys)
        self._release_held()
        self._store.plans.withdraw(lambda plan: self._store.optouts.covers(plan.askers))
        saved &= self._store.erasures.add_person(keys)
        self._runner.post(lambda agent: agent.withdraw_opted_out())
        self._backlogs.drop_opted_out(caller.irc)
        if not saved:
            raise Trouble(
                _("You are opted out until I restart, but I can't save that. Please tell my owner.")
            )
        also = _("Your reminders are cancelled. ") if self._reminding.withdraw(keys) else ""
        if name:
            return also + _(
                "From now on the model sees nothing that %s says through %s. To undo that: "
                "copilot optin"
            ) % (name, person.nick)
        return also + _(
            "From now on the model sees nothing that you say. To undo that: copilot optin"
        )

    @command()
    def optin(self, caller: Caller) -> str:
        """takes no arguments

        Lets the model see what you say again. It leaves others at your address opted out.
        """
        require_typed(caller)
        name, keys = _speaker(caller)
        self._roster.keep(caller.irc, caller.person.seat)
        undone = self._store.optouts.remove(keys)
        if name:
            return _("From now on the model can see what %s says through %s.") % (
                name,
                caller.person.nick,
            )
        if undone or not keys[0].startswith(f"{caller.network} {connections.PREFIX}"):
            return _("From now on the model can see what you say.")
        return _(
            "The model can see what you say until you disconnect. The opt-out for your address "
            "stays, as I can't be sure that it is yours. To opt in for good, log in to services "
            "or register with me, then say copilot optin again."
        )

    def _release_held(self) -> None:
        """Also those of an earlier connection, since an op could resume them."""
        for task in self._store.tasks.all_held():
            network = task.conversation.network
            own = (task.person, *keys_of(network, task.hostmask, ""))
            passed_on = behind(network, task.hostmask, "", task.words)
            if self._store.optouts.covers_any((own, passed_on, task.authors)):
                self._store.tasks.release(task)


def _speaker(caller: Caller) -> tuple[str, tuple[str, ...]]:
    """The name of the one behind a bridge, or nothing for the caller; and their keys."""
    relayed = caller.msg.tagged(RELAYED)
    if relayed is None:
        return "", caller.person.keys
    account = account_of(caller.irc, caller.msg)
    keys = relayed_keys(
        caller.network, Behind(relayed.name, relayed.origin, caller.person.hostmask), account
    )
    return one_line(relayed.name, _LONGEST_NAME), keys
