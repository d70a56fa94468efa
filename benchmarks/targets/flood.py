"""What a command that prints without end costs in memory."""

import re
import tempfile
from pathlib import Path

from harness import Call
from harness.processes import descendants

from .. import contenders
from ..measure import memory
from ..units import megabytes
from .row import Row

PRINTED = 200_000_000
COMMAND = f"echo first; yes 'a line of a build log' | head -c {PRINTED}; echo last; exit 7"


def flood():
    with tempfile.TemporaryDirectory(prefix="workspace-") as workspace:
        settings = {"workspace": workspace, "permissions": "full"}
        with contenders.plugin(settings=settings) as ours:
            ours.ask()
            before = memory(ours.pid)
            ours.model.script(Call("bash", command=COMMAND, description="Build"), "It failed.")
            ours.send("build it")
            ours.owner.expect("It failed", timeout=120)
            peak = sum(map(_peak, [ours.pid, *descendants(ours.pid)]))
            (result,) = [text for request in ours.model.requests for text in request.tool_results]
    whole = bool(re.match(r"first\n.*last\n.*exit code 7", result, re.DOTALL))
    yield Row(
        f"Peak memory of bot and runtime while a command prints {megabytes(PRINTED)}",
        peak,
        unit=megabytes,
        reference=("before the command", before),
        target="at most 400 MB; the model gets the start, the end and the exit code",
        met=peak <= 400e6 and whole,
    )


def _peak(pid):
    """The most that the process ever had resident, which no sampling can miss."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
