"""One run, from starting the servers to the accounts."""

import contextlib
import os
import re
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import API_KEY, Bot, Inspircd, Ircd, Model, wait_for
from harness.team import repository

from . import plan, team
from .audience import Audience
from .crowd import Crowd
from .disk import Disk
from .faults import Faults
from .gauges import Gauges
from .ledger import Ledger
from .oracle import Oracle
from .pings import Pings
from .reminders import Reminders
from .searches import Searches, write_docs
from .spans import Spans
from .traffic import Traffic

SETTINGS = {
    # The harness turns these off.
    "supybot.abuse.flood.command": None,
    "supybot.abuse.flood.command.invalid": None,
    "supybot.drivers.minReconnectWait": 0.5,
    "compactAt": 4000,
    "history.days": 1,
    "fallback.provider": "custom",
    "fallback.model": "spare",
    "fallback.apiKey": API_KEY,
}
# limits.totalDailyTokens as the plugin ships, and what a run needs of it for each request.
SHIPPED_TOKENS = 10_000_000
TOKENS_PER_REQUEST = 5000
# Limnoria logs as errors that a nick has just changed, and that a new bot has no databases yet.
_HARMLESS = re.compile(r"No such nick|database, resetting|'conf/\w+\.conf'")


class Run:
    """`running` starts a server or bot, and sees that it is stopped."""

    def __init__(self, shape, seed, running):
        self.shape = shape
        self.asks = asks = plan.asks(shape, seed)
        self.spans = spans = Spans()
        kinds = zip(plan.NETWORKS, (Ircd, Inspircd), strict=True)
        servers = {name: running(kind(flood_limits=shape.flood_limits)) for name, kind in kinds}
        models = {name: running(Model()) for name in ("first", "fallback", "own")}
        files = Path(running(tempfile.TemporaryDirectory(prefix="soak-")))
        workspace = repository(files / "project")
        self.bot = bot = _bot(shape, servers, models, write_docs(files / "docs"), workspace)
        self.disk = running(Disk(bot))
        bot.launcher = self.disk.launcher
        running(bot)
        self.crowd = crowd = running(Crowd(shape, servers, bot.channels))
        crowd.give_ops(bot.nick)
        self.audience = Audience(shape, asks, crowd.opted_out)
        self.searches = Searches(asks, self.audience.notes, crowd.opted_out, spans)
        self.oracle = Oracle(shape, models, asks, crowd, self.audience, self.searches)
        self.reminders = Reminders(shape, asks, crowd, spans)
        self.team = team.Team(shape, crowd, workspace, spans)
        self.pings = Pings(
            [] if shape.flood_limits else [crowd.connect(n, "pinger") for n in servers]
        )
        self.gauges = Gauges(bot)
        self.traffic = Traffic(shape, asks, crowd, self.team, spans)
        planned = plan.faults(shape, seed)
        self.faults = Faults(shape, planned, bot, self.disk, crowd, self.traffic, self.pings, spans)

    def play(self, watch=None):
        """`watch(run, stop)` runs alongside."""
        self.unloaded_before = self._unload()
        self.faults.command(plan.NETWORKS[0], "load Copilot")
        self._teach()
        start = time.perf_counter()
        self._send_all(start + 300 + self.shape.requests / 5, watch)
        self.seconds = time.perf_counter() - start
        wait_for(self._has_reminded, timeout=self.shape.patience + self.shape.lateness)
        # A task that the plugin still holds open is reported now, and shows up as a surplus.
        self.unloaded_after = self._unload()
        self.crowd.listen()
        self._settle()
        return self

    def _teach(self):
        if "notes" in self.shape.kinds:
            for place, token in self.audience.notes.items():
                owner = self.crowd.owners[place.network]
                owner.say(place.name, f"@copilot remember the motto is {token}")
            self.crowd.sync()

    def _has_reminded(self):
        self.crowd.listen()
        return not self.reminders.awaited(time.perf_counter())

    def _settle(self):
        lines = [line for line in self.crowd.lines if line.place != team.PLACE]
        self.ledger = Ledger(self.asks, lines, self.crowd.drops, self.spans)
        self.reminders.settle()
        self.team.settle(self.disk.query("SELECT id, stage FROM jobs"))
        parts = (self.ledger, self.oracle, self.searches, self.reminders, self.team, self.faults)
        problems = {name: cases for part in parts for name, cases in part.problems.items()}
        problems["wrong audience"] = problems.get("wrong audience", []) + [
            leak for line in self.crowd.lines for leak in self.audience.in_line(line)
        ]
        problems["unsettled for too long"] = [ask.token for ask in self.traffic.overdue]
        problems["error in the bot's log"] = [
            line
            for line in self.bot.log().splitlines()
            if line.startswith(("ERROR", "CRITICAL", "Traceback")) and not _HARMLESS.search(line)
        ]
        self.problems = {name: cases for name, cases in problems.items() if cases}

    def _send_all(self, deadline, watch):
        stop = threading.Event()
        with ThreadPoolExecutor() as pool:
            faults = pool.submit(self.faults.run, stop)
            others = [pool.submit(self.gauges.run, stop, self.traffic)]
            others += [] if self.shape.flood_limits else [pool.submit(self.pings.run, stop)]
            others += [pool.submit(watch, self, stop)] if watch else []

            def may_go_on(progress):
                if faults.done():
                    faults.result()
                return self.faults.may_go_on(progress)

            try:
                self.traffic.run(deadline, may_go_on)
                faults.result()
            finally:
                stop.set()
        for other in others:
            other.result()
        self.pings.wait()

    def _unload(self):
        """What the bot holds without the plugin."""
        self.faults.command(plan.NETWORKS[0], "unload Copilot")
        self.crowd.sync()
        with contextlib.suppress(TimeoutError):
            wait_for(lambda: self.bot.thread_count() == 1 and not self.bot.children(), timeout=5)
        return self.gauges.read() | {"open": self.gauges.descriptors()}


def total_tokens(shape):
    return max(SHIPPED_TOKENS, shape.requests * TOKENS_PER_REQUEST)


def _bot(shape, servers, models, docs, workspace):
    settings = SETTINGS | {
        "limits.totalDailyTokens": total_tokens(shape),
        "fallback.baseUrl": models["fallback"].base_url,
        "docs": docs,
        f"workspace.{team.PLACE.name}": workspace,
        f"workspace.check.{team.PLACE.name}": "sleep 1",
        f"approvers.{team.PLACE.name}": team.APPROVERS,
    }
    for place in shape.every_channel:
        if place.has_own_provider:
            settings[f"provider.baseUrl.{place.name}"] = models["own"].base_url
            settings[f"provider.apiKey.{place.name}"] = API_KEY
    bot = Bot(
        servers,
        models["first"],
        settings,
        channels=[*shape.channel_names, *[team.PLACE.name] * bool(shape.jobs)],
        # The flood guard lets a trusted user ping as often as this one does.
        users={"pinger": ["trusted"], **{nick: [] for nick in team.APPROVERS}},
        throttle=None if shape.flood_limits else 0,
        poll=None,
    )
    if copy := os.environ.get("PLUGIN"):
        (bot.plugins_dir / "Copilot").symlink_to(Path(copy).absolute())
    return bot
