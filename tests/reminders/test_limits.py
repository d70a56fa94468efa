from dataclasses import replace

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.core.reminder import Party, Period, Reminder, Series
from limnoria_copilot.core.request import ConversationId
from limnoria_copilot.reminders import limits, wording

DAILY = Series("2027-01-01T09:00:00", "", Period(days=1))


def reminder(by="ann", to="", text="new", **fields):
    setter, recipient = (Party(f"{nick}!u@host", (nick,)) for nick in (by, to or by))
    here = ConversationId("test", "#chan")
    return Reminder(here, text, setter, recipient, (by, "host"), 0, 60, **fields)


@pytest.mark.parametrize(
    ("new", "old", "most"),
    [
        (reminder(), lambda n: reminder(text=n), 10),
        (reminder(series=DAILY), lambda n: reminder(text=n, series=DAILY), 3),
        (reminder(to="bob"), lambda n: reminder(to="bob", text=n), 3),
        (reminder(to="bob"), lambda n: reminder(by=n, to="bob"), 6),
        (reminder(), lambda n: reminder(by=n), 50),
    ],
    ids=["person", "repeating", "pair", "recipient", "host"],
)
def test_each_bound(new, old, most):
    def check(count):
        stored = [old(str(number)) for number in range(count)]
        limits.check(new, stored, [each for each in stored if each.recipient == new.recipient], 0)

    check(most - 1)
    with pytest.raises(Trouble, match=f"There are {most} "):
        check(most)


def test_a_conversation_is_bounded():
    with pytest.raises(Trouble, match="200 reminders here"):
        limits.check(reminder(), [], [], 200)


def test_memos_from_others_take_none_of_ones_own_room():
    memos = [reminder(by=str(number), to="ann") for number in range(6)]
    assert limits.check(reminder(), memos, memos, 6) is None


def test_the_last_of_a_series_says_so():
    last = 1798794000 + limits.SERIES_DAYS * 86400
    line = wording.delivery(replace(reminder(series=DAILY), due=last), "ann", "x", last, prefix="@")
    assert line == "Your reminder 0 (for the last time): x"


def test_a_text_highlights_no_crowd():
    nicks = frozenset(("ann", "bob", "cat", "dan", "eve"))
    assert wording.calmed("ask ann and Bob", nicks) == "ask ann and Bob"
    assert nicks.isdisjoint(wording.calmed("ann bob cat dan eve", nicks).split())
