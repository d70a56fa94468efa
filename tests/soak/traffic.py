"""Has the crowd send the planned requests, each person waiting for their last to be settled."""

import contextlib
import threading
import time
from collections import defaultdict, deque

from . import team
from .ledger import MINUTE, shares, was_told

# Someone who keeps answering the bot within two seconds is taken for another bot.
_HUMAN_SECONDS = 2.5
_LOOK_AHEAD = 100
# limits.perMinute and limits.silence, as the plugin ships.
_PER_MINUTE = 6
_SILENCE_SECONDS = 120


class Traffic:
    def __init__(self, shape, asks, crowd, team, spans):
        # Given up on. A later reload may explain these, which would hide that they were stuck.
        self.overdue = []
        self._shape = shape
        self._crowd = crowd
        self._team = team
        self._spans = spans
        self._times = defaultdict(list)
        self._refusals = defaultdict(list)
        self._unsent = deque(ask for ask in asks if not ask.first)
        self._total = len(self._unsent)
        self._waiting = {}
        self._heard = set()
        self._last_asker = {}
        self._last_line = {}
        self._sending = threading.Lock()

    @property
    def progress(self):
        return 1 - len(self._unsent) / self._total

    @contextlib.contextmanager
    def paused(self):
        """Nobody asks or changes nick meanwhile, and the bot has all that was said before."""
        with self._sending:
            self._crowd.sync()
            yield

    def run(self, deadline, may_go_on):
        """`may_go_on(progress)` keeps the requests from running ahead of the faults."""
        due = time.perf_counter()
        while self._unsent or self._waiting or self._team.open:
            time.sleep(0.02)
            now = time.perf_counter()
            if now > deadline:
                raise TimeoutError(f"Out of time, with {len(self._unsent)} requests unsent")
            self._listen(now)
            due = max(due, now - 1)
            if self._sending.acquire(blocking=False):
                try:
                    self._team.act(now, self.progress)
                    while due < now and may_go_on(self.progress) and self._send_next(now):
                        due += 1 / self._shape.rate(self.progress)
                finally:
                    self._sending.release()

    def _listen(self, now):
        for line in self._crowd.listen():
            if line.place == team.PLACE:
                self._team.hear(line)
                continue
            self._heard.update(line.parts[:-1] if line.trails_off else line.parts)
            self._last_line[line.place] = line.time
            for who in line.named if line.explains else ():
                self._refusals[who] += [line] * line.refuses
                if (asks := self._waiting.get(who)) and asks[0].place == line.place:
                    self._explain(asks, line)
        for who, asks in list(self._waiting.items()):
            asks[:] = [ask for ask in asks if not self._heard.issuperset(ask.parts)]
            if not asks or now - asks[0].sent > self._patience(asks[0]):
                self.overdue += self._waiting.pop(who)

    def _patience(self, ask):
        return self._shape.patience + _SILENCE_SECONDS * (ask.kind == "stall")

    def _explain(self, asks, line):
        asks[:] = [ask for ask in asks if not self._heard.issuperset(ask.parts)]
        if asks and asks[0].sent < line.time:
            first = asks.pop(0)
            asks[:] = [ask for ask in asks if not (ask.first is first and shares(ask, line))]

    def _send_next(self, now):
        if len(self._waiting) >= self._shape.most_waiting:
            return False
        ahead = (self._unsent[index] for index in range(min(_LOOK_AHEAD, len(self._unsent))))
        ask = next((ask for ask in ahead if self._is_ready(ask, now)), None)
        if ask:
            self._send(ask)
        return bool(ask)

    def _room(self, who, now):
        """How many more requests of theirs the limit is sure to admit."""
        return _PER_MINUTE - sum(now - sent < MINUTE for sent in self._times[who])

    def _is_ready(self, ask, now):
        return (
            ask.who not in self._waiting
            # An opt-out that cannot be saved holds only until a restart, as its person is told.
            and not (ask.opts_out and self._spans.during(now - 1, now, ["full disk"]))
            and (ask.hasty or self._room(ask.who, now) > bool(ask.second))
            and (
                self._last_asker.get(ask.place) != ask.who
                or now - self._last_line.get(ask.place, 0) > _HUMAN_SECONDS
            )
        )

    def _send(self, ask):
        member, channel = self._crowd.members[ask.who], ask.place.channel
        opening = f"PRIVMSG {ask.place.name} :bot: " if channel else "PRIVMSG bot :"
        asks = [ask, ask.second] if ask.second else [ask]
        lines = [f"PRIVMSG {ask.place.name} :passing through {ask.token}c"] if ask.chatter else []
        if ask.opts_out:
            self._crowd.opt_out(ask.who)
        lines += [f"{opening}please {each.token}" for each in asks]
        now = time.perf_counter()
        for each in asks:
            each.sent = now
            each.refusable = ask.who in self._crowd.opted_out or self._room(ask.who, now) <= 0
            self._times[ask.who].append(now)
        self._unsent.remove(ask)
        if not was_told(ask, self._refusals[ask.who]):
            # Two refusals at once are said as one.
            self._waiting[ask.who] = asks[:1] if ask.refusable else asks
        self._last_asker[ask.place] = ask.who
        # A server with flood limits makes people wait too.
        (member.send if self._shape.flood_limits else member.do)("\r\n".join(lines))
        if ask.rename and not self._shape.flood_limits:
            self._crowd.rename(ask.who)
