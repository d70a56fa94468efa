import os

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.core.settings import Permissions
from limnoria_copilot.policy.permissions import decide
from limnoria_copilot.workspace.actions import describe, describe_mcp


@pytest.fixture
def workspace(tmp_path):
    root = tmp_path / "work"
    (root / "src").mkdir(parents=True)
    (root / "src" / "a.py").write_text("one\ntwo\nthree\n")
    (root / ".env").write_text("KEY=1\n")
    (root / "out").symlink_to(tmp_path)
    (root / "notes.txt").symlink_to(".env")
    (root / "dangling").symlink_to(tmp_path / "new")
    return root


def patch(header):
    return f"*** Begin Patch\n{header}\n+x\n*** End Patch"


@pytest.mark.parametrize(
    "path",
    ["..", "../x", "/etc/passwd", "out/x", "src/../../x", "~/x", "dangling", "a\0b", None, 3],
)
def test_no_tool_leaves_the_workspace(workspace, path):
    calls = [
        ("view", {"path": path}),
        ("create", {"path": path, "file_text": ""}),
        ("edit", {"path": path, "old_str": "a", "new_str": "b"}),
        ("grep", {"pattern": "a", "paths": ["src", path]}),
        ("glob", {"pattern": "*", "paths": [path]}),
    ]
    if isinstance(path, str):
        calls += [
            ("apply_patch", patch(f"*** Add File: {path}")),
            ("apply_patch", {"input": patch(f"*** Update File: src/a.py\n *** Move to: {path}")}),
        ]
    for tool, arguments in calls:
        with pytest.raises(Trouble):
            describe(tool, arguments, workspace)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("sql", {}),
        ("view", "src/a.py"),
        ("glob", {"pattern": "../*"}),
        ("glob", {"pattern": "/etc/*"}),
        ("apply_patch", "no header"),
        ("bash", {"command": ["ls"]}),
        ("bash", {"command": "l\0s"}),
        ("bash", {"command": "sleep 9", "detach": True}),
    ],
)
def test_what_cannot_be_judged_is_refused(workspace, tool, arguments):
    with pytest.raises(Trouble):
        describe(tool, arguments, workspace)


@pytest.mark.parametrize(
    ("path", "rule"),
    [
        *((path, "ask") for path in (".env", ".ENV", "notes.txt", "a/.env.local", "k/id_rsa")),
        *((path, "ask") for path in ("tls.pem", ".git/config", ".ssh/config", ".git-credentials")),
        *((path, "allow") for path in ("src/a.py", ".env.example", "id_rsa.pub", "secrets.py")),
    ],
)
def test_reading_a_secret_asks(workspace, path, rule):
    assert decide(describe("view", {"path": path}, workspace), Permissions(), plan=False) == rule


@pytest.mark.parametrize(
    "path", [".git/hooks/pre-commit", ".git/config", "sub/.git", ".husky/x", ".env"]
)
def test_some_writes_ask_every_time(workspace, path):
    action = describe("create", {"path": path, "file_text": "x"}, workspace)
    assert decide(action, Permissions(write="allow"), plan=False) == "ask"
    assert not action.like


def test_an_edit_is_shown_in_its_place(workspace):
    action = describe("edit", {"path": "src/a.py", "old_str": "two", "new_str": "2\n2b"}, workspace)
    assert action.summary == "edit src/a.py (+2 -1)"
    assert action.detail.split("\n")[1:] == [" one", "-two", "+2", "+2b", " three"]


@pytest.mark.parametrize("name", ["huge", "pipe"])
def test_no_tool_opens_a_huge_file_or_a_pipe(workspace, name):
    with (workspace / "huge").open("w") as file:
        file.truncate(50_000_000)
    os.mkfifo(workspace / "pipe")
    for tool, arguments in [
        ("view", {"path": name}),
        ("edit", {"path": name, "old_str": "a", "new_str": "b"}),
        ("grep", {"pattern": "a", "paths": name}),
        ("apply_patch", patch(f"*** Update File: {name}")),
    ]:
        with pytest.raises(Trouble, match=r"too large|not an ordinary file"):
            describe(tool, arguments, workspace)


@pytest.mark.parametrize(
    ("tool", "arguments", "record"),
    [
        ("view", {"path": "notes.txt"}, "read .env"),
        ("grep", {"pattern": "private", "paths": "src"}, "search src"),
        ("glob", {"pattern": "private*"}, "search ."),
        ("edit", {"path": "src/a.py", "old_str": "two", "new_str": "2"}, "edit src/a.py (+1 -1)"),
        ("create", {"path": "b.py", "file_text": "private"}, "create b.py (+1 -0)"),
        ("apply_patch", patch("*** Add File: b.py"), "patch b.py (+1 -0)"),
        ("bash", {"command": "\ncat >a <<E\nprivate\nE"}, "run: cat >a <<E"),
        ("bash", {"command": "x" * 300}, f"run: {'x' * 194}…"),
    ],
)
def test_the_record_says_what_happened_without_the_text(workspace, tool, arguments, record):
    assert describe(tool, arguments, workspace).record == record


def test_the_record_of_an_mcp_call_has_no_arguments():
    assert describe_mcp("docs-search", {"query": "private"}).record == "call docs-search"
