"""The sweep of scripts/bench keeps up with the commands and tools."""

import re
from pathlib import Path

from limnoria_copilot.core.commands import SYNTAX
from limnoria_copilot.tools.toolbox import TOOLS

SWEEP = Path(__file__).parents[1] / "benchmarks" / "sweep"
SOURCE = "".join(path.read_text() for path in SWEEP.glob("*.py"))


def test_it_times_every_command_that_does_not_need_github():
    assert set(SYNTAX) - set(re.findall(r'"`copilot (\w+)', SOURCE)) == {"login"}


def test_it_times_every_tool():
    assert not set(TOOLS) - set(re.findall(r'"`(\w+)`', SOURCE))
