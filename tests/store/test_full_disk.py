"""What ended while the disk was full must not come back at the next start."""

import contextlib
import logging

import pytest
from limnoria_copilot.core.audience import ANYONE
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.core.failures import Cause
from limnoria_copilot.core.job import Job, Stage
from limnoria_copilot.core.log import Log
from limnoria_copilot.core.reminder import Party, Reminder
from limnoria_copilot.core.request import ConversationId, Unfinished
from limnoria_copilot.core.status import Plan
from limnoria_copilot.providers.failures import classify
from limnoria_copilot.store.state import Store

HERE = ConversationId("test", "#chan")
ANN = Party("ann!ann@host", ("test ann",))
JOB = Job(0, HERE, "#chan", ANN.hostmask, ANN.keys, ("fix it",), "/project", ANYONE)


@pytest.fixture
def open_store(tmp_path):
    with contextlib.ExitStack() as stack:

        def opened():
            store = Store(tmp_path, Log(logging.getLogger("test")))
            stack.callback(store.database.close)
            return store

        yield opened


@contextlib.contextmanager
def unwritable(store):
    store.database.read("PRAGMA query_only = ON")
    yield
    store.database.read("PRAGMA query_only = OFF")


@pytest.mark.parametrize(
    "afterwards",
    [lambda store: store.database.close(), lambda store: store.pages.prune()],
    ids=["an unload", "any write, and then a kill"],
)
def test_it_is_made_up_for(open_store, afterwards):
    store = open_store()
    tasks = [Unfinished(n, HERE, "#chan", ANN.hostmask, "ann", "", "", False, True) for n in (1, 2)]
    for task in tasks:
        store.tasks.add(task)
    merged, done = store.jobs.add(JOB), store.jobs.add(JOB)
    reminder = store.reminders.add(Reminder(HERE, "tea", ANN, ANN, ANN.keys, 0, 1, "", None))
    store.plans.propose(HERE, Plan("a11", "1. Think.", author="ann", words="")).shown.set()
    store.plans.propose(HERE, Plan("b11", "1. Think.", author="bo", words="")).shown.set()
    with unwritable(store):
        store.plans.propose(HERE, Plan("b22", "1. Act.", author="bo", words="")).shown.set()
        store.tasks.answered(tasks[0])
        store.tasks.finish(1)
        store.tasks.reported(store.tasks.hold(tasks[1], "Out of time."))
        store.jobs.change(merged.id, stage=Stage.DONE)
        store.jobs.remove(merged.id)
        store.jobs.change(done.id, stage=Stage.DONE, told=True)
        assert not store.reminders.fired(reminder.id, None)
        store.plans.remove(HERE, "ann")
        store.closures.add(HERE)
    afterwards(store)
    store = open_store()
    assert not store.tasks.take_unreported("test")
    assert [task.id for task in store.tasks.held(HERE)] == [2]
    assert [(job.id, job.stage) for job in store.jobs.all()] == [(done.id, Stage.DONE)]
    assert not store.reminders.of(HERE)
    assert not store.plans.get(HERE)
    assert HERE in store.closures


def test_what_was_refused_stays_undone(open_store):
    store = open_store()
    with unwritable(store), pytest.raises(Trouble, match="can't save a job"):
        store.jobs.add(JOB)
    store.database.close()
    assert not open_store().jobs.all()


@pytest.mark.parametrize(
    ("status", "text", "cause"),
    [
        (None, "Failed to persist session events: I/O error: No space left on device", Cause.DISK),
        (500, "No space left on device", Cause.SERVER_FAULT),
    ],
)
def test_the_runtimes_full_disk_is_not_blamed_on_the_model(status, text, cause):
    assert classify(status, text, None).cause is cause


def test_a_request_that_was_taken_meanwhile_is_saved_late(open_store):
    store = open_store()
    tasks = [
        Unfinished(
            n, HERE, "#chan", ANN.hostmask, "ann", "go", "go", False, True, "", "bo", ("bo",)
        )
        for n in (1, 2, 3)
    ]
    with unwritable(store):
        for task in tasks:
            store.tasks.add(task)
        store.tasks.answered(tasks[1])
        store.tasks.finish(3)
    store.database.close()
    waiting, answered = open_store().tasks.take_unreported("test")
    assert waiting == ("queued", tasks[0])
    assert (answered[0], answered[1].text) == ("answered", "")


def test_a_reminder_follows_a_nick_that_changed_meanwhile(open_store):
    store = open_store()
    store.reminders.add(Reminder(HERE, "tea", ANN, ANN, ANN.keys, 0, 1, "", None))
    with unwritable(store):
        store.reminders.also_for("test ann", "test annie")
    store.database.close()
    (reminder,) = open_store().reminders.meant_for(["test annie"])
    assert reminder.recipient.keys == ("test ann", "test annie")
