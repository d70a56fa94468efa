"""Keeps floods, and bots that answer each other, from making the bot flood. Times are given."""

from collections import OrderedDict, deque
from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum, auto

from ..core.i18n import _
from ..core.request import ConversationId, Person
from . import budget

WINDOW_SECONDS = 60.0


class Window:
    """Counts what happened in the last minute, by key."""

    def __init__(self) -> None:
        self._times: OrderedDict[Hashable, deque[float]] = OrderedDict()

    def admit(self, key: Hashable, limit: int, now: float) -> bool:
        """Counts one more unless there have been `limit` already."""
        if self.count(key, now) >= limit:
            return False
        self.add(key, now)
        return True

    def count(self, key: Hashable, now: float) -> int:
        return sum(time > now - WINDOW_SECONDS for time in self._times.get(key, ()))

    def add(self, key: Hashable, now: float) -> None:
        while self._times and next(iter(self._times.values()))[-1] <= now - WINDOW_SECONDS:
            self._times.popitem(last=False)
        times = self._times.setdefault(key, deque())
        while times and times[0] <= now - WINDOW_SECONDS:
            times.popleft()
        times.append(now)
        self._times.move_to_end(key)


class Rate:
    """Requests a minute, which bind as the daily budgets do."""

    def __init__(self) -> None:
        self._window = Window()

    def refusal(self, person: Person, limit: int, now: float) -> str:
        """Why they must wait; or nothing, and the request is counted. 0 is no limit."""
        if not limit:
            return ""
        own = _("I take %d requests a minute from each person. Try again shortly.")
        shared = _("I take %d requests a minute from each host. Try again shortly.")
        # Strangers on an approver's gateway must not be able to use up the approver's turns.
        limits = {person.key: (limit, own)}
        if not person.approver:
            limits = dict.fromkeys(budget.person_accounts(person), (limit, own))
            limits[budget.host_account(person)] = (limit * budget.crowd(person), shared)
        for account, (most, refusal) in limits.items():
            if self._window.count(account, now) >= most:
                return refusal % most
        for account in limits:
            self._window.add(account, now)
        return ""


class Refusals:
    """Each person hears each refusal once a minute, and a conversation hears only a few."""

    PER_PLACE = 5

    def __init__(self) -> None:
        self._window = Window()

    def worth_saying(
        self, conversation: ConversationId, person: Person, text: str, now: float
    ) -> bool:
        return self._window.admit((conversation, person.key, text), 1, now) and self._window.admit(
            (conversation.network, conversation.channel), self.PER_PLACE, now
        )


class Loop(Enum):
    NONE = auto()
    FOUND = auto()
    GOES_ON = auto()


@dataclass
class _Exchange:
    speaker: str = ""
    rounds: int = 0
    quick: int = 0
    asked: float = 0.0
    answered: float = float("-inf")
    silenced: bool = False


class LoopGuard:
    """Falls silent for one who answers every reply, until someone else speaks."""

    FLAGGED_ROUNDS = 3
    QUICK_ROUNDS = 5
    QUICK_SECONDS = 2.0
    # By then there is no loop left to break, and in a DM nobody else can speak.
    QUIET_SECONDS = 300.0
    _MOST_PLACES = 2000

    def __init__(self) -> None:
        self.watching: OrderedDict[ConversationId, _Exchange] = OrderedDict()

    def answered(self, conversation: ConversationId, now: float) -> None:
        if exchange := self.watching.get(conversation):
            exchange.answered = now

    def spoke(self, conversation: ConversationId, speaker: str) -> None:
        """Someone who is not flagged as a bot said something that was not for the agent."""
        exchange = self.watching.get(conversation)
        if exchange and exchange.speaker != speaker:
            del self.watching[conversation]

    def asked(
        self, conversation: ConversationId, speaker: str, now: float, *, flagged: bool
    ) -> Loop:
        exchange = self.watching.get(conversation)
        if (
            exchange is None
            or now - exchange.asked > self.QUIET_SECONDS
            # Flagged bots that take turns are one loop.
            or (exchange.speaker != speaker and not (flagged and exchange.rounds))
        ):
            exchange = self.watching[conversation] = _Exchange(speaker)
        self.watching.move_to_end(conversation)
        if len(self.watching) > self._MOST_PLACES:
            self.watching.popitem(last=False)
        if exchange.answered >= exchange.asked:
            quick = now - exchange.answered <= self.QUICK_SECONDS
            exchange.quick = exchange.quick + 1 if quick else 0
        exchange.rounds += flagged
        if exchange.silenced:
            return Loop.GOES_ON
        exchange.asked = now
        exchange.silenced = (
            exchange.rounds > self.FLAGGED_ROUNDS or exchange.quick >= self.QUICK_ROUNDS
        )
        return Loop.FOUND if exchange.silenced else Loop.NONE
