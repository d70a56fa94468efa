import logging
import time

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.core.log import Log
from limnoria_copilot.core.request import ConversationId, ThreadId
from limnoria_copilot.store.state import Store
from limnoria_copilot.store.threads import Record

HERE = ConversationId("test", "#chan")
# What happened and what must still be done, rather than what was said; and a channel's notes,
# reminders and jobs.
KEPT = {"announced", "audit", "closed", "retired", "recordings", "notes", "note_numbers"}
KEPT |= {"volunteering", "volunteered", "reminders", "jobs"}


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path, Log(logging.getLogger("test")))
    yield store
    store.database.close()


def test_every_table_of_a_conversations_words_is_registered(store):
    database, tables = store.database, set()
    for (table,) in database.read("SELECT name FROM sqlite_schema WHERE type = 'table'"):
        columns = [row[1] for row in database.read(f"PRAGMA table_info({table})")]
        if "place" in columns:
            values = [HERE.key if column == "place" else 1 for column in columns]
            assert database.write(
                f"INSERT INTO {table} VALUES ({','.join('?' * len(values))})", *values
            )
            tables.add(table)
    store.eraser.erase(HERE)
    assert tables > KEPT
    assert {table for table in tables if database.read(f"SELECT 1 FROM {table}")} == KEPT


def test_it_is_all_or_nothing(store):
    store.threads.put(ThreadId(HERE), Record("session", summary="words"))
    store.eraser.register(lambda conversation: store.database.write("DELETE FROM missing"))
    with pytest.raises(Trouble, match="not erased"):
        store.eraser.erase(HERE)
    assert store.threads.get(ThreadId(HERE)).summary == "words"
    assert not store.threads.doomed()


def test_a_private_history_that_nobody_can_return_to_expires(store, monkeypatch):
    scopes = ("mask:gone", "user:gone", "account:alice")
    for each in (HERE, *(ConversationId("test", "", scope) for scope in scopes)):
        store.threads.put(ThreadId(each), Record(each.scope or "channel"))
    store.prune()
    assert not store.threads.doomed()
    later = time.time() + 2 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    store.prune()
    assert {each.session for each in store.threads.doomed()} == {"mask:gone", "user:gone"}


@pytest.mark.parametrize("written_meanwhile", [False, True])
def test_the_files_are_marked_again_only_for_what_came_meanwhile(store, written_meanwhile):
    store.threads.put(ThreadId(HERE), Record("session", summary="words"))
    store.eraser.begin(HERE)
    assert store.threads.get(ThreadId(HERE)) == Record()
    first = store.erasures.pending()
    if written_meanwhile:
        store.threads.put(ThreadId(HERE), Record(summary="last words"))
    store.eraser.erase(HERE)
    assert store.threads.get(ThreadId(HERE)) == Record()
    assert len(store.erasures.pending()) == len(first) * (1 + written_meanwhile) > 0


def test_the_files_are_marked_even_if_the_database_holds_nothing(store):
    store.eraser.erase(HERE)
    assert store.erasures.pending()
