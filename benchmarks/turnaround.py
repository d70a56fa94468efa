"""What TCP's delays add to a question that follows an answer closely.

    PYTHONPATH=tests python -m benchmarks.turnaround

Set PLUGIN to another copy of Copilot/ to measure that one.
"""

import statistics
import time

from harness import Inspircd, Ircd

from . import contenders

PAUSES = (0, 0.01, 0.03, 0.1, 0.3)
ROUNDS = 15


def main():
    for server in (Ircd, Inspircd):
        with contenders.plugin(server=server) as ours:
            ours.ask()
            for pause in PAUSES:
                seconds = []
                for _round in range(ROUNDS):
                    ours.ask()
                    time.sleep(pause)
                    seconds.append(ours.ask())
                median = statistics.median(seconds) * 1000
                print(f"{server.__name__}, {pause * 1000:.0f} ms after an answer: {median:.1f} ms")


main()
