"""scripts/try, past its installation, with the scripted model as the user's own provider."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import Fail, Gate, Say, alive, wait_for
from harness.processes import descendants, kill_tree

CHOSEN = ("--model", "chosen")


@pytest.fixture
def tryout(model, runtime_path, pytestconfig, tmp_path):
    processes = []

    def start(*arguments):
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(tmp_path),
            "COPILOT_CLI_PATH": str(runtime_path),
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_CONFIG": json.dumps({"type": "openai", "base_url": model.base_url}),
            "PYTHONPATH": str(Path(__file__).with_name("without_semantic")),
            "TRY_DIR": str(tmp_path),
        }
        process = subprocess.Popen(
            [sys.executable, "-m", "tryout", *arguments],
            cwd=pytestconfig.rootpath / "scripts",
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        processes.append(process)
        return process

    yield start
    for process in processes:
        kill_tree(process)


def test_ask_prints_all_of_a_slow_and_long_answer(tryout, model):
    gate = Gate()
    items = [f"- item {number}" for number in range(30)]
    model.script(Say(["Here is the whole of the list. ", "Enjoy", gate, "\n\n" + "\n".join(items)]))
    process = tryout(*CHOSEN, "--ask", "make me an idle list")
    gate.wait(30)
    gate.open()
    assert process.wait(30) == 0
    output = process.stdout.read()
    assert "whole of the list" in output.splitlines()[0]
    assert all(f"item {number}" in output for number in range(30)), output
    assert "copilot more" not in output
    assert model.requests[0].model == "chosen"


def test_the_suggested_question_is_answered_from_the_manual(tryout, model, pytestconfig):
    def cite(request):
        tag = re.search(r"\[src:\w+\]", request.last_user)
        return f"The manual says. {tag[0]}" if tag else "No passages."

    model.default = cite
    process = tryout(*CHOSEN)
    progress = []
    while not (suggested := re.search("such as: (.+)", line := process.stderr.readline())):
        assert line, progress
        progress.append(line)
    assert len(progress) < 12
    assert not model.requests
    print(suggested[1], file=process.stdin, flush=True)
    answer = process.stdout.readline()
    assert "The manual says." in answer
    cited = r"`([\w/]+\.md)"
    link = re.search(cited, answer) or re.search(cited, process.stdout.readline())
    assert (pytestconfig.rootpath / link[1]).is_file()
    assert "fallback" in model.requests[0].last_user


def test_ask_fails_when_the_provider_does(tryout, model):
    model.default = Fail(400)
    process = tryout(*CHOSEN, "--ask", "anyone there?")
    output, _ = process.communicate(timeout=30)
    assert process.returncode == 1
    assert len(output.splitlines()) == 1


@pytest.mark.parametrize("ending", ["/quit", signal.SIGTERM])
def test_the_chat_is_the_owners_and_leaves_no_process(tryout, model, ending):
    model.script("Hello yourself.")
    process = tryout(*CHOSEN)
    for typed, shown in [("hello there", "Hello yourself."), ("/msg @user whoami", "*bot* owner")]:
        print(typed, file=process.stdin, flush=True)
        assert shown in process.stdout.readline()
    family = descendants(process.pid)
    assert len(family) >= 3
    if ending == "/quit":
        print(ending, file=process.stdin, flush=True)
    else:
        process.send_signal(ending)
    assert process.wait(15) == (0 if ending == "/quit" else 130)
    wait_for(lambda: not any(map(alive, family)))
    assert "has gone" not in process.stderr.read()


@pytest.mark.parametrize(("status", "shown"), [(0, 1), (1, 17)])
def test_an_installer_is_heard_only_when_it_fails(pytestconfig, tmp_path, status, shown):
    (tmp_path / "bin").mkdir()
    for name in ("pip", "python"):
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\nseq 50; seq 51 99 >&2; exit {status}")
        (tmp_path / "bin" / name).chmod(0o755)
    result = subprocess.run(
        ["sh", "-euc", '. scripts/venv.sh; ensure_venv "$0" .', tmp_path],
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout) == (status, "")
    assert len(result.stderr.splitlines()) == shown
    assert (f"99\nThat failed. The whole output is in {tmp_path}" in result.stderr) == bool(status)
    assert len((tmp_path / "install.log").read_text().splitlines()) == 99
    assert (tmp_path / ".installed").exists() != bool(status)


def test_a_failed_download_shows_the_end_of_its_log(tryout, tmp_path):
    # The installer stumbles over this before it turns to the network.
    (tmp_path / "model/llama.cpp/.installed").mkdir(parents=True)
    process = tryout("--local")
    _output, said = process.communicate(timeout=60)
    assert process.returncode == 1
    shown = re.search(r"The download failed:\n(.*Error.*\n)The logs are in (\S+)", said, re.DOTALL)
    assert Path(shown[2], "download.log").read_text().endswith(shown[1])
