import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from limnoria_copilot.irc.standins import Behind, behind_of, nick_for, stand_in
from supybot import ircutils

TEXT = st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("!@(),% "))


@pytest.mark.parametrize(
    ("name", "nick"),
    [
        ("dana[m]", "dana[m]"),
        ("Dana Scully", "Dana_Scully"),
        ("दाना", "दाना"),
        (".kick bob", "kick_bob"),
        ("otherbot: quit", "otherbot_quit"),
        ("!!!", "someone"),
    ],
)
def test_a_name_becomes_one_harmless_word(name, nick):
    assert nick_for(name) == nick


@settings(derandomize=True, max_examples=300, database=None)
@given(TEXT, TEXT)
def test_any_name_comes_back_and_fits_no_mask_of_the_bridges(name, origin):
    behind = Behind(name, origin, "bridge!b@host")
    hostmask = stand_in(nick_for(name), behind)
    assert behind_of(hostmask) == behind
    assert ircutils.splitHostmask(hostmask)[0] == nick_for(name)
    assert not any(ircutils.hostmaskPatternEqual(mask, hostmask) for mask in ("*!b@*", "*!*@host"))
