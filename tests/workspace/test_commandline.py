"""Which commands need no approval."""

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.core.settings import Permissions
from limnoria_copilot.policy.permissions import decide
from limnoria_copilot.workspace.actions import describe
from limnoria_copilot.workspace.commandline import words_of

LISTED = tuple(map(words_of, ("pytest", "npm test", "make check", "./check.sh", "tail")))


@pytest.fixture
def rule(root, write):
    for name in ("src/a.py", "bare/HEAD", "bare/in/a", ".env"):
        write(name)
    (root / "out").symlink_to(root.parent)
    (root / "notes").symlink_to(".env")

    def rule(line, *, plan=False, sandboxed=True, own=True, **permissions):
        action = describe("bash", {"command": line.replace("ROOT", f"'{root}'")}, root)
        permitted = Permissions(commands=LISTED, **permissions)
        return decide(action, permitted, plan=plan, sandboxed=sandboxed, approvers_own=own)

    return rule


@pytest.mark.parametrize(
    "line",
    [
        *("pytest", " pytest  -q tests/*.py\n", "pytest -k 'a and (b or c)' \"x.py::t[1]\""),
        *("npm test -- --watch=false", "./check.sh", "pytest && make check; npm test || pytest"),
        *("cd src && pytest", "cd ROOT && ./check.sh", "cd ROOT/src; pytest", "'pytest'"),
        "pytest -q 2>&1 | tail -20",
    ],
)
def test_listed_commands_pass_but_only_in_the_sandbox(rule, line):
    assert rule(line, own=False) == "allow"
    assert rule(line, sandboxed=False) == "ask"
    assert rule(line, shell="deny") == rule(line, plan=True) == "deny"


@pytest.mark.parametrize(
    "line",
    [
        *(
            "",
            "pytest2",
            "npm",
            "npm install",
            "make",
            "./pytest",
            "pytes?",
            "env pytest",
            "cd src",
        ),
        *(f"pytest{joint}rm x" for joint in (";", " && ", "||", " | ", " & ", "\n", "\r", " |& ")),
        *("pytest $(rm x)", "pytest `rm x`", 'pytest "$(rm x)"', "pytest <(rm x)", "pytest $X"),
        *("pytest >x", "pytest 2>x", "pytest 2>&1x", "pytest <x", "pytest <<E", "pytest &"),
        *("X=1 pytest", "PATH=. pytest", "make check CC=rm", "make check '--eval=a:;rm x'"),
        *("(pytest)", "{ pytest; }", "pytest {a,b}", "pytest \\\nx", "pytest #'\nrm x #'"),
        *("pytest 'open", "pytest &&", "; pytest", "pytest\u00a0x", "pytest\tx", "! pytest"),
        *(f"cd {to} && pytest" for to in ("..", "/", "out", "~", "-", "s*", "", "no", "out/..")),
        *("cd src && ./check.sh", "cd src || pytest", "pytest; cd ..; pytest", "cd a b; pytest"),
    ],
)
def test_nothing_rides_along(rule, line):
    assert rule(line) == "ask"


@pytest.mark.parametrize(
    "line",
    [
        *(
            "git status",
            "git status -sb --untracked-files=all",
            "git --no-pager diff HEAD~1 -- src",
        ),
        *("git log --oneline -5 main..topic", "git log -n 3 --format='%h %s (%an)' -p -Sadd"),
        *("cd ROOT && git status --short && git diff --stat", "git -C src diff -U1 a.py"),
    ],
)
def test_an_approver_may_look_at_git(rule, line):
    assert rule(line) == rule(line, plan=True) == "allow"
    for terms in ({"own": False}, {"sandboxed": False}, {"read": "deny"}):
        assert (rule(line, **terms), rule(line, plan=True, **terms)) == ("ask", "deny")
    assert rule(line, read="ask") == rule(line, read="ask", plan=True) == "ask"
    assert rule(line, shell="deny") == "deny"


@pytest.mark.parametrize(
    "line",
    [
        *(f"git diff {option}" for option in ("--output=x", "--outp=x", "--output x", "-Ox", "*")),
        *(f"git diff {option}" for option in ("--ext-diff", "--textconv", "--no-index a b")),
        *("git -c core.pager=sh log", "git -p log", "git --exec-path=. log", "git --git-dir=x log"),
        *("git log --show-signature", "git log --help", "git diff '&&' git log --output=x"),
        *("git diff /etc/passwd a", "git diff ../a a", "git diff out/a a", "git -C .. log"),
        *(
            "git diff .env",
            "git log -p -- notes",
            "git diff HEAD:.env HEAD:a",
            "git log -L1,2:.env",
        ),
        *("cd bare && git status", "git -C bare/in status", "git", "git -C", "git commit"),
        *("git stash", "git status; rm x", "git log | sh", "GIT_PAGER=sh git log", "git diff >x"),
    ],
)
def test_no_look_writes_runs_or_reads_further(rule, line):
    assert (rule(line), rule(line, plan=True)) == ("ask", "deny")


def test_a_look_and_a_listed_command_chain_except_in_a_plan(rule):
    line = "git diff && pytest"
    assert (rule(line), rule(line, own=False), rule(line, plan=True)) == ("allow", "ask", "deny")


def test_no_ordinary_edit_makes_a_repository(root):
    assert describe("create", {"path": "HEAD", "file_text": "x"}, root).runs_later


@pytest.mark.parametrize("entry", ["a && b", "X=1 pytest", "cd src", "echo $X", "'open"])
def test_only_a_plain_command_can_be_listed(entry):
    with pytest.raises(Trouble, match="not one plain command"):
        words_of(entry)
