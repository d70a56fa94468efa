import os
import platform

import pytest
from harness import rss
from harness.clock import ManualClock
from limnoria_copilot.agent.heap import TRIM_SECONDS, keep_trimmed


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Only glibc is asked")
def test_what_is_freed_between_memory_in_use_goes_back_again_and_again():
    clock = ManualClock()
    keep_trimmed(clock)
    for _round in range(2):
        blocks = [b"x" * 50_000 for _ in range(1000)]
        blocks = blocks[::50] + blocks[-1:]
        before = rss(os.getpid())
        clock.advance(TRIM_SECONDS)
        assert before - rss(os.getpid()) > 30e6
