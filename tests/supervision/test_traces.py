"""Pins the figures in docs/supervision.md."""

import json
import logging
import tomllib
from concurrent.futures import Future
from pathlib import Path

import pytest
from limnoria_copilot.core.settings import Rules
from limnoria_copilot.supervision.steps import Call, Step
from limnoria_copilot.supervision.watch import Watch

TRACES = tomllib.loads(Path(__file__).with_name("traces.toml").read_text(encoding="utf-8"))
DEFAULTS = Rules(interval=5, window=20, corrections=2)


def steps_of(trace, task=1):
    entries = [entry for entry in trace["steps"] for _ in range(entry.get("times", 1))]
    for number, entry in enumerate(entries):
        calls = ()
        if "sh" in entry:
            # As the runtime reports it: a success, with the shell's id and the exit code.
            arguments = {"command": entry["sh"], "description": f"Step {number}"}
            end = f"<shellId: {number} completed with exit code {entry.get('exit', 0)}>"
            calls = (Call("bash", json.dumps(arguments), f"{entry['out']}\n{end}", True),)
        elif "tool" in entry:
            arguments = json.dumps(entry["args"])
            calls = (Call(entry["tool"], arguments, entry["out"], entry.get("ok", True)),)
        yield Step(trace["request"], entry.get("say", ""), calls, task)


class Run:
    """Steps under a watch whose judge always says OK, so that only the detectors speak."""

    def __init__(self, steps):
        self.whispered_at, self.escalated_at, self.judged_bytes = [], [], []
        self.watch = Watch(self, logging.getLogger(__name__), post=lambda job: job())
        for step in steps:
            self.watch.arrived += 1
            self.watch.step(self.watch.arrived, step, DEFAULTS)

    def judge(self, instructions, prompt):
        self.judged_bytes.append(len((instructions + prompt).encode()))
        answer = Future()
        answer.set_result("OK")
        return answer

    def whisper(self, text):
        self.whispered_at.append(self.watch.arrived)

    def escalate(self, task, reason):
        self.escalated_at.append(self.watch.arrived)


def runs(healthy):
    return {name: Run(steps_of(t)) for name, t in TRACES.items() if t["healthy"] is healthy}


def test_the_detectors_catch_twelve_of_eighteen_stuck_tasks():
    stuck = runs(healthy=False)
    assert {name: run.whispered_at[0] for name, run in stuck.items() if run.whispered_at} == {
        "reread-one-file": 4,
        "rerun-without-changing-anything": 3,
        "edit-that-never-matches": 3,
        "edit-and-revert": 8,
        "two-formatters-fight": 5,
        "circle-three-irc-tools": 6,
        "push-against-a-denial": 3,
        "guess-paths": 6,
        "install-without-a-network": 3,
        "poll-for-what-never-comes": 11,
        "send-one-message-over-and-over": 3,
        "ask-someone-who-left": 3,
    }
    assert len(stuck) == 18


def test_two_of_eighteen_healthy_tasks_get_a_whisper_and_none_is_stopped():
    healthy = runs(healthy=True)
    assert {name: run.whispered_at for name, run in healthy.items() if run.whispered_at} == {
        "poll-without-pausing": [3],
        "rerun-to-rule-out-flakiness": [3],
    }
    assert not any(run.escalated_at for run in healthy.values())
    assert len(healthy) == 18


def long_task():
    for n in range(30):
        call = Call("view", json.dumps({"path": f"src/module_{n}.py"}), f"x = {n}\n" * 900, True)
        yield Step("review the project " * 20, "Reading the next file. " * 9, (call,), task=1)


def chat():
    for n in range(30):
        yield Step(f"question {n}: why is that so? " * 3, "Because it is so. " * 20, (), task=n)


@pytest.mark.parametrize(("steps", "percent"), [(long_task, 4.3), (chat, 4.2)])
def test_the_judge_adds_under_a_tenth_to_thirty_steps(steps, percent):
    """Estimated at 3.5 bytes a token, plus 30 tokens a call for framing and the assessment."""
    sizes = Run(steps()).judged_bytes
    judged = sum(size / 3.5 + 30 for size in sizes)
    worked = sum(1200 + 100 * n for n in range(30))
    assert len(sizes) == 6
    assert max(sizes) <= 2000
    assert round(100 * judged / worked, 1) == percent
