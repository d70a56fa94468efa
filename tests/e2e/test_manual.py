"""Each command that the manual shows is one that a bot takes."""

import re
from pathlib import Path

import pytest
from harness import team
from harness.github import TOKEN
from limnoria_copilot.core.commands import SYNTAX

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OTHERS = "config|load|reload|channel|admin|user|defaultcapability|owner|scheduler|messageparser|aka"
COMMAND = re.compile(rf"(?:<\w+> )?(@?(?:copilot|{OTHERS}) .*)")
PLUGINS = ("Scheduler", "MessageParser", "Aka")
# Limnoria's ways of saying that it has not understood, or that a command has crashed.
REJECTED = re.compile(r"not a valid|^(\w+: )?\(\x02|error has occurred|Did you mean|Spurious")


def commands_of(page):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)
    lines = [line for language, block in blocks if not language for line in block.splitlines()]
    found = (COMMAND.fullmatch(line) for line in lines if not line.startswith("<bot>"))
    # The plugin of that example is loaded by the test of other plugins' tools.
    return [each[1] for each in found if each and "Dice" not in each[1]]


@pytest.mark.parametrize("page", [*filter(commands_of, PAGES)], ids=lambda page: page.name)
def test_its_commands_run(page, start_on_github, tmp_path):
    (tmp_path / "frob" / "docs").mkdir(parents=True)
    team.repository(tmp_path / "project")
    lines = commands_of(page)
    loads = "load Copilot" in lines
    bot = start_on_github(
        channels=("#help", "#dev"), plugins=PLUGINS, users={"ann": [], "ben": []}, copilot=not loads
    )
    owner = bot.person("owner", mode="+o")
    for line in lines:
        line = line.replace("/srv", str(tmp_path)).replace("github_pat_your_token", TOKEN)
        before = len(owner.heard)
        owner.say("#help" if line.startswith("@") else "bot", line)
        owner.sync()
        replies = [message.text for message in owner.heard[before:]]
        assert not any(map(REJECTED.search, replies)), (line, replies)
        if re.search("config (?!help)", line):
            assert any("succeeded" in reply for reply in replies), (line, replies)
    assert "Traceback" not in bot.log()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_in_its_prose_exist(page):
    assert set(re.findall(r"`@?copilot ([a-z]{2,})", page.read_text())) <= set(SYNTAX)
