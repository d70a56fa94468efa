"""One run, from starting the servers to the ledger."""

import contextlib
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Bot, Inspircd, Ircd, Model, wait_for

from . import plan
from .crowd import Crowd
from .faults import Faults
from .gauges import Gauges
from .ledger import Ledger
from .oracle import Oracle
from .pings import Pings
from .traffic import Traffic

SETTINGS = {
    # A refusal is said once a minute, so it could not be counted. Every request is admitted.
    "limits.perMinute": 0,
    "limits.personDailyTokens": 0,
    "limits.dailyTokens": 0,
    "limits.totalDailyTokens": 0,
    "compactAt": 4000,
    "supybot.drivers.minReconnectWait": 0.5,
}


class Run:
    """`running` starts a server or bot, and sees that it is stopped."""

    def __init__(self, shape, seed, running):
        self.shape = shape
        self.asks = plan.asks(shape, seed)
        kinds = zip(plan.NETWORKS, (Ircd, Inspircd), strict=True)
        servers = {name: running(kind(flood_limits=shape.flood_limits)) for name, kind in kinds}
        model = running(Model())
        self.oracle = Oracle(model, self.asks)
        self.bot = running(_bot(shape, servers, model))
        self.crowd = running(Crowd(shape, servers))
        pingers = [] if shape.flood_limits else [self.crowd.connect(n, "pinger") for n in servers]
        self.pings = Pings(pingers)
        self.gauges = Gauges(self.bot)
        self.traffic = Traffic(shape, self.asks, self.crowd)
        self.faults = Faults(
            shape, plan.faults(shape, seed), self.bot, self.crowd, self.traffic, self.pings
        )

    def play(self):
        self.unloaded_before = self._unload()
        self.faults.command(plan.NETWORKS[0], "load Copilot")
        start = time.perf_counter()
        self._send_all(deadline=start + 300 + self.shape.requests / 5)
        self.seconds = time.perf_counter() - start
        # A task that the plugin still holds open is reported now, and shows up as a surplus.
        self.unloaded_after = self._unload()
        self.crowd.listen()
        self.ledger = Ledger(self.asks, self.crowd.lines, self.crowd.drops)
        for mix_up in self.oracle.mix_ups:
            self.ledger.problems["in the wrong place"].append(mix_up)
        for line in self.bot.log().partition("Got end of MOTD")[2].splitlines():
            # Limnoria logs as an error the server's word that a nick has just changed.
            if line.startswith(("ERROR", "CRITICAL", "Traceback")) and "No such nick" not in line:
                self.ledger.problems["error in the bot's log"].append(line)
        return self

    def _send_all(self, deadline):
        stop = threading.Event()
        with ThreadPoolExecutor() as pool:
            faults = pool.submit(self.faults.run, stop)
            others = [pool.submit(self.gauges.run, stop, self.traffic)]
            others += [] if self.shape.flood_limits else [pool.submit(self.pings.run, stop)]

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
        for owner in self.crowd.owners.values():
            owner.sync(timeout=120)
        with contextlib.suppress(TimeoutError):
            wait_for(lambda: self.bot.thread_count() == 1 and not self.bot.children(), timeout=5)
        return self.gauges.read() | {"open": self.gauges.descriptors()}


def _bot(shape, servers, model):
    bot = Bot(
        servers,
        model,
        SETTINGS | {"limits.silence": shape.silence},
        channels=shape.channel_names,
        throttle=None if shape.flood_limits else 0,
        poll=None,
    )
    if copy := os.environ.get("PLUGIN"):
        (bot.plugins_dir / "Copilot").symlink_to(Path(copy).absolute())
    return bot
