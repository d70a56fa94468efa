"""scripts/try, past its installation, with the scripted model as the user's own provider."""

import json
import os
import signal
import subprocess
import sys

import pytest

from harness import Fail, Gate, Say, alive, wait_for
from harness.processes import descendants, kill_tree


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
            "TRY_DIR": str(tmp_path),
        }
        process = subprocess.Popen(
            [sys.executable, "-m", "tryout", "--model", "chosen", *arguments],
            cwd=pytestconfig.rootpath / "scripts",
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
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
    process = tryout("--ask", "make me an idle list")
    gate.wait(30)
    gate.open()
    assert process.wait(30) == 0
    output = process.stdout.read()
    assert "whole of the list" in output.splitlines()[0]
    assert all(f"item {number}" in output for number in range(30)), output
    assert "copilot more" not in output
    assert model.requests[0].model == "chosen"


def test_ask_fails_when_the_provider_does(tryout, model):
    model.default = Fail(400)
    process = tryout("--ask", "anyone there?")
    output, _ = process.communicate(timeout=30)
    assert process.returncode == 1
    assert len(output.splitlines()) == 1


@pytest.mark.parametrize("ending", ["/quit", signal.SIGTERM])
def test_the_chat_is_the_owners_and_leaves_no_process(tryout, model, ending):
    model.script("Hello yourself.")
    process = tryout()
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
