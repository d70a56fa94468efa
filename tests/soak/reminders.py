"""Holds each reminder to the manual: said once, to its recipient, and when it is due."""

import math
import re
from collections import Counter, defaultdict

from .spans import DISCONNECTS


def delay(shape, ask):
    return 2 + ask.number % (shape.longest_reminder - 1)


class Reminders:
    def __init__(self, shape, asks, crowd, spans):
        self.outcomes = Counter()
        self.problems = defaultdict(list)
        self.lateness = []
        self._shape = shape
        self._asks = asks
        self._crowd = crowd
        self._spans = spans

    def awaited(self, now):
        """Whether one is still to come."""
        return any(
            not said and now < self._deadline(due) < math.inf for *_, said, due in self._each()
        )

    def settle(self):
        for ask, confirmed, said, due in self._each():
            if problem := self._judge(ask, confirmed, said, due):
                self.problems[problem].append(f"{ask.token} ({ask.kind}) in {ask.place}")

    def _each(self):
        """(its request, its confirmations, the lines that say it, when it is due)"""
        confirmed, said = defaultdict(list), defaultdict(list)
        for line in self._crowd.lines:
            if found := re.search(r"(It will say)?: due (q\d+)r$", line.text):
                (confirmed if found[1] else said)[found[2]].append(line)
        for ask in self._asks:
            if ask.token in confirmed or ask.token in said:
                lines = confirmed[ask.token]
                yield ask, lines, said[ask.token], self._due(ask, lines)

    def _due(self, ask, confirmed):
        """At the latest. Never, if the one for whom a memo waits does not speak."""
        if not confirmed:
            return math.inf
        if not ask.memo_for:
            return confirmed[0].time + delay(self._shape, ask)
        since = confirmed[0].time
        # What they say while the bot is still joining does not fetch it.
        while self._spans.is_joining(due := self._next_word(ask, since)):
            since = due
        return due

    def _next_word(self, ask, since):
        theirs = (each for each in self._asks if each.who == ask.memo_for and each.sent)
        times = (each.sent for each in theirs if each.place.channel == ask.place.channel)
        return min((time for time in times if time > since), default=math.inf)

    def _deadline(self, due):
        """One that came due while the bot was away is said when it is back."""
        for span in self._spans:
            is_away = span.fault in ("reload", "crash", "drop")
            if is_away and span.start < due + self._shape.lateness:
                due = max(due, span.end)
        return due + self._shape.lateness

    def _judge(self, ask, confirmed, said, due):
        recipient = ask.memo_for or ask.who
        if not confirmed:
            return "reminder that was never confirmed"
        if len({re.search(r"eminder (\d+)", line.text)[1] for line in confirmed + said}) > 1:
            return "reminder set twice"
        left = min(self._crowd.opted_out.get(who, math.inf) for who in (ask.who, recipient))
        if not said:
            if left < self._deadline(due):
                self.outcomes["cancelled by an opt-out"] += 1
            elif due == math.inf:
                self.outcomes["still waiting for their recipient"] += 1
            else:
                return "reminder never said"
            return None
        first = said[0]
        earliest = ask.sent + delay(self._shape, ask)
        if first.time < (self._next_word(ask, ask.sent) if ask.memo_for else earliest):
            return "reminder said early"
        if first.time > self._deadline(due):
            return "reminder said late"
        if first.time > left + self._shape.lateness:
            return "reminder said after an opt-out"
        if any(line.place != ask.place or line.named[:1] != [recipient] for line in said):
            return "reminder said to someone else"
        if not all(self._spans.cut_off(line, DISCONNECTS) for line in said[:-1]):
            return "reminder said twice"
        self.outcomes["said again after a kill or drop" if said[1:] else "said once"] += 1
        if due < math.inf:
            self.lateness.append(max(first.time - due, 0))
        return None
