"""What a command sees of secrets, and what it can do to a repository."""

import time

import pytest
from limnoria_copilot.core.errors import Trouble

EVERYTHING = (
    "find . ! -type d ! -path '*/objects/*' -exec cat {} + 2>/dev/null | tr -cd '[:print:]'"
)
INIT = "git init -q; git config user.name Ann; git config user.email ann@example.org"


@pytest.fixture
def repository(write, as_owner):
    write("calc.py", "one\n")
    as_owner(f"{INIT}; git add -A; git commit -qm first")


@pytest.fixture
def submodule(repository, as_owner):
    as_owner(
        "git clone -q . ../library; git -c protocol.file.allow=always submodule -q add ../library x"
        "; git commit -qm library"
    )


def test_secrets_are_hidden(task, root, write):
    for name in (".env", ".env~", "a/b/id_rsa.bak", ".ssh/notes.md", "credentials/db", "prod.txt"):
        write(name)
    (root / ".env.local").symlink_to("prod.txt")
    (root / "AGENTS.md").symlink_to(".env")
    (root / "gone.key").symlink_to("nowhere")
    write("credentials/store.py", "harmless")
    assert task.output(EVERYTHING) == "harmless"
    assert "Permission denied" in task.output("cat .env")
    assert "hunter2" not in task.output("ln .env a; mv .env b; umount .env; cat a b .env")
    assert task.work.finish() == ""


def test_a_secret_that_appears_later_is_hidden(task, write, monkeypatch):
    write("deep/er/plain", "harmless")
    # As if the directories were old enough for their listings to be kept.
    monkeypatch.setattr(time, "time_ns", lambda: 2**63)
    assert task.output(EVERYTHING) == "harmless"
    write("deep/er/.env")
    assert task.output(EVERYTHING) == "harmless"


@pytest.mark.parametrize(
    "move",
    [
        "mv a b",
        "mkdir node_modules; mv a node_modules",
        "mkdir -p b/.git/refs; touch b/.git/HEAD; mv a b/.git/refs",
        "mv a/.docker a/d; mv a/.ssh a/s; touch a/.env/pyvenv.cfg",
        "chmod 0 a",
    ],
)
def test_moving_a_directory_uncovers_nothing(task, write, move):
    for name in ("a/tls.key", "a/.docker/config.json", "a/.ssh/key", "a/.env/prod"):
        write(name)
    task.run(move)
    assert task.output(f"chmod 700 a 2>/dev/null; {EVERYTHING}") == ""


def test_the_owner_can_list_secrets(start, root, write):
    for name in (".env.test", "certs/tls.key"):
        write(name, "listed")
    write(".env")
    task = start(read_paths=(".env.test", f"{root}/certs", str(root.parent)))
    assert task.output(EVERYTHING) == "listedlisted"


def test_what_only_looks_secret_is_left(task, write):
    certificate = "-----BEGIN CERTIFICATE-----"
    write("site-packages/certifi/cacert.pem", certificate)
    write("both.pem", f"{certificate}\n-----BEGIN PRIVATE KEY-----")
    write(".env/pyvenv.cfg", "")
    write(".env/bin/tool", "tool")
    assert sorted(task.output(EVERYTHING).partition("tool")) == ["", certificate, "tool"]


def test_too_many_secrets_refuse_the_command(task, write):
    for number in range(2001):
        write(f"keys/{number}.key")
    with pytest.raises(Trouble, match="readPaths"):
        task.run("true")


def test_git_works_among_secrets(task, submodule, write, as_owner):
    write("tests/fixture.key", "committed")
    as_owner(
        "git add -A; git commit -qm key; git checkout -qb credentials"
        "; git remote add origin https://ann:hunter2@example.org/a.git"
        "; git config http.extraHeader 'Authorization: hunter2'; echo '# hunter2' >>.git/config"
        "; git -C x remote set-url origin 'https://hunter2@example.org/b?token=hunter2'"
    )
    for name in (".env", "x/.env", "odd [1]/a b.key"):
        write(name)
    done = task.run(
        "set -e; echo two >calc.py; echo new >new.py; git add -A; git commit -qm second"
        "; echo three >calc.py; git stash -qu; git stash pop -q; git commit -qam third"
        "; git checkout -qb other; git status -s; git remote get-url origin; cat tests/fixture.key"
    )
    assert done.stdout == "https://example.org/a.git\ncommitted"
    assert "hunter2" not in task.output(EVERYTHING)
    assert as_owner("git log -2 --format=%an --name-only").split() == [
        *("Ann", "calc.py", "Ann", "calc.py", "new.py")
    ]
    assert task.work.finish() == "Changed calc.py, new.py"


def test_a_tracked_file_is_hidden_once_it_holds_more_than_git(task, repository, write, as_owner):
    write(".env", "TOKEN=\n")
    as_owner("git add .env; git commit -qm template")
    write(".env")
    assert task.run("echo two >calc.py; git add calc.py; git commit -qm second").returncode == 0
    assert "hunter2" not in task.output("cat .env; git diff; git commit -qam all; git show")
    assert as_owner("git show HEAD:.env") == "TOKEN=\n"


def test_no_code_can_be_planted_for_git(task, submodule, root, write, as_owner):
    for name in ("scripts/check", ".husky/pre-commit", ".husky/_/h", "shared.cfg"):
        write(name, "")
    as_owner(
        "ln -s ../../scripts/check .git/hooks/pre-push; rm -r .git/modules/x/hooks"
        "; git config core.hooksPath .husky/_; git config include.path ../shared.cfg"
    )
    targets = """.git/hooks/pre-commit .git/config .git/modules/x/config .git/modules/x/hooks/a
        x/.git scripts/check .husky/pre-commit shared.cfg"""
    attempts = [f"echo planted >>{name}" for name in targets.split()]
    attempts += [f"mv {name} {name}2" for name in (".git", ".git/hooks", ".git/modules")]
    attempts.append("git config core.fsmonitor planted")
    assert (
        task.output("\n".join(f'({each}) 2>/dev/null && echo "{each}"' for each in attempts)) == ""
    )
    task.run("mv .git/modules/x/HEAD head")
    assert task.run("echo planted >.git/modules/x/hooks/a").returncode
    task.run("mv head .git/modules/x/HEAD; echo ../mine >.git/commondir")
    assert task.work.finish() == "Changed .git/commondir"
    assert not (root / ".git" / "commondir").exists()


def test_a_worktree_keeps_its_link(task, repository, as_owner):
    assert task.run("git worktree add -q second").returncode == 0
    task.work.finish()
    assert as_owner("git -C second log --format=%s") == "first\n"
