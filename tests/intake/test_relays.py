import pytest
from limnoria_copilot.intake.relays import Relayed, parse

DANA, FROM_DISCORD = Relayed("dana", "hi"), Relayed("dana", "hi", "discord")


@pytest.mark.parametrize(
    ("line", "relayed"),
    [
        ("<dana> hi", DANA),
        ("[dana] hi", DANA),
        ("<@dana>: hi", DANA),
        ("<\x0304dana\x0f> hi", DANA),
        ("\x02\x0312<dana>\x0f hi", DANA),
        ("<d\u200bana> hi", DANA),
        ("\u200b<dana>\u200b \u200bhi", DANA),
        ("[discord] <dana> hi", FROM_DISCORD),
        ("[\x0306discord\x03]<d\u2060ana> hi", FROM_DISCORD),
        ("<[discord] dana> hi", FROM_DISCORD),
        ("<dana [discord]> hi", FROM_DISCORD),
        ("<Dana  Scully> hi", Relayed("Dana Scully", "hi")),
        ("<dana[m]> hi", Relayed("dana[m]", "hi")),
        ("<dana> <bob> said a > b", Relayed("dana", "<bob> said a > b")),
        ("<dana> one\ntwo", Relayed("dana", "one\ntwo")),
        ("<dana> 👩\u200d💻", Relayed("dana", "👩\u200d💻")),
        ("<dana>     return 1", Relayed("dana", "    return 1")),
        ("* dana waves", Relayed("dana", "waves", action=True)),
    ],
)
def test_a_bridged_line_is_taken_apart(line, relayed):
    assert parse(line) == relayed


@pytest.mark.parametrize(
    "line",
    [
        "",
        "hi <dana> there",
        "<dana>",
        "<dana>   ",
        "<3 you",
        "<\u200b> hi",
        "<b>bold</b>",
        "*so* good",
    ],
)
def test_other_lines_are_not(line):
    assert parse(line) is None
