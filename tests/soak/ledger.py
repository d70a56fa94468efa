"""Matches the bot's lines to the requests, once a run is over.

An answer carries its request's token. An explanation carries only a nick, which is enough, as
nobody asks again while they wait. The exception is a second mention, sent with the first.
"""

from collections import Counter, defaultdict

from .spans import CONFIRM_SECONDS, DISCONNECTS, Spans

OVERTAKEN = "answered, and then told that it was cut off"
# The limits' minute, and a second for a line to arrive.
MINUTE = 61
# By then the bot is back after a drop, and has said what it owed.
_BACK_SECONDS = 20
_FAILING = ("refuse", "fail", "cut", "empty", "stall")


class Ledger:
    def __init__(self, asks, lines, drops=(), spans=()):
        """`drops` has the network and the time of each lost connection."""
        self.outcomes = Counter()
        self.problems = defaultdict(list)
        self._spans = Spans(spans)
        self._asks = {ask.token: ask for ask in asks}
        self._heard = defaultdict(list)
        self._explanations = defaultdict(list)
        # It may be new after all, as a reload forgets who has been refused.
        self._refused_again = defaultdict(list)
        latest = {}
        for line in lines:
            if _is_sent_again(line, latest.get((line.place, line.gist)), drops):
                self.outcomes["lines sent again after a drop"] += 1
                for who in line.named if line.refuses else ():
                    self._refused_again[who].append(line)
            else:
                self._enter(line)
            latest[line.place, line.gist] = line
        threads = defaultdict(list)
        for ask in asks:
            threads[ask.who, ask.place].append(ask)
        for key in {*threads, *self._explanations}:
            self._settle(sorted(threads[key], key=lambda ask: ask.sent), self._explanations[key])

    def _enter(self, line):
        if "while this channel was closed" in line.text and self._asked_at_a_join(line):
            self.outcomes["threads begun anew, as asked before the modes were known"] += 1
        elif not line.expected:
            self.problems["unexpected line"].append(line)
        for part in line.parts:
            ask = self._asks[part.partition("p")[0]]
            self._heard[part].append(line)
            if len(self._heard[part]) > 1:
                self.problems["answered twice"].append(line)
            if line.place != ask.place or line.named not in ([], [ask.who]):
                self.problems["in the wrong place"].append(line)
        if line.explains:
            if not line.named:
                self.problems["explanation that names nobody"].append(line)
            for who in line.named:
                self._explanations[who, line.place].append(line)

    def _asked_at_a_join(self, line):
        return any(
            self._spans.is_joining(ask.sent)
            for ask in self._asks.values()
            if ask.place == line.place and ask.who in line.named and ask.sent < line.time
        )

    def _settle(self, asks, explanations):
        """One person's requests in one place, and what was explained to them there."""
        spare, used = list(explanations), {}
        starts = [ask.sent for ask in asks if not ask.first]
        for ask in asks:
            if self._answered(ask):
                self.outcomes["answered"] += 1
                continue
            until = next((start for start in starts if start > ask.sent), float("inf"))
            line = next((line for line in spare if ask.sent < line.time < until), None)
            if line:
                spare.remove(line)
                used[ask] = line
                self._explained(ask, line)
            elif (
                was_told(ask, explanations + self._refused_again[ask.who]) and not ask.reached_model
            ):
                self.outcomes["refused again within a minute, in silence"] += 1
            elif shares(ask, used.get(ask.first)):
                self.outcomes["explained with the mention before"] += 1
            else:
                self.problems["lost"].append(f"{ask.token} ({ask.kind}) in {ask.place}")
        for line in spare:
            self._surplus(line, [ask for ask in asks if ask.sent < line.time], used)

    def _explained(self, ask, line):
        self.outcomes["refused" if line.refuses else "explained"] += 1
        if line.refuses:
            has_cause = ask.refusable
        elif line.blames_model:
            has_cause = ask.kind in _FAILING
        else:
            has_cause = self._spans.during(ask.sent - CONFIRM_SECONDS, line.time)
        if not has_cause:
            self.problems["explanation without a cause"].append(f"{ask.token}: {line}")

    def _answered(self, ask):
        heard = [self._heard[part] for part in ask.parts]
        return all(heard) and not heard[-1][0].trails_off

    def _surplus(self, line, earlier, used):
        ends = [self._heard[ask.parts[-1]][0] for ask in earlier[-2:] if self._answered(ask)]
        last_words = ends + [used[ask] for ask in earlier[-2:] if ask in used]
        if line.doubts:
            self.outcomes["put in doubt by a restart"] += 1
        elif line.follows_restart and any(self._spans.cut_off(n, DISCONNECTS) for n in last_words):
            self.outcomes["settled just before a kill -9 or a drop, and reported after it"] += 1
        elif line.interrupts and any(0 <= line.time - end.time < 20 for end in ends):
            self.problems[OVERTAKEN].append(line)
        else:
            self.problems["explanation without a request"].append(line)


def was_told(ask, lines):
    """Whether it is due a refusal that they heard there within the last minute."""
    until = ask.sent + CONFIRM_SECONDS * bool(ask.first)
    return ask.refusable and any(
        line.refuses and line.place == ask.place and ask.sent - MINUTE < line.time < until
        for line in lines
    )


def _is_sent_again(line, earlier, drops):
    """The bot cannot know whether what it sent just before a drop has arrived."""
    return earlier and any(
        network == line.place.network
        and at - CONFIRM_SECONDS < earlier.time <= at < line.time < at + _BACK_SECONDS
        for network, at in drops
    )


def shares(ask, line):
    """A second mention joins the task at its tool call. And a restart names each person once."""
    return line and (ask.first.called_tool or "the requests of" in line.text)
