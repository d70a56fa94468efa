"""Opt-outs, connections and bot users, each across a restart."""

import contextlib
import logging
import sqlite3
import time
from pathlib import Path

import pytest
from limnoria_copilot.core.log import Log
from limnoria_copilot.core.request import ConversationId
from limnoria_copilot.intake.users import BotUsers
from limnoria_copilot.store import connections, database
from limnoria_copilot.store.state import Store
from supybot import ircdb

ALICE, OTHER = ("net mask:1", "net web@gateway"), ("net mask:2", "net web@gateway")


@pytest.fixture
def restart(tmp_path):
    """Opens the store anew."""
    with contextlib.ExitStack() as stack:

        def reopen():
            stack.close()
            store = Store(tmp_path, Log(logging.getLogger("test")))
            stack.callback(store.database.close)
            return store

        yield reopen


def test_someone_else_opts_in_only_for_themselves(restart):
    optouts = restart().optouts
    optouts.add(ALICE)
    assert optouts.covers(OTHER)
    assert not optouts.remove(OTHER)
    optouts = restart().optouts
    assert (optouts.covers(ALICE), optouts.covers(OTHER)) == (True, False)
    optouts.add(OTHER)
    assert not optouts.remove(ALICE)
    assert (optouts.covers(ALICE), optouts.covers(OTHER)) == (False, True)
    assert optouts.remove(OTHER)
    assert not restart().optouts


@pytest.mark.parametrize(("who", "undone"), [(ALICE, True), (OTHER, False)])
def test_a_login_carries_an_opt_out_but_only_the_holders_can_undo_it(restart, who, undone):
    optouts, elsewhere = restart().optouts, ("net account:a", "net mask:3", "net a@home")
    optouts.add(ALICE)
    optouts.follow(who, ("net account:a", *who))
    optouts = restart().optouts
    assert optouts.covers(elsewhere)
    assert optouts.remove(elsewhere) == undone
    assert not optouts.covers(elsewhere)
    assert optouts.covers(ALICE) != undone


def test_a_connection_expires_and_its_opt_out_stays(restart, monkeypatch):
    store = restart()
    for number, keys in enumerate((ALICE, OTHER), 1):
        store.connections.put("net", f"mask:{number}", f"nick{number}", "web@gateway")
        (store.optouts.add if keys is ALICE else store.optouts.remove)(keys)
    store = restart()
    store.prune()
    assert store.is_reachable("net", "mask:1")
    assert not store.is_reachable("other", "mask:1")
    assert not store.optouts.covers(OTHER)
    later = time.time() + connections.KEPT_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    store.prune()
    store = restart()
    assert not store.is_reachable("net", "mask:1")
    assert store.is_reachable("net", "account:alice")
    assert store.database.read("SELECT * FROM opted_out") == [("", "net web@gateway")]
    assert store.database.read("SELECT * FROM opted_in") == []


@pytest.fixture
def users(monkeypatch):
    monkeypatch.setattr(ircdb, "users", ircdb.UsersDictionary())
    return ircdb.users


def register(users, name, password="secret"):
    user = users.newUser()
    user.name = name
    user.setPassword(password)
    user.addHostmask(f"*!{name}@{time.monotonic_ns()}")
    users.setUser(user)
    return user


@pytest.mark.parametrize("password", ["secret", None])
@pytest.mark.parametrize("loaded", [True, False])
def test_a_freed_name_and_id_make_another_user(restart, users, password, loaded):
    register(users, "first")
    store = restart()
    known = BotUsers(store.users)
    scope = known.scope(alice := register(users, "alice", password))
    users.delUser(alice.id)
    users.nextId -= 1
    stranger = register(users, "alice", password)
    assert stranger.id == alice.id
    if not loaded:
        store = restart()
        known = BotUsers(store.users)
    assert known.user(scope) is None
    assert known.scope(stranger) != scope
    assert not store.is_reachable("net", scope)
    assert store.is_reachable("net", known.scope(stranger))


def test_a_user_stays_the_same_through_new_names_and_passwords(restart, users):
    known = BotUsers(restart().users)
    scope = known.scope(alice := register(users, "alice"))
    alice.setPassword("while loaded")
    known.review()
    alice.name = "alicia"
    known = BotUsers(restart().users)
    assert known.user(scope) is alice
    register(users, "newer")
    known.review()
    alice.setPassword("while unloaded")
    assert BotUsers(restart().users).user(scope) is alice


def test_an_unreadable_list_of_users_frees_nobody(restart, users):
    store = restart()
    scope = BotUsers(store.users).scope(register(users, "alice"))
    users.users.clear()
    BotUsers(store.users).review()
    assert store.is_reachable("net", scope)


def test_what_version_1_held_keeps_its_owners(tmp_path, restart, users):
    with contextlib.closing(sqlite3.connect(tmp_path / "state.sqlite3")) as old, old:
        old.executescript((Path(database.__file__).with_name("schema") / "1.sql").read_text())
        old.execute("PRAGMA user_version = 1")
        for place in ("net mask:ann!a@home", "net user:dev", "other user:dev", "net user:gone"):
            old.execute("INSERT INTO conversations VALUES (?, '', '', '', '', '', '', 0)", [place])
        old.execute(
            "INSERT INTO tasks VALUES"
            " (1, 'net', '#c', '', '#c', 'Cy!c@web', 'net c@web', 'go', 0, 1, '', 'held')"
        )
        old.executemany(
            "INSERT INTO optouts VALUES (?, ?)",
            [
                *(("net account:bob", "bob"), ("net b@home", "bob"), ("net e@web", "eve")),
                ("net joe/x!relay@bridge", "joe/x"),
            ],
        )
    dev, store = register(users, "Dev"), restart()
    known = BotUsers(store.users)
    assert known.scope(dev) == "user:dev"
    assert not store.is_reachable("net", "user:gone")
    assert known.scope(register(users, "gone")) != "user:gone"
    assert store.is_reachable("net", "mask:ann!a@home")
    assert store.tasks.held(ConversationId("net", "#c"))[0].person == "net mask:cy!c@web"
    assert store.optouts.nicks("net") == {"bob", "eve", "joe/x"}
    for keys in (
        ("net account:bob", "net b@home"),
        ("net mask:eve!e@web", "net e@web"),
        ("net joe/x!relay@bridge",),
    ):
        assert store.optouts.covers(keys[-1:])
        assert store.optouts.remove(keys)
    assert not store.optouts
