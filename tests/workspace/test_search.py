import subprocess
from pathlib import Path

import pytest
from limnoria_copilot.core.errors import Trouble


@pytest.mark.parametrize(
    ("arguments", "found"),
    [
        ({}, "a.md b.txt"),
        ({"glob": "*.txt"}, "b.txt"),
        ({"glob": "*.md"}, "a.md"),
        ({"glob": "*", "pattern": "HUNTER", "-i": True}, "a.md b.txt"),
        ({"type": "md"}, "a.md"),
        ({"paths": [".", ".ssh"]}, ".ssh/notes.md a.md b.txt"),
        ({"paths": [".", ".env"]}, ".env a.md b.txt"),
        ({"paths": [".git/modules", "a.md"]}, "a.md"),
    ],
)
def test_a_search_shows_only_the_secrets_that_it_names(task, root, write, arguments, found):
    names = "a.md b.txt .env .env~ .ssh/notes.md .aws/key .git/modules/x/config"
    for name in names.split():
        write(name)
    write("odd {a,b}/é [1].key")
    write("huge.txt", "hunter2\n" * 700_000)
    narrowed = task.prepare("grep", **{"pattern": "hunter", **arguments})
    flags = [f"--{key}={narrowed[key]}" for key in ("glob", "type") if key in narrowed]
    search = [
        next(task.programs[0].rglob("rg")),
        "-il",
        "--hidden",
        *flags,
        "--glob=!**/.git",
        "hunter",
    ]
    shown = subprocess.check_output([*search, *narrowed["paths"]], cwd=root, text=True)
    assert {str(Path(path).relative_to(root)) for path in shown.splitlines()} == set(found.split())


@pytest.mark.parametrize("glob", ["", "*"])
def test_what_the_model_sees_of_it_tells_nothing_of_a_secret(task, write, glob):
    write(".env")
    right, wrong = (task.prepare("grep", pattern=guess, glob=glob) for guess in ("hunter2", "no"))
    assert right | {"pattern": "no"} == wrong


def test_an_ignored_secret_is_left_out_all_the_same(task, write):
    write(".ignore", ".env\n")
    write(".env")
    assert task.prepare("grep", pattern="hunter2")["glob"] == "!**/{.env}"


def test_a_search_that_finds_too_much_is_refused(task, write):
    for number in range(3):
        write(f"{number}.txt", "a line that is found\n" * 50_000)
    search = {"pattern": "found", "output_mode": "content"}
    with pytest.raises(Trouble, match="too much"):
        task.prepare("grep", **search)
    assert "glob" not in task.prepare("grep", **search, head_limit=10)
    assert "glob" not in task.prepare("grep", pattern="found", output_mode="count")
    for name in (".env", *map(str, range(201))):
        write(name, "many")
    with pytest.raises(Trouble, match="in 201 files"):
        task.prepare("grep", pattern="many", glob="*")


@pytest.mark.parametrize(
    "arguments",
    [
        {"pattern": "(hunter2", "output_mode": "content"},
        {"pattern": "a\0", "glob": "\0"},
        {"glob": "{"},
        {"type": "nonsense"},
        {"output_mode": "content", "-C": "many"},
    ],
)
def test_a_bad_search_is_an_error_and_not_an_empty_result(task, write, arguments):
    write("a.txt")
    with pytest.raises(Trouble) as refusal:
        task.prepare("grep", **{"pattern": "hunter2", **arguments})
    assert "hunter2" not in str(refusal.value)
