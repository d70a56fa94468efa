import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from limnoria_copilot.text.code import exact_lines, guarded, readable_patch
from limnoria_copilot.text.plain import is_command, visible


def copied(line):
    return line.replace("\x0f", "")


@pytest.mark.parametrize(
    "line",
    [
        *("    return a", "\tgo build", "+import os", "-old", "+ x", "@@ -1,2 +1,3 @@", "--- a/x"),
        *("    @property", '@app.route("/")', "    .then(go)", ".card {", "./configure --x"),
        *("// note", "/* note */", "/usr/bin/env", "*ptr = 0;", "$total = 1;", "...", " "),
    ],
)
def test_code_is_copied_as_it_is_and_starts_with_no_prefix(line):
    sent = guarded(line, "@")
    assert copied(sent) == line
    assert sent.startswith("\x0f") == (is_command(line, "@") or not line.strip())


@pytest.mark.parametrize(
    "line",
    [
        *("!op alice", "  !op", "! op", "!s/a/b/", ".kick bob", "  .kick bob", "@quit", '@"quit"'),
        *("/msg NickServ drop", "~seen x", "\u200b!op", "@@ [quit]", "./x [quit]", "#quit"),
        "@@ -1 +1 @@ [quit]",
    ],
)
def test_what_reads_as_a_command_gets_a_gutter(line):
    assert guarded(line, "#") == f"│ {line}"


def test_a_diffs_sign_is_a_command_where_it_is_the_bots_prefix():
    assert guarded("+op alice", "+") == "│ +op alice"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("make  test\n", ["make  test"]),
        ("@@ -1 +1 @@\n same\n \n-old \n+\tnew", ["@@ -1 +1 @@", " same", " ", "-old ", "+\tnew"]),
        ("echo 0123456789 !op alice", ["echo 0123456789", "↪  !op alice"]),
        ("a\r\n\x01PING", [r"a‹\r›", r"‹\x01›PING"]),
        ("a\n↪ b", ["a", "│ ↪ b"]),
        ("", [""]),
    ],
)
def test_exact_lines(text, expected):
    lines = exact_lines(text, 20)
    assert list(map(copied, lines)) == expected
    assert all(line and not line[-1].isspace() for line in lines)


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("!@+a \t\n│↪é\x0f"), st.integers(12, 60))
def test_exact_lines_fit_and_lose_nothing(text, width):
    lines = exact_lines(f"{text}\n", width)
    assert all(len(line.encode()) <= width for line in lines)
    shown = "".join(
        line[2:] if line.startswith("↪ ") else "\n" + line.removeprefix("│ ")
        for line in map(copied, lines)
    )
    rows = [visible(row).replace(r"‹\t›", "\t") for row in text.split("\n")]
    assert shown.split("\n")[1:] == rows


def test_a_patch_is_shown_without_what_only_git_needs():
    patch = (
        b"diff --git a/a b/a\nindex 12..34 100644\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+index 1..2\n"
        b"diff --git a/b b/b\nindex 12..34\nGIT binary patch\nliteral 1\nIcmZ\n\nliteral 0\nHc\n\n"
    )
    assert readable_patch(patch).splitlines() == [
        *("--- a/a", "+++ b/a", "@@ -1 +1 @@", "-a", "+index 1..2"),
        *("diff --git a/b b/b", "Binary files differ"),
    ]


@pytest.mark.parametrize("line", ['  -H "Accept: text/html" \\', "  -p 8080:80 \\"])
def test_an_indented_option_can_be_copied(line):
    assert guarded(line) == f"\x0f{line}"
