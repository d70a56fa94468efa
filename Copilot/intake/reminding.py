"""Sets the reminders that the model asks for, and confirms each in the plugin's own words."""

import re
import time
from dataclasses import dataclass
from typing import Any

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.reminder import Party, Reminder, Timing, Wish
from ..core.request import Person, Request
from ..irc.names import fold
from ..output.outbox import Outbox
from ..output.wire import Post, Style
from ..reminders import limits, wording, zones
from ..store.reminders import Reminders
from .courier import Courier
from .parties import Parties, has_opted_out, is_logged_in, marks_of, party

_THE_ASKER = ("", "me", "myself", "asker", "us", "all", "everyone")
_THE_MODEL = ("you", "yourself", "copilot", "assistant")


@dataclass(frozen=True)
class Reminding:
    store: Reminders
    parties: Parties
    courier: Courier
    outbox: Outbox

    def zone(self, network: str, person: Person) -> str:
        return self.store.zone(marks_of(network, person))

    def keep_zone(self, network: str, person: Person, zone: str) -> None:
        self.store.keep_zone(party(network, person.hostmask, person.keys).keys, zone)

    def withdraw(self, keys: tuple[str, ...]) -> bool:
        """Cancels what those whom an opt-out covers have set. Returns whether there was any."""
        optouts, reached = self.parties.intake.store.optouts, self.store.set_by(keys)
        if theirs := [each for each in reached if has_opted_out(optouts, each.setter, each.keys)]:
            self.store.cancel(theirs)
        return bool(theirs)

    def set(self, irc: Any, request: Request, wish: Wish) -> tuple[int, str]:
        """Returns its id and what the asker was told. Trouble is worded for the model."""
        asker, conversation, timing = request.asker, request.conversation, wish.timing
        setter = party(irc.network, asker.hostmask, asker.keys, private=not conversation.channel)
        recipient = self._recipient(irc, request, setter, wish.to)
        known, now = self.zone(irc.network, asker), time.time()
        learnt = "" if known else _given_zone(request, timing)
        reminder = Reminder(
            conversation,
            wish.text,
            setter,
            recipient or setter,
            request.keys,
            now,
            timing.due or now,
            known or timing.zone,
            timing.series,
            is_memo=timing.due is None,
            asks=recipient is None,
            links=wish.links,
            audience=wish.audience,
            waiting=timing.due is None,
        )
        if reminder.is_memo and reminder.asks:
            raise Trouble("A reminder for you needs a time.")
        limits.check(
            reminder,
            self.store.set_by(setter.keys + asker.keys),
            self.store.meant_for(reminder.recipient.keys),
            self.store.count(conversation),
        )
        if known or learnt:
            self.keep_zone(irc.network, asker, known or learnt)
        reminder = self.store.add(reminder)
        self.courier.look()
        remarks = [request.route.spell(each) for each in _remarks(reminder, timing, learnt)]
        line = wording.confirmation(reminder, remarks, wording.calmed(reminder.text, request.nicks))
        # Not `say`, which would respell and shorten the text.
        self.outbox.post(Post(request.route, line, Style.NOTICE, leads=True))
        return reminder.id, line

    def _recipient(self, irc: Any, request: Request, setter: Party, to: str) -> Party | None:
        """None is the model."""
        asker, channel = request.asker, request.conversation.channel
        nick = to.strip().lstrip("@").rstrip(":,")
        folded = fold(irc, nick)
        # A member may well be called "me".
        word = None if folded in request.nicks else folded
        if folded == fold(irc, irc.nick) or word in _THE_MODEL:
            return None
        if folded in (fold(irc, asker.nick), fold(irc, asker.seat.nick), channel):
            return setter
        if word in _THE_ASKER:
            return setter
        if irc.isChannel(nick) or not channel:
            raise Trouble(
                "A reminder is said only where it was set. For someone else, the asker must ask in "
                "a channel that both use."
            )
        if re.search(r"[\s,]", nick):
            raise Trouble("to is one nick.")
        return self.parties.named(irc, channel, nick)


def _given_zone(request: Request, timing: Timing) -> str:
    """A place whose clock the asker named themselves, rather than the model."""
    city = timing.zone_words.rpartition("/")[2].replace("_", " ")
    typed = re.search(rf"\b{re.escape(city)}\b", request.words.replace("_", " "), re.IGNORECASE)
    return timing.zone if typed and zones.is_place(timing.zone) and not request.passed_on else ""


def _remarks(reminder: Reminder, timing: Timing, learnt: str) -> list[str]:
    remarks = []
    if learnt:
        remarks.append(_("I'll take %s as your zone; copilot timezone changes it.") % learnt)
    elif timing.is_local and not reminder.zone:
        remarks.append(_("Not on UTC? Say copilot timezone <city> and ask again."))
    if reminder.recipient.hostmask == reminder.recipient.nick:
        remarks.append(_("I haven't seen them, so it goes to the account of that name."))
    if not (reminder.conversation.channel or is_logged_in(reminder.setter)):
        remarks.append(_("You aren't logged in, so it ends if you disconnect."))
    return remarks
