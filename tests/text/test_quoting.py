import pytest
from limnoria_copilot.core.request import Line, Missed
from limnoria_copilot.text.quoting import absence, clipped, size, transcript

HI = Line(1, 60, "bob", "hi", ())
SPOKE = "The asker last spoke on Thu 1970-01-01 00:00 UTC."


def test_a_gap_is_marked_in_a_way_that_nobody_can_type():
    lines = [Line(1, 0, "eve", "a\n...", ()), Line(5, 60, "bob", "b", (), after_gap=True)]
    assert transcript(lines) == "| 00:00 <eve> a\n|   ...\n| ...\n| 00:01 <bob> b"


@pytest.mark.parametrize("text", ["a" * 900, "語" * 900, "a\n" * 400])
def test_a_long_line_is_cut_and_says_so(text):
    line = clipped(Line(1, 0, "bob", text, ()), 300)
    assert 250 < size(line) <= 300
    assert line.text.endswith(" [cut]")


@pytest.mark.parametrize(
    ("missed", "most", "note"),
    [
        (Missed((HI,), 0, False, True, False), 200, SPOKE),
        (Missed((HI,), 0, True, True, False), 200, "The asker left on Thu 1970-01-01 00:00 UTC."),
        (
            Missed((HI,), 0, False, False, False),
            200,
            f"{SPOKE} The buffer does not reach back that far.",
        ),
        (
            Missed((HI,), None, False, False, False),
            200,
            "The buffer does not reach back to when the asker left or last spoke.",
        ),
        (
            Missed((HI,), 0, False, True, True),
            200,
            f"{SPOKE} The limit cuts this to the last 1. It can be up to 200.",
        ),
        (Missed((HI,), 0, False, True, True), 1, f"{SPOKE} The limit cuts this to the last 1."),
    ],
)
def test_an_absence_says_what_its_lines_do_not_cover(missed, most, note):
    assert absence(missed, most) == f"{note}\n| 00:01 <bob> hi"
