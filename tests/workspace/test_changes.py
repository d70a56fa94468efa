import os

import pytest
from limnoria_copilot.core.errors import Trouble


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("cat src/a.py; mkdir empty __pycache__; touch __pycache__/a.pyc", ""),
        ("echo more >>src/a.py", "Changed src/a.py"),
        ("rm -r src", "Changed src/a.py"),
        ("mv src lib", "Changed lib/a.py, src/a.py"),
        ("ln -s src link", "Changed link"),
        ("git init -q --template= src", "Changed src/.git/config"),
        ("touch {1..9} z.pth", "Changed 10 files, among them z.pth, 1, 2, 3, 4, 5, 6, 7"),
    ],
)
def test_what_a_command_changed_is_named(task, write, command, line):
    write("src/a.py")
    task.run(command)
    assert task.work.finish() == line


def test_an_edit_is_named_wherever_it_is(task, write):
    task.run("true")
    for name in ("node_modules/a.js", "never.txt"):
        task.prepare("create", path=name, file_text="x")
    write("node_modules/a.js")
    assert task.work.finish() == "Changed node_modules/a.js"


def test_a_change_among_very_many_files_is_named(task, root, write):
    for directory in range(101):
        write(f"{directory}/file")
        # Links, because they are made much faster than files.
        for number in range(1000):
            os.link(f"{root}/{directory}/file", f"{root}/{directory}/{number}")
    write("z/last")
    task.run("echo more >>z/last")
    assert task.work.finish() == "Changed z/last"


def test_a_path_that_changed_while_it_waited_is_refused(task, root, write):
    write("other/a.py")
    arguments = {"path": "src/a.py", "file_text": "x"}
    action = task.work.describe("create", arguments)
    (root / "src").symlink_to("other")
    with pytest.raises(Trouble, match="changed while it waited"):
        task.work.prepare("create", arguments, action)
