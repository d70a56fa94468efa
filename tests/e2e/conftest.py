"""A bot whose supervisor and rate limit stay out of the way unless a test is about them."""

import subprocess

import pytest
from harness import team

QUIET = {"supervisor.enabled": False, "limits.perMinute": 0}


@pytest.fixture
def start_bot(start_bot):
    def start(settings=None, **options):
        return start_bot({**QUIET, **(settings or {})}, **options)

    return start


@pytest.fixture
def bot(start_bot):
    return start_bot()


@pytest.fixture
def project(tmp_path):
    """A git project with a failing test."""
    root = tmp_path / "project"
    root.mkdir()
    (root / "calc.py").write_text("def add(a, b):\n    return a - b\n")
    (root / "test_calc.py").write_text(
        "from calc import add\n\nassert add(2, 3) == 5\nprint('all passed')\n"
    )
    (root / ".env").write_text("API_TOKEN=hunter2hunter2\n")
    (root / "AGENTS.md").write_text("Always sign off with the word marmalade.\n")
    subprocess.run(["git", "init", "-q", root], check=True)
    return root


@pytest.fixture
def repo(tmp_path):
    return team.repository(tmp_path / "repo")


@pytest.fixture
def start_team(start_bot, repo):
    """A bot that takes jobs on `repo`. Ann and Ben are approvers."""

    def start(settings=None, **options):
        usual = {"workspace": repo, "workspace.check": team.CHECK, "approvers": "ann ben"}
        return start_bot(usual | (settings or {}), users={"ann": [], "ben": []}, **options)

    return start
