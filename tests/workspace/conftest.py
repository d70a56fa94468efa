"""A task's work, whose commands run as the runtime would run them, but with no outer sandbox."""

import subprocess

import pytest
from harness import cached_runtime
from limnoria_copilot.core.blueprint import Blueprint
from limnoria_copilot.workspace.changes import Recorder
from limnoria_copilot.workspace.work import Work

ENVIRONMENT = {"PATH": "/usr/bin:/bin"}


class Task:
    def __init__(self, root, data, **options):
        self.root = root
        self.data = data
        self.programs = (cached_runtime().resolve().parents[2] / "ripgrep",)
        self.stem = data / "changes" / "journal"
        blueprint = Blueprint(None, "", workspace=root, **options)
        self.work = Work(blueprint, data, self.programs, Recorder(self.stem, root, ""))

    def prepare(self, tool, **arguments):
        return self.work.prepare(tool, arguments, self.work.describe(tool, arguments))

    def run(self, command, *, returns=True):
        prepared = self.prepare("bash", command=command)
        done = subprocess.run(
            ["bash", "-c", prepared["command"]],
            cwd=self.root,
            env=ENVIRONMENT | {"TMPDIR": self.data / "tmp"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=60,
        )
        if returns:
            self.work.done("bash", prepared)
        return done

    def output(self, command):
        return self.run(command).stdout


@pytest.fixture
def root(tmp_path):
    (tmp_path / "a project").mkdir()
    return tmp_path / "a project"


@pytest.fixture
def data(tmp_path):
    return tmp_path / "the bot's data"


@pytest.fixture
def write(root):
    def write(name, text="hunter2\n"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)

    return write


@pytest.fixture
def as_owner(root):
    """Runs a command in the workspace, unconfined."""
    return lambda command: subprocess.check_output(
        ["bash", "-ec", command], cwd=root, env=ENVIRONMENT, text=True
    )


@pytest.fixture
def start(root, data):
    tasks = []

    def start(**options):
        tasks.append(Task(root, data, **options))
        return tasks[-1]

    yield start
    for task in tasks:
        task.work.finish()


@pytest.fixture
def task(start):
    return start()
