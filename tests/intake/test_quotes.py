import pytest
from limnoria_copilot.intake.quotes import Reply, reply_in


@pytest.mark.parametrize(
    "line",
    [
        '"<bot> It is so" <- why?',
        '<bot> "It is so" <- why?',
        '<bot "It is so"> why?',
        "why? (re @bot: It is so)",
        "why? (re @gateway: <bot> It is so)",
    ],
)
def test_a_reply_is_taken_apart(line):
    assert reply_in(line) == Reply("bot", "It is so", "why?")


@pytest.mark.parametrize("line", ["<bot> It is so", 'x <- "y"', '"a" <- b', "see (re this)"])
def test_other_lines_are_not(line):
    assert reply_in(line) is None
