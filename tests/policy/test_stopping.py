import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.core.request import Seat
from limnoria_copilot.policy import stopping

SEATS = {nick: Seat(nick, f"{nick}@host", f"{nick}!{nick}@host") for nick in ("Ann", "bob", "all")}


def meant(busy, own, nick, op):
    def seats(nicks):
        return {SEATS[each] for each in nicks.split()}

    chosen = stopping.meant(seats(busy), seats(own), nick, str.lower, op=op)
    return " ".join(sorted(seat.nick for seat in chosen))


@pytest.mark.parametrize(
    ("busy", "own", "nick", "op", "stopped"),
    [
        ("Ann bob", "bob", "", False, "bob"),
        ("Ann bob", "bob", "", True, "bob"),
        ("Ann", "", "", True, "Ann"),
        ("Ann bob", "", "ann:", True, "Ann"),
        ("Ann bob", "bob", "all", True, "Ann bob"),
        ("bob", "bob", "all", False, "bob"),
        ("Ann all", "", "all", True, "all"),
    ],
)
def test_who_is_stopped(busy, own, nick, op, stopped):
    assert meant(busy, own, nick, op) == stopped


@pytest.mark.parametrize(
    ("busy", "own", "nick", "op", "refusal"),
    [
        ("", "", "", True, "nothing to stop"),
        ("Ann", "", "", False, "Only the asker or an op"),
        ("Ann bob", "bob", "ann", False, "Only the asker or an op"),
        ("Ann bob", "bob", "all", False, "Only the asker or an op"),
        ("Ann bob", "", "", True, "at work for Ann, bob"),
        ("Ann", "", "carol", True, "at work for Ann"),
    ],
)
def test_doubt_or_no_right_stops_nobody(busy, own, nick, op, refusal):
    with pytest.raises(Trouble, match=refusal):
        meant(busy, own, nick, op)
