"""What a released version stored still opens whole. These directories never change.

tests/e2e/test_upgrade.py opens the archives beside them.
"""

import contextlib
import datetime
import logging
import shutil
import sqlite3
import time
from pathlib import Path

import pytest
from harness import Call
from harness.talk import ask, status
from limnoria_copilot.core.log import Log
from limnoria_copilot.core.request import ConversationId
from limnoria_copilot.store import secrets, usage
from limnoria_copilot.store.state import Store

RELEASES = sorted(Path(__file__).with_name("released").glob("*/"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def test_the_tables_and_the_secret(release, tmp_path, monkeypatch):
    copy = shutil.copytree(release, tmp_path / "bot")
    store = Store(copy / "data" / "Copilot", Log(logging.getLogger("test")))
    (entry,) = store.audit.latest(10)
    assert (entry.asker, entry.action) == ("alice!~alice@127.0.0.1", "bot_command ping")
    monkeypatch.setattr(time, "time", lambda: entry.at)
    monkeypatch.setattr(
        usage, "today", datetime.datetime.fromtimestamp(entry.at, datetime.UTC).date
    )
    assert store.usage.history("total", 1)[0][0] > 3000
    ((token,),) = store.database.read("SELECT token FROM pages")
    assert store.pages.get(token).markdown.count("row") == 9
    ((source,),) = store.database.read("SELECT source FROM models")
    assert store.models.names(source) == ["scripted"]
    store.database.close()
    sealed = (copy / "conf" / "secret.txt").read_text().strip()
    secret = secrets.unseal(sealed, copy / "conf" / "Copilot.key", "githubToken")
    assert secret.text == "github_pat_only_a_fixture"


def test_a_bot_in_another_directory_goes_on_from_it(release, start_bot, model):
    bot = start_bot(copilot=False)
    shutil.copytree(release / "data", bot.data_dir, dirs_exist_ok=True)
    alice, bob, owner = map(bot.person, ("alice", "bob", "owner"))
    owner.say("bot", "load Copilot")
    owner.expect("succeeded")
    assert "held for alice" in status(alice)
    assert "pineapple" in ask(alice, model, "what fruit?").text
    assert "pineapple" in ask(owner, model, "and me?", Call("search", query="remember")).text
    assert "They spoke of quince." in ask(owner, model, "what fruit?", target="bot").text
    bob.say("#chan", "bot: hi")
    bob.expect("You have opted out")


def test_clear_takes_the_text_out_of_old_actions_and_hides_no_command(release, tmp_path):
    directory = shutil.copytree(release, tmp_path / "bot") / "data" / "Copilot"
    actions = {
        "run: rm -rf build": "run: rm -rf build",
        "run: cat > a.txt <<END\nprivate words\nEND": "run: cat > a.txt <<END",
        "edit src/a b.py": "edit src/a b.py",
        "tell bob: private words": "tell",
        "open https://example.org/?q=private": "open",
    }
    with contextlib.closing(sqlite3.connect(directory / "state.sqlite3")) as old, old:
        [(place,)] = old.execute("DELETE FROM audit RETURNING place")
        rows = [(time.time(), place, action) for action in actions]
        old.executemany("INSERT INTO audit VALUES (NULL, ?, ?, 'alice', '', ?, 1)", rows)
    store = Store(directory, Log(logging.getLogger("test")))
    assert {entry.action for entry in store.audit.latest(10)} == set(actions)
    store.audit.erase(ConversationId.of(place))
    assert {entry.action for entry in store.audit.latest(10)} == set(actions.values())
