"""A command's output, its own directories, and its bounds."""

from dataclasses import replace

import psutil
import pytest
from harness import wait_for
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.workspace import reserves
from limnoria_copilot.workspace.scratch import sweep


@pytest.fixture(params=[True, False], ids=["sandbox", "bare"])
def task(request, start):
    return start(sandbox=request.param)


@pytest.mark.parametrize(
    ("command", "output", "status"),
    [
        ("echo out; echo err >&2; exit 3", "out\nerr\n", 3),
        ("cat <<'E'\n'$HOME' \"é\" \\\nE", "'$HOME' \"é\" \\\n", 0),
        ("printf a # a comment", "a", 0),
        ("cat; echo read nothing", "read nothing\n", 0),
        ("kill -TERM $$", "", 143),
        ("", "", 0),
    ],
)
def test_a_command_runs_as_written(task, command, output, status):
    done = task.run(command)
    assert (done.stdout, done.returncode) == (output, status)


def test_a_model_that_copies_its_history_runs_only_the_command(task):
    seen = task.prepare("bash", command="echo old")["command"]
    assert len(seen) < 50
    copied = seen.replace("old", "new")
    assert task.work.describe("bash", {"command": copied}).summary == "run: echo new"
    assert task.output(copied) == "new\n"


def test_long_output_keeps_its_start_its_end_and_the_status(task):
    done = task.run("echo first; yes | head -c 20000000; echo last; exit 7")
    assert len(done.stdout) < 270_000
    assert done.stdout.startswith("first\n")
    assert done.stdout.endswith("y\nlast\n")
    assert "left out" in done.stdout
    assert done.returncode == 7
    assert task.output("yes | head -c 200000") == "y\n" * 100_000


def test_a_background_process_holds_up_nothing_and_ends_with_the_task(task):
    assert task.output("sleep 601.25 & echo started") == "started\n"
    task.work.finish()
    wait_for(lambda: not any("601.25" in (each.info["cmdline"] or ()) for each in processes()))
    with pytest.raises(Trouble, match="over"):
        task.run("true")


def processes():
    return psutil.process_iter(["cmdline"])


def test_home_and_temporary_files_last_as_long_as_the_task(task, start, root, data):
    (root / "kept").touch(0o400)
    task.run('echo a >~/a; echo b >"$TMPDIR"/b; mkdir -p ~/c/d; ln -s "$PWD"/kept ~/; chmod 0 ~/c')
    assert task.output('cat ~/a "$TMPDIR"/b') == "a\nb\n"
    other = start()
    assert other.output(f'find "{data}" -name a -o -name b') == ""
    other.work.finish()
    task.work.finish()
    assert not list((data / "tmp").iterdir())
    assert (root / "kept").stat().st_mode & 0o777 == 0o400


def test_what_a_crash_left_is_swept(task, data):
    task.run("touch ~/a")
    sweep(data)
    wait_for(lambda: not list((data / "tmp").iterdir()))


@pytest.mark.parametrize(
    ("name", "most", "hog"),
    [
        ("processes", 40, "for _ in {1..200}; do sleep 30 & done"),
        ("memory", 50e6, "for _ in {1..20}; do (head -c 30M /dev/zero; sleep 30) | tail & done"),
        ("disk", 20e6, "for n in {1..30}; do head -c 10M /dev/zero >~/$n; sleep .05; done"),
    ],
)
def test_a_command_that_takes_too_much_is_killed(start, monkeypatch, name, most, hog):
    real = reserves.of_machine
    monkeypatch.setattr(
        reserves,
        "of_machine",
        lambda *where: [replace(each, most=most) for each in real(*where) if each.name == name],
    )
    done = start().run(f"echo begun; {hog}; sleep 30")
    assert done.stdout == f"begun\n\n[Killed: it went over the limit on {name}.]\n"
    assert done.returncode == 137


@pytest.mark.parametrize(("left", "most", "floor"), [(100, 10, 90), (100, 80, 50), (0, 10, 0)])
def test_a_command_may_take_half_of_what_is_left(left, most, floor):
    assert reserves.Reserve("disk", lambda: left, most).floor() == floor
