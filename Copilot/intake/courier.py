"""Says each reminder when it is due and its recipient is there. Only the main thread uses it.

A reminder stays in the store until the server has its line, so a crash or a dropped connection
loses none. The wall clock is read on each turn of the bot's loop, so no timer can be left behind.
"""

import math
import threading
import time
from collections import deque
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from supybot import ircdb, world

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.reminder import Reminder
from ..core.request import ConversationId, Request, Route
from ..irc import routes
from ..irc.channels import member_nicks
from ..irc.mainthread import MainThread
from ..irc.names import fold
from ..irc.standins import is_relayed
from ..output.outbox import Outbox
from ..output.wire import Post, Style
from ..policy.audience import excluding
from ..reminders import wording
from ..reminders.limits import WAITING_DAYS
from ..reminders.series import following
from .caller import Caller, private_route
from .identity import account_of
from .intake import Intake
from .parties import Parties, has_opted_out, is_there, marks

# However many are due at once, answers keep their turns, and so does the bot's main loop.
_MOST_UNDER_WAY = 4
_MOST_IN_A_TURN = 10
_MOST_SPEAKERS = 10_000
_PRUNE_SECONDS = 3600.0


@dataclass
class Courier:
    intake: Intake
    parties: Parties
    outbox: Outbox
    main: MainThread

    def __post_init__(self) -> None:
        self._store = self.intake.store.reminders
        self.any_waiting = False
        # Those who have spoken, and for whom nothing waits there.
        self._served: set[tuple[str, str, str, str | None]] = set()
        self._next = math.inf
        self._due: deque[int] = deque()
        self._is_stalled = False
        # By id, the network of each line that the server has yet to confirm.
        self._under_way: dict[int, str] = {}
        # Those that have fired while the database could not be written, and their next times.
        self._unsaved: dict[int, float | None] = {}
        self._pruned = time.monotonic()

    def is_due(self) -> bool:
        return time.time() >= self._next

    def look(self) -> None:
        """Takes up what is in the store."""
        for id_, again in list(self._unsaved.items()):
            self._save(id_, again)
        now = time.time()
        due, self._next = self._store.due(now), self._store.next_after(now)
        ready = [ids for conversation, ids in due.items() if self._is_open(conversation)]
        self._due = deque(id_ for ids in ready for id_ in ids)
        self._is_stalled = len(ready) < len(due)
        self.any_waiting = self._store.any_waiting()
        self._served.clear()
        self._work()
        # Never at the start, so that those which a long outage has made late are said first.
        if time.monotonic() - self._pruned > _PRUNE_SECONDS and not self._due:
            self._pruned = time.monotonic()
            self._store.prune(now - WAITING_DAYS * 86400)

    def retry(self) -> None:
        """The bot may be able to speak again."""
        if self._is_stalled:
            self.look()

    def arrive(self, irc: Any, channel: str) -> None:
        """The bot has learnt who is in a channel, some of whom it has not seen come."""
        if channel in irc.state.channels:
            places = ((irc.network, ""), (irc.network, fold(irc, channel)))
            self._store.stop_waiting(lambda each: (each.network, each.channel) in places)
            self.look()

    def is_news(self, irc: Any, msg: Any) -> bool:
        """For each line while any reminder waits, so it is one look-up."""
        account = msg.server_tags.get("account")
        return (irc.network, msg.args[0], msg.prefix, account) not in self._served

    def hear(self, irc: Any, msg: Any) -> None:
        if len(self._served) > _MOST_SPEAKERS:
            self._served.clear()
        self._served.add((irc.network, msg.args[0], msg.prefix, msg.server_tags.get("account")))
        self._meet(irc, msg, msg.channel or "", speaks=True)

    def rename(self, irc: Any, old: str, new: str) -> None:
        """Once the bot has reconnected, it knows someone without a login only by nick and host."""
        (was,), (now,) = (marks(irc.network, hostmask, ("",)) for hostmask in (old, new))
        self._store.also_for(was, now)

    def join(self, irc: Any, msg: Any) -> None:
        if self.any_waiting:
            self._meet(irc, msg, msg.args[0], speaks=False)

    def _meet(self, irc: Any, msg: Any, channel: str, *, speaks: bool) -> None:
        """A memo waits for a line, since a client may join with nobody at it."""
        intake, network, hostmask = self.intake, irc.network, msg.prefix
        account = account_of(irc, msg)
        keys = intake.identities.keys(network, hostmask, account, intake.roster.find(irc, hostmask))
        for reminder in self._store.meant_for(marks(network, hostmask, keys)):
            where = reminder.conversation
            is_here = not where.channel or (
                where.channel == fold(irc, channel)
                and (not where.scope if is_relayed(hostmask) else is_there(irc, where, msg.nick))
            )
            is_due = reminder.waiting and (speaks or not reminder.is_memo)
            if is_due and is_here and self._is_new(reminder) and self._is_open(where):
                self._fire(reminder, self.parties.caller(irc, where, hostmask, account))

    def _work(self) -> None:
        for _step in range(_MOST_IN_A_TURN):
            networks = map(world.getIrc, self._under_way.values())
            if not self._due or sum(map(routes.is_connected, networks)) >= _MOST_UNDER_WAY:
                return
            reminder = self._store.get(self._due.popleft())
            if reminder and self._is_new(reminder) and reminder.due <= time.time():
                self._try(reminder)
        self.main.call(self._work)

    def _try(self, reminder: Reminder) -> None:
        if not self._is_open(reminder.conversation):
            self._is_stalled = True
            return
        caller = self.parties.find(world.getIrc(reminder.conversation.network), reminder)
        if not (caller and self._fire(reminder, caller)):
            self._store.wait(reminder.id)
            self.any_waiting = True
            self._served.clear()

    def _is_new(self, reminder: Reminder) -> bool:
        return reminder.id not in self._under_way and reminder.id not in self._unsaved

    def _is_open(self, conversation: ConversationId) -> bool:
        irc, channel = world.getIrc(conversation.network), conversation.channel
        if not routes.is_connected(irc):
            return False
        if not channel:
            return True
        # Until a join has ended, the bot knows neither the members nor the modes.
        if channel in irc.startedSync or self.intake.backlogs.get(irc, channel) is None:
            return False
        route = routes.route(irc, conversation, conversation.scope + channel, None)
        return channel in irc.state.channels and not self.intake.mutes.is_blocked(route)

    def _fire(self, reminder: Reminder, caller: Caller) -> bool:
        """Returns False if it has to wait."""
        person, intake = caller.person, self.intake
        both = (reminder.setter, reminder.keys), (reminder.recipient, person.keys)
        if any(has_opted_out(intake.store.optouts, *each) for each in both):
            self._save(reminder.id, None)
            return True
        # An ignore often lasts only minutes.
        hostmasks = (reminder.setter.hostmask, person.hostmask)
        if any(ircdb.checkIgnored(each, caller.channel) for each in hostmasks):
            return False
        route, text = replace(caller.route, nick_prefix=reminder.is_own), reminder.text
        if caller.channel and excluding(reminder.audience, caller.readers):
            # Whoever set it has seen its text.
            if reminder.is_own and not person.relayed:
                route = private_route(caller.irc, person)
            else:
                text = wording.set_aside()
            reminder = replace(reminder, asks=False, series=None)
        if intake.mutes.is_blocked(route):
            return False
        text = wording.calmed(text, member_nicks(caller.irc, caller.channel))
        if reminder.asks:
            self._ask(reminder, caller, route, text)
        else:
            self._under_way[reminder.id], shown = caller.network, threading.Event()
            post = replace(_post(reminder, caller, route, text), shown=shown)
            self.outbox.post(post, partial(self._settled, reminder, shown))
        return True

    def _ask(self, reminder: Reminder, caller: Caller, route: Route, text: str) -> None:
        """From here on it is a request like any other, which a restart explains."""
        request: Request | None = None
        try:
            request = self.intake.take(caller, reminder.text, words=reminder.links)
            post = _post(reminder, caller, route, text)
        except Trouble as trouble:
            skipped = _("Your reminder %d is skipped. %s It would have asked the model: %s")
            line = skipped % (reminder.id, route.spell(str(trouble)), text)
            post = Post(route, line, Style.NOTICE, leads=True)
        self._fired(reminder)
        self.outbox.post(post)
        if request:
            self.intake.inbox.submit(replace(request, holds=reminder.audience))

    def _settled(self, reminder: Reminder, shown: threading.Event) -> None:
        """One that was dropped or refused is tried again at the next look."""
        del self._under_way[reminder.id]
        if shown.is_set():
            self._fired(reminder)
        else:
            self._is_stalled = True
        self.main.call(self._work)

    def _fired(self, reminder: Reminder) -> None:
        """However many of its times have been missed, the next is one that is still to come."""
        since = max(time.time(), reminder.due)
        self._save(reminder.id, reminder.series and following(reminder.series, since))

    def _save(self, id_: int, again: float | None) -> None:
        self._unsaved[id_] = again
        if self._store.fired(id_, again):
            del self._unsaved[id_]
            self._next = min(self._next, again or math.inf)


def _post(reminder: Reminder, caller: Caller, route: Route, text: str) -> Post:
    """Only one's own starts with a nick: another bot would run that line, and what it nests."""
    seat = caller.person.seat
    line = wording.delivery(reminder, seat.nick, text, time.time(), prefix=route.prefix)
    if route.target and not reminder.is_own:
        route = replace(route, seat=None)
    return Post(route, line, Style.NOTICE, leads=True)
