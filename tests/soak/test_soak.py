"""The short form of scripts/soak: the accounts, but no timing and no fault that must time out."""

from soak.plan import KINDS, Shape
from soak.run import Run

SHORT = Shape(
    requests=100,
    people=60,
    channels=10,
    faults=("kill", "full disk", "drop and reload"),
    crashes=1,
    jobs=2,
    most_waiting=12,
    kinds={kind: weight for kind, weight in KINDS.items() if kind != "stall"},
    full_disk_seconds=1,
    longest_reminder=3,
    # Under load, only one that never comes is late.
    lateness=60,
)


def test_every_request_is_settled_once_while_things_fail(running):
    run = Run(SHORT, 1, running).play()
    print(run.bot.log())
    assert not run.problems, run.problems
    assert run.faults.done.total() == len(SHORT.faults) + SHORT.crashes
    assert run.ledger.outcomes["answered"] and run.ledger.outcomes["explained"]
    assert run.team.outcomes["merged"] and run.crowd.opted_out and run.audience.checked
    assert len(run.crowd.disconnections) == 3
    assert not run.gauges.survivors()
