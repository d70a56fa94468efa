"""What a coding job costs in time, lines and decisions."""

import re
import tempfile
import time
from pathlib import Path

from harness import Bot, Ircd, Model, team, wait_for

from .. import contenders
from ..measure import medians, settle
from .row import Row

FILES = 50_000
ROUNDS = 3


def large_repository(root, files):
    team.repository(root)
    for number in range(files):
        path = root / f"part{number % 50}" / f"unit{number % 1000}" / f"file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"VALUE = {number}\n" * 40)
    team.git(root, "add", "--all")
    team.git(root, "commit", "-qm", "Grow")
    team.git(root, "gc", "-q")
    return root


def jobs():
    with tempfile.TemporaryDirectory() as directory, Ircd() as ircd, Model() as model:
        root = large_repository(Path(directory, "repo"), FILES)
        settings = contenders.LIFTED | {"workspace": root, "workspace.check": team.CHECK}
        with Bot(ircd, model, settings, poll=None) as bot:
            owner = bot.person("owner")
            cold, _last = _job(bot, owner, model, prepared=False)
            first, last = medians(_job(bot, owner, model, prepared=True) for _ in range(ROUNDS))
            owner.sync()
            before = len(owner.heard)
            line = team.delegate(owner, model, "fix add", team.FIX, team.shell(team.CHECK))
            owner.say("#chan", re.search(r"@copilot merge \d+", line)[0])
            owner.expect("is merged", timeout=60)
            lines = len(owner.heard) - before
    yield Row(
        f"A job's first model call, {FILES:,} files, once prepared",
        first,
        reference=("unprepared", cold),
        target="at most 2 s",
        met=first <= 2,
    )
    yield Row("The same, from the model's last word to the job's last line", last)
    yield Row(
        "Lines for a one-line fix, tested and merged with one decision",
        lines,
        unit=str,
        target="at most 5",
        met=lines <= 5,
    )


def _job(bot, owner, model, *, prepared):
    if prepared:
        wait_for(lambda: list(bot.data_dir.glob("Copilot/jobs/*/spare")), timeout=300)
    settle(bot.pid)
    calls = len(model.requests)
    model.script(team.FIX, "Fixed.")
    start = time.monotonic()
    owner.say("#chan", "@copilot delegate fix add")
    model.wait(calls + 1, timeout=300)
    first = time.monotonic() - start
    owner.expect("Fixed", timeout=60)
    start = time.monotonic()
    owner.expect("finished job", timeout=300)
    return first, time.monotonic() - start
