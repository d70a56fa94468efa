"""Breaks things, one after another, as the requests go by."""

import contextlib
import os
import signal
import subprocess
import time
from collections import Counter, defaultdict, deque

from harness import alive, wait_for

from .plan import WITH_OPS

_RECOVERY_SECONDS = 120
_EXIT_SECONDS = 20


class Faults:
    def __init__(self, shape, planned, bot, disk, crowd, traffic, pings, spans):
        self.done = Counter()
        self.problems = defaultdict(list)
        self._shape = shape
        self._planned = deque(planned)
        self._bot = bot
        self._disk = disk
        self._spans = spans
        self._crowd = crowd
        self._traffic = traffic
        self._pings = pings
        self._coming = planned[0][0] if planned else 1
        self._needs_runtime = False

    def may_go_on(self, progress):
        """Requests flow during one fault, but not past the start of the next."""
        return progress <= self._coming + 0.01 or self._needs_runtime

    def run(self, stop):
        while self._planned and not stop.wait(0.02):
            share, fault, network = self._planned[0]
            if self._traffic.progress >= share:
                self._planned.popleft()
                self._coming = self._planned[0][0] if self._planned else 1
                getattr(self, "_" + fault.replace(" ", "_"))(network)
                self.done[fault] += 1

    def _runtime(self):
        """One that is at work. After a reload, only a request starts one."""
        self._needs_runtime, seen = True, len(self._crowd.lines)
        wait_for(
            lambda: (
                self._traffic.progress == 1 or any(line.parts for line in self._crowd.lines[seen:])
            ),
            timeout=_RECOVERY_SECONDS,
        )
        runtime = wait_for(self._bot.runtime_pid, timeout=_RECOVERY_SECONDS)
        self._needs_runtime = False
        return runtime

    def _kill(self, network, sig=signal.SIGKILL):
        runtime = self._runtime()
        with self._spans.of("kill"):
            os.kill(runtime, sig)
            wait_for(lambda: not alive(runtime), timeout=_RECOVERY_SECONDS)

    def _freeze(self, network):
        self._kill(network, signal.SIGSTOP)

    def _reload(self, network):
        runtime = self._bot.runtime_pid()
        with self._spans.of("reload"):
            self.command(network, "reload Copilot")
        self._await_exit(runtime)

    def _crash(self, network):
        runtime = self._runtime()
        with self._pings.paused(), self._traffic.paused(), self._spans.of("crash"):
            self._bot.kill()
            self._bot.start()
            self._crowd.give_ops(self._bot.nick)
            self._crowd.sync()
        self._await_exit(runtime)

    def _await_exit(self, runtime):
        try:
            wait_for(lambda: not (runtime and alive(runtime)), timeout=_EXIT_SECONDS)
        except TimeoutError:
            state = ["ps", "-o", "pid=,ppid=,stat=,etime=,nlwp=,wchan=,args=", str(runtime)]
            self.problems["runtime that outlived its plugin"].append(subprocess.check_output(state))

    def _full_disk(self, network):
        self._runtime()
        with self._spans.of("full disk"), self._disk.full() as fill:
            end = time.monotonic() + self._shape.full_disk_seconds
            wait_for(lambda: fill() or time.monotonic() > end, timeout=_RECOVERY_SECONDS)

    def _drop(self, network):
        with self._outage(network):
            pass

    def _drop_and_reload(self, network):
        with self._outage(network):
            self._reload(next(other for other in self._bot.servers if other != network))

    @contextlib.contextmanager
    def _outage(self, network):
        # What is said while the bot is away never reaches it, so nobody asks. Answers still flow.
        with self._pings.paused(), self._traffic.paused(), self._spans.of("drop"):
            owner = self._crowd.owners[network]
            wanted = owner.joins_seen() + len(self._bot.channels)
            self._bot.servers[network].drop(self._bot.nick)
            yield
            wait_for(lambda: owner.joins_seen() >= wanted, timeout=_RECOVERY_SECONDS)
            if network == WITH_OPS:
                self._crowd.give_ops(self._bot.nick)

    def command(self, network, text):
        owner = self._crowd.owners[network]
        owner.say(self._bot.nick, text)
        owner.expect("succeeded", target=owner.nick, timeout=_RECOVERY_SECONDS)
