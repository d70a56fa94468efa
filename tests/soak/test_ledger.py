"""The soak is only as good as its accounts, so each kind of fault must show in them."""

import pytest

from soak import plan
from soak.ledger import OVERTAKEN, Ledger
from soak.lines import Line
from soak.plan import Ask, Place, Who
from soak.spans import Span

HERE = Place("ng", "#c0")
ANSWER = "[AI] p1: q0p0"
FAILED = "p1: The provider broke off its answer. Ask again."
CUT = "p1x7: I was reloaded, which cut this task off."
REFUSED = "p1: I take 6 requests a minute from each person. Try again shortly."


def request(token="q0", sent=1, kind="fail", **fields):
    return Ask(token, Who("ng", 1), HERE, kind, sent=sent, **fields)


def problems(asks, *lines, fault="reload"):
    lines = [line if isinstance(line, Line) else Line(2, HERE, line) for line in lines]
    return set(Ledger(asks, lines, spans=[Span(fault, 1.5, 2.5)] if fault else []).problems)


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        ([ANSWER], None),
        ([FAILED], None),
        ([f"{ANSWER}…", CUT], None),
        (["I restarted before I got to the requests of p1. Please ask again."], None),
        ([], "lost"),
        ([f"{ANSWER}…"], "lost"),
        (["p1: I'm busy. You are number 2 in line."], "lost"),
        ([ANSWER, ANSWER], "answered twice"),
        ([FAILED, FAILED], "explanation without a request"),
        ([ANSWER, FAILED], "explanation without a request"),
        ([ANSWER, "I restarted, so my last answers to p1 may not have arrived whole."], None),
        ([ANSWER, CUT], OVERTAKEN),
        (["[AI] p2: q0p0"], "in the wrong place"),
        ([Line(2, Place("insp", "#c0"), ANSWER)], "in the wrong place"),
        ([Line(2, Place("ng", "1"), ANSWER)], "in the wrong place"),
        ([ANSWER, "p1: Something went wrong in the Copilot plugin."], "unexpected line"),
    ],
)
def test_one_request(lines, found):
    assert problems([request()], *lines) == ({found} if found else set())


@pytest.mark.parametrize(
    ("drop", "excused"),
    [(("ng", 3), True), (("insp", 3), False), (("ng", 1), False), (("ng", 8), False)],
)
def test_only_a_drop_just_after_a_line_excuses_its_repeat(drop, excused):
    lines = [Line(2, HERE, ANSWER), Line(9, HERE, ANSWER)]
    found = set(Ledger([request()], lines, [drop]).problems)
    assert found == (set() if excused else {"answered twice"})


def test_a_drop_long_ago_excuses_no_repeat():
    lines = [Line(2, HERE, ANSWER), Line(200, HERE, ANSWER)]
    assert set(Ledger([request()], lines, [("ng", 3)]).problems) == {"answered twice"}


def test_an_explanation_does_not_cover_an_earlier_request():
    assert problems([request(sent=0), request("q1")], FAILED) == {"lost"}


@pytest.mark.parametrize(("called_tool", "found"), [(True, set()), (False, {"lost"})])
def test_a_second_mention_shares_an_explanation_only_if_it_could_steer(called_tool, found):
    first = request(called_tool=called_tool)
    assert problems([first, request("q1", first=first)], FAILED) == found


@pytest.mark.parametrize("line", [FAILED, CUT, REFUSED])
def test_an_explanation_needs_a_cause(line):
    assert problems([request(kind="short")], line, fault=None) == {"explanation without a cause"}


@pytest.mark.parametrize(
    ("fields", "found"),
    [
        ({"sent": 30, "refusable": True}, set()),
        ({"sent": 90, "refusable": True}, {"lost"}),
        ({"sent": 30}, {"lost"}),
        ({"sent": 30, "refusable": True, "reached_model": True}, {"lost"}),
    ],
)
def test_only_a_refusal_that_was_just_said_may_be_left_out(fields, found):
    assert problems([request(refusable=True), request("q1", **fields)], REFUSED) == found


@pytest.mark.parametrize(("fault", "found"), [("crash", set()), ("reload", {OVERTAKEN})])
def test_only_a_kill_excuses_the_report_of_an_answered_task(fault, found):
    cut = Line(4, HERE, "A restart cut off my task for p1.")
    assert problems([request()], ANSWER, cut, fault=fault) == found


def test_the_seed_decides_the_plan():
    def planned(seed):
        shape = plan.Shape(requests=300)
        asks = [(ask.who, ask.place, ask.kind) for ask in plan.asks(shape, seed)]
        return asks, plan.faults(shape, seed)

    assert planned(1) == planned(1) != planned(2)


@pytest.mark.parametrize(("fault", "found"), [("drop", set()), ("reload", {"unexpected line"})])
def test_only_a_join_excuses_taking_an_open_channel_for_a_closed_one(fault, found):
    afresh = Line(
        9, HERE, "p1: I start afresh, so that what was said while this channel was closed"
    )
    assert problems([request(sent=3)], Line(4, HERE, ANSWER), afresh, fault=fault) == found
