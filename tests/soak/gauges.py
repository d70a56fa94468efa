"""Samples what the bot and its runtime hold."""

import contextlib
import os
import statistics
from collections import Counter
from pathlib import Path

import psutil
from harness import alive, rss


class Gauges:
    def __init__(self, bot):
        self._bot = bot
        self._samples = []
        self._seen = set()

    def run(self, stop, traffic):
        while not stop.wait(0.5):
            # The runtime may die under the reading.
            with contextlib.suppress(OSError, IndexError):
                self._samples.append((traffic.progress, self.read()))

    def read(self):
        children = self._bot.children()
        for pid in children:
            # A long run gives each pid out more than once, which these can tell.
            with contextlib.suppress(psutil.NoSuchProcess):
                self._seen.add(psutil.Process(pid))
        reading = {"load": os.getloadavg()[0], "processes": 1 + len(children)}
        for name, pids in (("bot", [self._bot.pid]), ("runtime", children)):
            if pids:
                reading[f"{name} MB"] = sum(map(rss, pids)) / 1e6
                reading[f"{name} threads"] = sum(_count(pid, "task") for pid in pids)
                reading[f"{name} descriptors"] = sum(_count(pid, "fd") for pid in pids)
        return reading

    def median(self, name, start=0.0, end=1.0):
        """While this share of the requests was being sent. None without a sample."""
        values = [
            reading[name]
            for progress, reading in self._samples
            if start <= progress < end and name in reading
        ]
        return statistics.median(values) if values else None

    def descriptors(self):
        """What the bot has open, by kind."""
        links = Path(f"/proc/{self._bot.pid}/fd").iterdir()
        return Counter(link.readlink().name.partition(":")[0] for link in links)

    def survivors(self):
        """Every process that was ever the bot's descendant, and still runs."""
        return [each.pid for each in self._seen if each.is_running() and alive(each.pid)]


def _count(pid, directory):
    return len(os.listdir(f"/proc/{pid}/{directory}"))
