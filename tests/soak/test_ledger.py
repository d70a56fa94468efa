"""The soak is only as good as its accounts, so each kind of fault must show in them."""

import pytest

from soak import plan
from soak.ledger import OVERTAKEN, Ledger
from soak.lines import Line
from soak.plan import Ask, Place, Who

HERE = Place("ng", "#c0")
ANSWER = "[AI] p1: q0p0"
FAILED = "p1: The provider broke off its answer. Ask again."
CUT = "p1x7: I was reloaded, which cut this task off."


def request(token="q0", sent=1, **fields):
    return Ask(token, Who("ng", 1), HERE, "short", sent=sent, **fields)


def problems(asks, *lines):
    lines = [line if isinstance(line, Line) else Line(2, HERE, line) for line in lines]
    return set(Ledger(asks, lines).problems)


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


def test_an_explanation_does_not_cover_an_earlier_request():
    assert problems([request(sent=0), request("q1")], FAILED) == {"lost"}


@pytest.mark.parametrize(("called_tool", "found"), [(True, set()), (False, {"lost"})])
def test_a_second_mention_shares_an_explanation_only_if_it_could_steer(called_tool, found):
    first = request(called_tool=called_tool)
    assert problems([first, request("q1", first=first)], FAILED) == found


def test_the_seed_decides_the_plan():
    def planned(seed):
        shape = plan.Shape(requests=300)
        asks = [(ask.who, ask.place, ask.kind) for ask in plan.asks(shape, seed)]
        return asks, plan.faults(shape, seed)

    assert planned(1) == planned(1) != planned(2)
