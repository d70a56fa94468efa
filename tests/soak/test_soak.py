"""The short form of scripts/soak: every fault once, and the accounts but no timing."""

from soak.plan import Shape
from soak.run import Run

SHORT = Shape(
    requests=150,
    people=40,
    channels=10,
    faults=("kill", "drop", "reload", "freeze", "drop and reload"),
    most_waiting=12,
    patience=20,
    silence=4,
)


def test_every_request_is_settled_once_while_things_fail(running):
    run = Run(SHORT, 1, running).play()
    print(run.bot.log())
    assert not run.ledger.problems, dict(run.ledger.problems)
    assert run.faults.done.total() == len(SHORT.faults)
    assert run.ledger.outcomes["answered"] and run.ledger.outcomes["explained"]
    assert len(run.crowd.disconnections) == 2
    assert not run.gauges.survivors()
