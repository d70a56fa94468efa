import pytest
from limnoria_copilot.text.echoes import is_echo

CONFIRMED = "Reminder 1 is set for Fri 8 Jan 09:00 UTC (in 6 days). It will say: feed the cat"


@pytest.mark.parametrize(
    "reply", ["Done", "OK!", "Got it, I'll remind you on Friday at 9 to feed the cat.", "All set."]
)
def test_a_reply_that_adds_nothing_is_an_echo(reply):
    assert is_echo(reply, CONFIRMED)
    assert not is_echo(reply, "")


@pytest.mark.parametrize(
    "reply", ["Done. It is 42.", "6", "The cat.", "I set one, but could not set the other.", "👍"]
)
def test_any_other_is_none(reply):
    assert not is_echo(reply, CONFIRMED)
