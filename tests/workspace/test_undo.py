"""What is recorded of a task, as a patch and as an undo."""

import contextlib
import os
import sqlite3
import stat
import subprocess
import time

import pytest
from harness import wait_for
from hypothesis import given, settings
from hypothesis import strategies as st
from limnoria_copilot.core.blueprint import Blueprint
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.workspace import hunks, journal, patches, undo
from limnoria_copilot.workspace.work import Work

NUMBERS = "".join(f"{number}\n" for number in range(1, 21))
START = r"""mkdir -p src/deep empty; seq 20 >src/a.py; echo b >src/deep/b.py; printf 'a\0b' >blob
printf 'one\r\ntwo\r\n' >dos; printf 'no end' >open; ln -s src/a.py link; echo x >run; chmod 755 run
"""


@pytest.fixture(autouse=True)
def files(as_owner):
    as_owner(START)


@pytest.fixture
def last(root, data):
    """Gives the last change to a function, as after a restart."""

    def last(use):
        opened = journal.Journal(data / "changes" / "journal", root)
        with contextlib.closing(opened), opened.transaction():
            opened.catch_up(final=True)
            return use(opened, opened.change())

    return last


def state(root, *, directories=True):
    found = {}
    for path in root.rglob("*"):
        mode = path.lstat().st_mode
        if not stat.S_ISDIR(mode):
            content = os.readlink(path) if path.is_symlink() else path.read_bytes()
            found[path.relative_to(root)] = mode, content
        elif directories:
            found[path.relative_to(root)] = mode
    return found


def edit(task, name, old, new):
    prepared = task.prepare("edit", path=name, old_str=old, new_str=new)
    path = task.root / name
    path.write_text(path.read_text().replace(old, new, 1))
    task.work.done("edit", prepared)


def left(undone):
    return {reason: names for reason, names in undone._asdict().items() if names}


@pytest.mark.parametrize(
    "command",
    [
        "sed -i 's/^2$/two/; s/^19$/x\\ny/' src/a.py",
        "rm -r src empty",
        "mv src lib; cp -a lib copy",
        "mv run t; mv open run; mv t open",
        "mkdir -p x/y; echo new >x/y/z; touch x/blank",
        "chmod 644 run; chmod 755 open; chmod 700 src",
        "ln -sfn /etc/passwd link; ln -s nowhere dangling",
        "rm link; echo file >link; rm open; ln -s dos open",
        "rm -r src; echo file >src; rm run; mkdir run; echo in >run/it",
        r"printf 'c\0d' >blob; head -c 300 /dev/urandom | sed '1s/^/\x00/' >more",
        r"printf 'one\r\n2\r\n' >dos; printf ' yet' >>open; printf x >run",
        r"""echo x >'a b'; echo x >$'q"\n\t\\'; echo x >é; printf '\xff\n' >$'\xfe'; mv dos ' '""",
    ],
)
def test_git_applies_the_patch_and_undo_restores_everything(task, root, tmp_path, last, command):
    copy = tmp_path / "copy"
    subprocess.run(["cp", "-a", root, copy], check=True)
    before = state(root)
    assert task.output(command) == ""
    task.work.finish()
    subprocess.run(["git", "apply"], input=last(patches.of).text, cwd=copy, check=True)
    assert state(copy, directories=False) == state(root, directories=False)
    assert list(left(last(undo.undo))) == ["files"]
    assert state(root) == before
    assert not left(last(undo.undo))


def test_a_patch_is_gits_own(task, last, as_owner):
    as_owner("git init -q; git add -A; git -c user.name=A -c user.email=a@b commit -qm first")
    task.run("sed -i 's/^2$/two/; 9d; 19d' src/a.py; mv dos dose; printf x >>open; chmod -x run")
    own = as_owner("git add -A; git diff --cached | grep -Ev '^(similarity )?index'")
    assert last(patches.of).text.decode() == own


def test_other_peoples_edits_are_spared(start, root, write, last, as_owner):
    write("before", "theirs\n")
    task = start()
    task.run("sed -i 's/^2$/two/' src/a.py; echo made >made; echo mine >>dos; echo mine >>run")
    as_owner("echo between >between; sed -i 's/^10$/ten/' src/a.py; echo theirs >>open")
    edit(task, "src/a.py", "15\n", "fifteen\n")
    as_owner("rm blob")
    task.run("true")
    assert task.work.finish() == "Changed dos, made, run, src/a.py"
    as_owner("sed -i 's/^20$/end/' src/a.py; chmod 600 src/a.py; echo too | tee -a made dos")
    patch = last(patches.of).text
    assert b"+two" in patch
    assert b"+fifteen" in patch
    assert not any(word in patch for word in (b"+ten", b"theirs", b"between", b"blob", b"too"))
    theirs = state(root)
    assert left(last(undo.undo)) == {"files": ["run", "src/a.py"], "changed_since": ["dos", "made"]}
    assert (root / "src/a.py").read_text() == NUMBERS.replace("10", "ten").replace("20", "end")
    assert (root / "src/a.py").stat().st_mode == 0o100600
    assert {str(name) for name, each in state(root).items() if theirs[name] != each} == {
        *("run", "src/a.py")
    }
    as_owner("echo made >made; echo mine >>run")
    assert left(last(undo.undo)) == {"files": ["made"], "changed_since": ["dos"]}


def test_the_last_task_that_changed_something_is_the_one(start, last):
    for command in ("echo 1 >first", "echo 2 >second", "touch run t; rm t; mkdir d", "true"):
        task = start()
        task.run(command)
        task.work.finish()
    assert left(last(undo.undo)) == {"files": ["second"]}


def test_a_background_command_is_followed(task, root, last, write):
    task.run("(until test -e go; do sleep 0.01; done; echo late >late) >/dev/null 2>&1 &")
    write("go")
    wait_for(lambda: (root / "late").exists() and not task.work._shell.is_busy())
    task.work.done("read_bash", {"shellId": "1"})
    write("theirs")
    assert task.work.finish() == "Changed go, late"


def test_the_end_of_a_background_command_is_noticed_without_a_call(task, root, write):
    task.run("(until test -e go; do sleep 0.01; done; echo late >late) >/dev/null 2>&1 &")
    write("go")
    wait_for(lambda: not task.work._is_followed)
    write("theirs")
    assert task.work.finish() == "Changed go, late"


def test_a_file_that_was_renamed_and_then_edited_goes_back(task, root, last):
    before = state(root)
    # A file counts as moved if it was last written before the command.
    os.utime(root / "src" / "a.py", (1, 1))
    task.run("mv src/a.py src/c.py")
    edit(task, "src/c.py", "20", "twenty")
    task.work.finish()
    assert left(last(undo.undo)) == {"files": ["src/a.py", "src/c.py"]}
    assert state(root) == before


def test_what_is_left_of_a_large_file_that_was_moved_stays(task, root, last, as_owner):
    as_owner("truncate -s 6M big; touch -d @1 big")
    task.run("mv big data")
    task.run("truncate -s 10 data")
    task.work.finish()
    assert left(last(undo.undo)) == {"unrecorded": ["big"], "irreplaceable": ["data"]}


def test_an_edit_is_recorded_after_a_start_that_could_not_be_saved(task, monkeypatch):
    transaction = journal.Journal.transaction

    @contextlib.contextmanager
    def failing(self):
        with transaction(self):
            yield
            raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patched:
        patched.setattr(journal.Journal, "transaction", failing)
        with pytest.raises(Trouble, match="disk"):
            edit(task, "src/a.py", "20", "twenty")
    edit(task, "src/a.py", "20", "twenty")
    assert task.work.finish() == "Changed src/a.py"


def test_a_crash_in_a_command_keeps_its_change_and_no_later_one(task, root, data, last, write):
    task.run("echo more >>run; rm src/deep/b.py", returns=False)
    died = time.time_ns()
    task.work._recorder._finished.set()
    wait_for(lambda: write("theirs") or (root / "theirs").stat().st_ctime_ns > died)
    pulse = died - journal._GRACE_NANOSECONDS
    os.utime(data / "changes" / "journal.pulse", ns=(pulse, pulse))
    assert last(lambda _journal, change: change.cut_off)
    assert left(last(undo.undo)) == {"files": ["run", "src/deep/b.py"]}


def test_no_link_is_followed(task, root, tmp_path, last, as_owner):
    task.run("echo more >>src/a.py; rm src/deep/b.py; echo new >src/new; echo more >>run")
    task.work.finish()
    as_owner("mv src run ..; ln -s ../src ../run .")
    outside = state(tmp_path / "src"), (tmp_path / "run").read_text()
    assert left(last(undo.undo)) == {
        "files": ["src/new"],
        "changed_since": ["run", "src/a.py"],
        "unwritable": ["src/deep/b.py"],
    }
    assert (state(tmp_path / "src"), (tmp_path / "run").read_text()) == outside


def test_nothing_is_lost(task, root, write, last, as_owner):
    write("node_modules/precious")
    as_owner("truncate -s 6M huge grown")
    task.run("mv huge big; echo >>grown; mv node_modules/precious .; mv dos unix; mkfifo pipe")
    task.work.finish()
    write("dos", "another\n")
    assert last(patches.of).too_large == ["big", "grown", "huge", "pipe"]
    assert left(last(undo.undo)) == {
        "changed_since": ["dos"],
        "unrecorded": ["big", "grown", "huge", "pipe"],
        "irreplaceable": ["precious", "unix"],
    }


def test_the_largest_files_go_unrecorded_when_room_is_short(task, last, as_owner, monkeypatch):
    monkeypatch.setattr(journal, "_MOST_BYTES", 0)
    monkeypatch.setattr(journal, "_LEAST_ROOM", 1000)
    as_owner("seq 1000 >large")
    task.run("rm large run")
    assert left(last(undo.undo)) == {"files": ["run"], "unrecorded": ["large"]}


def test_a_commit_is_noticed_and_git_is_never_run(task, root, last, as_owner):
    as_owner("git init -q; git config user.name A; git config user.email a@b; git add -A")
    as_owner("git commit -qm first")
    task.run("echo more >>run; git commit -qam second")
    assert task.work.finish() == "Changed run"
    as_owner("git config core.fsmonitor 'touch ran'; git config filter.x.clean 'touch ran'")
    as_owner("echo '* filter=x' >.gitattributes")
    assert last(lambda _journal, change: change.changed_history)
    assert b".git" not in last(patches.of).text
    assert left(last(undo.undo)) == {"files": ["run"]}
    assert not (root / "ran").exists()
    assert as_owner("git log --format=%s") == "second\nfirst\n"


def test_a_repository_that_the_task_made_keeps_working(task, last, as_owner):
    task.run("git init -q --template= src")
    assert left(last(undo.undo)) == {"irreplaceable": ["src/.git/config"]}
    assert as_owner("git -C src rev-parse --git-dir") == ".git\n"


def test_secrets_are_undone_but_never_shown(start, root, write, last):
    for number, name in enumerate((".env", "tls.key", "real", "id_rsa")):
        write(name, f"hunter2 {number}\n")
    (root / ".npmrc").symlink_to("real")
    before, task = state(root), start(sandbox=False)
    task.run("echo hunter2 | tee -a .env real new.pem; mv tls.key moved; cp id_rsa copy; echo >run")
    patch = last(patches.of)
    assert patch.secret == [".env", "copy", "moved", "new.pem", "real", "tls.key"]
    assert b"hunter2" not in patch.text
    assert b"b/run" in patch.text
    last(undo.undo)
    assert state(root) == before


def test_what_cannot_be_recorded_is_not_run(start, root, data):
    (data / "changes").mkdir(parents=True)
    (data / "changes" / "journal.sqlite3").write_text("damaged" * 100)
    task = start()
    with pytest.raises(Trouble, match="damaged"):
        task.run("touch one")
    task.run("touch two")
    assert task.work.finish() == "Changed two"


def test_without_a_recorder_nothing_is_kept_or_named(task, root, data):
    task.work = Work(Blueprint(None, "", workspace=root), data, task.programs)
    task.run("git init -q; echo ../mine >.git/commondir")
    assert task.work.finish() == ""
    assert not (data / "changes").exists()
    assert not (root / ".git" / "commondir").exists()


LINES = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\n", b"\r\n", b"d"]), max_size=12)


@settings(derandomize=True, deadline=None)
@given(LINES, LINES)
def test_hunks_turn_one_text_into_the_other(old, new):
    lines = list(old)
    for hunk in reversed(hunks.between(old, new)):
        lines[hunk.start : hunk.end] = hunk.lines
    assert lines == new


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [("Abc", "abC", "AbC"), ("Abc", "aBc", None), ("Abc", "Xbc", None), ("Abc", "AbC", "AbC")],
)
def test_changes_merge_unless_they_touch(one, other, expected):
    def text(letters):
        return letters and "".join(f"{each}\n" for each in letters).encode()

    assert hunks.merged(text("abc"), text(one), text(other)) == text(expected)
