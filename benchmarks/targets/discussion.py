"""How much of the asker's discussion the background holds, in annotated logs, and at what cost."""

import itertools
import logging
import statistics
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from .. import logs
from ..units import byte_count
from . import in_process  # noqa: F401
from .row import Row

LINES = 20
LARGE_BUFFER = 20_000
# Each of bot users, ignores and opt-outs, so that no filter has it easy.
LISTED = 20
FORMS = {
    "the line as it was": logs.Case.as_it_was,
    "the bot for its addressee": logs.Case.to_the_bot,
    'only "any idea?"': logs.Case.without_words,
    '"help <nick>" from another discussion': logs.Case.by_a_bystander,
}
WITH_TARGETS = (logs.Case.as_it_was, logs.Case.to_the_bot)


def discussion(folder):
    cases = list(logs.cases(folder))
    with tempfile.TemporaryDirectory() as scratch:
        channel = Channel(Path(scratch))
        chosen, seconds, sizes = {name: [] for name in FORMS}, [], []
        for case in cases:
            channel.hold(case.buffer, logs.BUFFER)
            for name, form in FORMS.items():
                numbers, taken, size = channel.ask(*form(case))
                chosen[name].append(numbers)
                seconds.append(taken)
                sizes.append(size)
        everything = {id(said): said for case in cases for said in case.buffer}.values()
        channel.hold(itertools.islice(itertools.cycle(everything), LARGE_BUFFER), LARGE_BUFFER)
        large = [channel.ask(*case.to_the_bot())[1] for case in cases[::5]]

    latest = [{said.number for said in case.buffer[-LINES:]} for case in cases]
    for what, part, target in (
        ("The line that opened the discussion", slice(1), 0.6),
        ("The discussion's last ten lines", slice(-10, None), 0.85),
    ):
        for name, form in FORMS.items():
            share, judged = _held(cases, chosen[name], part), form in WITH_TARGETS
            yield Row(
                f"{what}: {name}",
                share,
                unit="{:.1%}".format,
                reference=(f"the last {LINES} lines", _held(cases, latest, part)),
                target=f"at least {target:.0%}" if judged else "",
                met=share >= target if judged else None,
            )
    yield Row("Size of the background, at most", max(sizes), unit=byte_count)
    yield _time(logs.BUFFER, seconds, "under 5 ms")
    yield _time(LARGE_BUFFER, large, "")


def _held(cases, chosen, part):
    return statistics.mean(
        statistics.mean(number in numbers for number in case.discussion[part])
        for case, numbers in zip(cases, chosen, strict=True)
    )


def _time(lines, seconds, target):
    slow = statistics.quantiles(seconds, n=100)[-1]
    return Row(
        f"CPU to choose and filter among {lines:,} lines, 99th percentile",
        slow,
        reference=("median", statistics.median(seconds)),
        target=target,
        met=slow < 0.005 if target else None,
    )


class Channel:
    """The plugin's backlog with all its filters, on Limnoria's own objects."""

    def __init__(self, directory):
        from limnoria_copilot.core.log import Log
        from limnoria_copilot.intake import backlog, consent, identity, tracker
        from limnoria_copilot.irc.roster import Roster
        from limnoria_copilot.store.state import Store
        from supybot import conf, ircdb, irclib

        conf.registerNetwork("bench")
        self._irc = irclib.Irc("bench", callbacks=[])
        store = Store(directory, Log(logging.getLogger("bench")))
        for number in range(LISTED):
            user = ircdb.users.newUser()
            user.name = f"user{number}"
            user.addHostmask(f"*!*@user{number}.example")
            ircdb.users.setUser(user)
            ircdb.ignores.add(f"*!*@ignored{number}.example")
            store.optouts.add([f"bench shy@shy{number}.example"])
        people = identity.Identities(Roster(store.connections), store.users)
        follower = tracker.Tracker(people, store.optouts)
        self._backlogs = backlog.Backlogs(consent.Consent(store.optouts, people, follower))

    def hold(self, lines, size):
        from supybot import conf, ircmsgs

        conf.supybot.plugins.Copilot.bufferSize.setValue(size)
        self._backlogs.close(self._irc, "#chan")
        self._backlogs.open(self._irc, "#chan")
        backlog = self._backlogs.get(self._irc, "#chan")
        for said in lines:
            msg = ircmsgs.IrcMsg(f":{said.nick}!user@{said.nick}.example PRIVMSG #chan :.")
            self._backlogs.collect(self._irc, backlog, msg, said.text, is_request=False)
            backlog.buffer[-1].number, backlog.buffer[-1].at = said.number, said.at

    def ask(self, nick, text):
        """The numbers of the chosen lines, the seconds that it took, and their bytes."""
        from limnoria_copilot.text.quoting import transcript

        settings = SimpleNamespace(backlog_lines=LINES, only_from=None)
        start = time.thread_time()
        lines = self._backlogs.background(self._irc, "#chan", nick, text, settings).lines
        taken = time.thread_time() - start
        return {line.number for line in lines}, taken, len(transcript(lines).encode())
