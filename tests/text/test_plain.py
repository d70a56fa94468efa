import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from limnoria_copilot.text.plain import clip, inert, one_line, sparkline, visible

FAMILY = "👨‍👩‍👧‍👦"
ANY_TEXT = st.text(st.characters() | st.sampled_from("\r\n\t\0\x01\x03 !.\ud800\u0301\u200d"))
seeded = settings(derandomize=True, database=None, deadline=None)


@pytest.mark.parametrize(
    ("text", "width", "expected"),
    [
        ("hello", 3, "hel"),
        ("hello", 9, "hello"),
        ("hello", 0, ""),
        ("hello", -2, ""),
        ("中文", 5, "中"),
        ("cafe\u0301", 4, "caf"),
        ("cafe\u0301", 5, "caf"),
        (f"a{FAMILY}", 20, "a"),
        ("🇫🇷🇩🇪", 12, "🇫🇷"),
    ],
)
def test_clip(text, width, expected):
    assert clip(text, width) == expected


@pytest.mark.parametrize(
    ("text", "width", "expected"),
    [
        (" a\r\nQUIT\t now ", 50, "a QUIT now"),
        ("\x01VERSION\x01\0", 50, "VERSION"),
        ("\x02bold\x02 \x0304,12red\x03 \x04FF0000hex\x0f", 50, "bold red hex"),
        ("half \ud83d", 50, "half \ufffd"),
        ("a\u200bb\ufeff \u202ec\U000e0041\U000e0042", 50, "a b c"),
        (f"{FAMILY} a\u200cb", 50, f"{FAMILY} a\u200cb"),
        ("exactly ten", 11, "exactly ten"),
        ("one two three", 11, "one two…"),
        ("中文中文", 11, "中文…"),
        ("hello", 2, ""),
    ],
)
def test_one_line(text, width, expected):
    assert one_line(text, width) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ls   -l  'é 中'", "ls   -l  'é 中'"),
        ("echo hi # \nrm -rf x", r"echo hi # ‹\n›rm -rf x"),
        (r"printf '\n'", r"printf '\n'"),
        ("a\tb\r\x1b[2K\x03", r"a‹\t›b‹\r›‹\x1b›[2K‹\x03›"),
        ("cat \u202etxt.sh", r"cat ‹\u202e›txt.sh"),
        ("r\u200bm\xa0x\u3164\ufe0f", r"r‹\u200b›m‹\xa0›x‹\u3164›‹\ufe0f›"),
        ("\U000e0041\ud800", r"‹\U000e0041›‹\ud800›"),
    ],
)
def test_visible(text, expected):
    assert visible(text) == expected


@pytest.mark.parametrize(
    "line",
    [
        *("!op alice", ".kick bob", "@quit", "/msg NickServ drop", "~seen x", "! op", "  !op"),
        *("\x02!op", "\x0304,01 \x1d!op", "\u200b!op", "\u3000!op", "#quit"),
    ],
)
def test_a_line_that_could_be_a_command_gets_a_gutter(line):
    assert inert(line, "#") == f"│ {line}"


@pytest.mark.parametrize("line", ["", "say !op", "-5 degrees", "$ make", "# note", "[AI] !op"])
def test_other_lines_are_left_alone(line):
    assert inert(line) == line


@seeded
@given(ANY_TEXT, st.integers(0, 60))
def test_one_line_is_always_legal(text, width):
    line = one_line(text, width)
    assert len(line.encode()) <= width
    assert all(char >= " " for char in line)


@pytest.mark.parametrize(
    ("values", "expected"),
    [([], ""), ([0, 0], "▁▁"), (range(8), "▁▂▃▄▅▆▇█"), ([0, 1, 1000], "▁▂█")],
)
def test_sparkline(values, expected):
    assert sparkline(values) == expected


def test_importing_it_loads_no_heavy_library(tmp_path):
    script = "import sys, limnoria_copilot.text.plain; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert not {"markdown_it", "regex"} & set(loaded.split())
