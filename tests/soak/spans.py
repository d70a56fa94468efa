"""When each fault was at work, for the checks that the manual makes an exception for."""

import contextlib
import math
import time
from dataclasses import dataclass

# Without a throttle, the server confirms a line sooner than this.
CONFIRM_SECONDS = 2
# After a join, a channel counts as closed until the server has said that it is not.
JOIN_SECONDS = 4
RESTARTS = ("reload", "crash")
# After these the bot joins again, and cannot know whether its last lines have arrived.
DISCONNECTS = ("crash", "drop")


@dataclass
class Span:
    fault: str
    start: float
    end: float = math.inf


class Spans(list):
    @contextlib.contextmanager
    def of(self, fault):
        self.append(span := Span(fault, time.perf_counter()))
        yield
        span.end = time.perf_counter()

    def during(self, start, end, faults=None):
        """Those that overlap this time."""
        return [
            span
            for span in self
            if span.start <= end and start <= span.end and (not faults or span.fault in faults)
        ]

    def is_joining(self, at):
        return at < math.inf and bool(self.during(at - JOIN_SECONDS, at, DISCONNECTS))

    def cut_off(self, line, faults):
        """Whether one came before the server can have confirmed the line."""
        return bool(self.during(line.time, line.time + CONFIRM_SECONDS, faults))
