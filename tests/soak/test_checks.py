"""Each way in which a text, a reminder or a job can go wrong must show in the soak."""

from types import SimpleNamespace

import pytest
from harness.team import commit, repository

from soak import team
from soak.audience import Audience
from soak.lines import Line
from soak.plan import Ask, Place, Shape, Who
from soak.reminders import Reminders
from soak.spans import Span, Spans

SHAPE = Shape(people=20, channels=10, jobs=1)
# They are in #c0 and #c1.
ANN = Who("insp", 0)
SET = "p0: Reminder 1 is set for 12:00. It will say: due q0r"
SAID = "p0: Your reminder 1: due q0r"


def ask(name, token="q0", network="insp"):
    return Ask(token, ANN, Place(network, name), "remind", sent=10)


@pytest.mark.parametrize(
    ("origin", "place", "leaks"),
    [
        ("#c1", "#c1", False),
        ("#c1", "@#c1", False),
        ("#c1", "0", False),
        ("#c1", "3", True),
        ("#c1", "#c0", True),
        ("@#c1", "#c1", True),
        ("@#c1", "0", True),
        ("0", "#c0", True),
        ("0", "1", True),
    ],
)
def test_who_may_read_what(origin, place, leaks):
    audience = Audience(SHAPE, [ask(origin)], {})
    assert bool(audience.in_request("| q0c", ask(place, "q1"), "first")) == leaks
    assert bool(audience.in_line(Line(1, Place("insp", place), "spilled q0s"))) == (origin != place)


def test_a_token_that_is_cut_off_is_not_taken_for_a_shorter_one():
    audience, elsewhere = Audience(SHAPE, [ask("#c0")], {}), ask("#c3", "q1")
    assert not audience.in_request("| q0… or q0..064", elsewhere, "first")
    assert "said q0p0…" in audience.in_request("said q0p0…", elsewhere, "first")[0]


@pytest.mark.parametrize(
    ("name", "network", "provider", "opted_out"),
    [
        ("#c1", "ng", "first", {}),
        ("#c2", "insp", "fallback", {}),
        ("#c1", "insp", "first", {ANN: 5}),
    ],
)
def test_a_network_a_provider_and_an_opt_out_are_bounds(name, network, provider, opted_out):
    audience = Audience(SHAPE, [ask(name)], opted_out)
    assert audience.in_request("q0p0", ask(name, "q1", network), provider)


@pytest.mark.parametrize(
    ("lines", "crash", "found"),
    [
        ([(10, SET), (12, SAID)], None, None),
        ([(10, SET)], None, "never said"),
        ([(12, SAID)], None, "that was never confirmed"),
        ([(10, SET), (11, SAID)], None, "said early"),
        ([(10, SET), (21, SAID)], None, "said late"),
        ([(10, SET), (21, SAID)], 11, None),
        ([(10, SET), (12, SAID.replace("p0", "p1"))], None, "said to someone else"),
        ([(10, SET), (12, SAID), (21, SAID)], 18, "said twice"),
        ([(10, SET), (12, SAID), (21, SAID)], 13, None),
    ],
)
def test_one_reminder(lines, crash, found):
    asked = ask("#c0")
    crowd = SimpleNamespace(lines=[Line(at, asked.place, text) for at, text in lines], opted_out={})
    reminders = Reminders(SHAPE, [asked], crowd, Spans([Span("crash", crash, 20)] if crash else []))
    reminders.settle()
    assert list(reminders.problems) == ([f"reminder {found}"] if found else [])


@pytest.mark.parametrize(
    ("last", "commits", "stored", "found"),
    [
        ("Job 1 is merged into main as 1234.", 1, [], []),
        ("Job 1 is merged into main as 1234.", 2, [], ["job merged twice"]),
        ("Job 1 is merged into main as 1234.", 1, [(1, "done")], ["job left behind"]),
        ("Job 1 is merged into main as 1234.", 0, [], ["job whose end git does not bear out"]),
        ("Job 1 is discarded.", 1, [], ["job whose end git does not bear out"]),
        ("Job 1 is merged or discarded.", 0, [], ["job lost"]),
    ],
)
def test_one_job(tmp_path, last, commits, stored, found):
    root = repository(tmp_path / "project")
    approver = SimpleNamespace(nick="a0", say=lambda target, text: None)
    approvers = team.Team(SHAPE, SimpleNamespace(connect=lambda *_: approver), root, Spans())
    approvers.act(1, 1)
    for text in ("Job 1 has started on copilot/1-add-j0", last):
        approvers.hear(Line(2, team.PLACE, f"a0: {text}"))
    for number in range(commits):
        commit(root, {"j0.txt": str(number)}, "Add j0")
    approvers.settle(stored)
    assert list(approvers.problems) == found
