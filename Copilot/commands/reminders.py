"""Commands for seeing and cancelling reminders. They call no model."""

import time

from supybot.commands import optional

from ..core.audience import Readers
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.reminder import Reminder
from ..intake.caller import Caller
from ..intake.parties import marks_of
from ..intake.reminding import Reminding
from ..irc.channels import member_nicks
from ..output.pager import Pager
from ..policy.audience import excluding
from ..reminders import wording, zones
from ..store.state import Store
from .base import Group, command, require, require_typed


class Reminders(Group):
    """For reminders."""

    _pager: Pager
    _reminding: Reminding
    _store: Store

    @command()
    def reminders(self, caller: Caller) -> str | None:
        """takes no arguments

        Lists the reminders here that you set or that are for you; for an op, all of them. In
        private it also names those that you set in channels.
        """
        return self._list(caller, self._theirs(caller))

    @command(optional("somethingWithoutSpaces"))
    def cancel(self, caller: Caller, id_: str | None) -> str | None:
        """[<id>]

        Cancels a reminder that you set or that is for you. An op can cancel any in the channel.
        Without <id> it means your only one.
        """
        theirs = self._theirs(caller)
        if id_:
            meant = [each for each in theirs if str(each.id) == id_.strip("#.:")]
            if not meant:
                raise Trouble(
                    _("No reminder of yours here has that number. To see them: copilot reminders")
                )
        else:
            keys = marks_of(caller.network, caller.person)
            meant = [each for each in theirs if _is_party(each, keys)]
            if len(meant) != 1:
                return self._list(caller, theirs, _("Say which, as in: copilot cancel %d"))
        self._store.reminders.cancel(meant)
        return _("Reminder %d is cancelled.") % meant[0].id

    @command(optional("text"))
    def timezone(self, caller: Caller, name: str | None) -> str:
        """[<zone>]

        Shows or sets the time zone of your reminders, such as Berlin, America/New_York or UTC+2.
        """
        network, person, now = caller.network, caller.person, time.time()
        if name is None:
            zone = self._reminding.zone(network, person)
            return _("Your time zone is %s. To change it: copilot timezone <city>") % (
                zone or "UTC"
            )
        require_typed(caller)
        self._intake.admit(caller)
        if not (zone := zones.named(name.strip("<>."))):
            raise Trouble(
                _("I don't know that zone. Name its main city, as in: copilot timezone New York")
            )
        self._reminding.keep_zone(network, person, zone)
        return _("Your new reminders go by %s, where it is %s.") % (
            zone,
            wording.moment(now, zone, now),
        )

    def _theirs(self, caller: Caller) -> list[Reminder]:
        """Those that they may see and cancel from here."""
        require(caller, caller.is_present, _("I answer there only those who can read it."))
        store, keys = self._store.reminders, marks_of(caller.network, caller.person)
        if not caller.channel:
            return [each for each in store.set_by(keys) if each.setter.has_any(keys)]
        here = store.of(caller.conversation)
        return [each for each in here if caller.person.op or _is_party(each, keys)]

    def _list(self, caller: Caller, reminders: list[Reminder], ask: str = "") -> str | None:
        if not reminders:
            return _("You have no reminders here. To set one, ask me: remind me in an hour to …")
        now, readers, nicks = time.time(), caller.readers, member_nicks(caller.irc, caller.channel)
        rows = [caller.route.spell(ask % reminders[0].id)] if ask else []
        rows += [
            wording.listed(each, _shown(caller, readers, each, nicks), now) for each in reminders
        ]
        self._pager.show(caller.route, "\n".join(rows))
        return None


def _is_party(reminder: Reminder, keys: tuple[str, ...]) -> bool:
    return reminder.setter.has_any(keys) or reminder.recipient.has_any(keys)


def _shown(caller: Caller, readers: Readers, reminder: Reminder, nicks: frozenset[str]) -> str:
    there = reminder.conversation
    if there.channel and not caller.channel:
        return _("(in %s)") % (there.scope + there.channel)
    if caller.channel and excluding(reminder.audience, readers):
        return wording.set_aside()
    return wording.calmed(reminder.text, nicks)
