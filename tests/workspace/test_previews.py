import pytest
from limnoria_copilot.workspace.actions import describe


def patch(*rows, header="Update File: a"):
    return "\n".join(["*** Begin Patch", f"*** {header}", *rows, "*** End Patch"])


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("a\n  b = 1\n", "1", "2 ", "at line 2: -«  b = 1» +«  b = 2 »"),
        ("a\nb\nc\n", "b\n", "", "at line 2: -«b»"),
        ("a\nb\nc\n", "a\nb\nc", "A\nb\nC", "at line 1: -«a» +«A» at line 3: -«c» +«C»"),
        ("a\n", "a\n", "a", "at line 1: -«a» +«a» (no newline)"),
        ("a\r\nb\r\n", "a", "a\nx", r"at line 2: +«x‹\r›»"),
        ("a\n", "a", "» +«\tа\u202e", r"at line 1: -«a» +«‹\xbb› +‹\xab›‹\t›‹\u0430›‹\u202e›»"),
        ("a\na\n", "a", "b", ""),
        ("aaa\n", "aa", "b", ""),
        ("a\r\nb\n", "a", "c", ""),
        ("a\n", "a", "b" * 600, ""),
    ],
)
def test_an_edit(root, text, old, new, expected):
    (root / "a").write_bytes(text.encode())
    action = describe("edit", {"path": "a", "old_str": old, "new_str": new}, root)
    assert action.preview == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (patch("@@ def", " one", "-two", "+2"), "at line 2: -«two» +«2»"),
        (patch("@@", "-one", "@@", " last", "+end"), "at line 1: -«one» at line 5: +«end»"),
        (patch("+new", header="Add File: b"), "at line 1: +«new»"),
        (patch("+new", header="Add File: a"), ""),
        (patch("@@", "-two", "+2"), ""),
        (patch("@@", "+where"), ""),
        (patch("*** Move to: b", "@@", "-one", "+1"), ""),
        (patch("@@", "-one", "+1", "*** Delete File: b"), ""),
    ],
)
def test_a_patch(root, write, given, expected):
    write("a", "one\ntwo\n  two\nlast\n")
    assert describe("apply_patch", given, root).preview == expected


def test_a_new_file_unless_it_is_secret(root):
    previews = [
        describe("create", {"path": name, "file_text": "x\n"}, root).preview
        for name in ("a", ".env")
    ]
    assert previews == ["at line 1: +«x»", ""]
