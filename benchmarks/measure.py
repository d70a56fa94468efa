"""Ways to take a figure."""

import statistics
import time
from pathlib import Path

import psutil
from harness import rss, wait_for
from harness.processes import descendants


def cpu(pid):
    """Seconds of CPU that a process has used. /proc would round them to hundredths."""
    # What Linux's clock_getcpuclockid() returns, which Python does not offer.
    return time.clock_gettime(~pid << 3 | 2)


def main_thread_cpu(pid):
    """Seconds. Linux adds them up when the thread comes to rest, so it is given a moment."""
    time.sleep(0.002)
    return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9


def memory(pid):
    """Resident bytes of a process and its descendants."""
    return sum(map(rss, [pid, *descendants(pid)]))


def anonymous_memory(pid):
    """The part of `memory` that no file backs, so that the system cannot simply drop it."""
    sizes = (psutil.Process(each).memory_info() for each in [pid, *descendants(pid)])
    return sum(size.rss - size.shared for size in sizes)


def settle(pid, *, main_thread=True):
    """Waits until what the process does in the background, such as importing, is done."""

    def used():
        if main_thread:
            return cpu(pid)
        return sum(
            t.user_time + t.system_time for t in psutil.Process(pid).threads() if t.id != pid
        )

    def is_resting():
        before = used()
        time.sleep(0.3)
        return used() - before < 0.005

    wait_for(is_resting, timeout=60)


def in_turns(subjects, take, rounds):
    """The median of `take` for each subject. They take turns, so that noise falls on all alike."""
    return medians([take(subject) for subject in subjects] for _ in range(rounds))


def medians(samples):
    """Of each column."""
    return [statistics.median(column) for column in zip(*samples, strict=True)]
