"""Reports are compiled while the main thread goes on."""

import logging
import queue
import threading
from types import SimpleNamespace

from limnoria_copilot.commands.compiling import Compiling
from limnoria_copilot.core.log import Log


def compiled(work):
    """The calls that reach the main thread."""
    calls, group = queue.SimpleQueue(), Compiling()
    main = SimpleNamespace(call=lambda *call: calls.put(call))
    group._connect(main=main, outbox=SimpleNamespace(say="say"), log=Log(logging.getLogger("test")))
    group._compile("route", work, "send")
    return calls


def test_the_command_does_not_wait_for_its_report():
    returned = threading.Event()
    calls = compiled(lambda: returned.wait(10))
    returned.set()
    assert calls.get(timeout=10) == ("send", True)


def test_a_failure_does_not_end_in_silence():
    say, route, line = compiled(lambda: 1 / 0).get(timeout=10)
    assert (say, route) == ("say", "route")
    assert "Something went wrong" in line
