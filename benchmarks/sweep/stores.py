"""Fills a bot's databases before the plugin is loaded, with what would take months to gather."""

import contextlib
import dataclasses
import datetime
import itertools
import logging
import random
import time

from ..talk import chat
from ..targets import in_process  # noqa: F401  (it gives Limnoria a home first)
from .inputs import AUDITED, CONVERSATIONS, DAYS, LINES, NOTES, QUESTIONS, REMINDERS

# isort: split
from limnoria_copilot.core.audience import ANYONE
from limnoria_copilot.core.knowledge import Note, Source
from limnoria_copilot.core.log import Log
from limnoria_copilot.core.passage import Passage
from limnoria_copilot.core.reminder import Reminder
from limnoria_copilot.core.request import ConversationId
from limnoria_copilot.intake.parties import party
from limnoria_copilot.knowledge.index import writing
from limnoria_copilot.knowledge.index.file import IndexFile
from limnoria_copilot.knowledge.index.records import spell_passage
from limnoria_copilot.reminders.limits import PER_CONVERSATION
from limnoria_copilot.store.erasures import collection
from limnoria_copilot.store.gaps import Gap
from limnoria_copilot.store.state import Store

HERE = ConversationId("test", "#chan")
HISTORY_DAYS = 365
_QUESTIONS_IN_A_CHANNEL = 500
# Cutting a line into terms is the slow part, so this many lines come round again.
_DIFFERENT_LINES = 20_000
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
_WORDS = ["".join(parts) + "x" for parts in itertools.product(_SYLLABLES, repeat=2)]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
COMMON_WORDS = " ".join(_WORDS[:4])


def spending(world):
    """Everyone has used two models on every day before today."""
    today = datetime.datetime.now(datetime.UTC).date()
    days = [str(today - datetime.timedelta(ago + 1)) for ago in range(world.pick(*DAYS))]
    nicks = world.members[: world.pick(*CONVERSATIONS)]
    with _store(world) as store, store.database.transaction():
        write, here = store.database.write, f"channel {HERE.key}"
        for day in days:
            for account in ("total", "direct", here, *(f"person {_key(each)}" for each in nicks)):
                write("INSERT INTO usage VALUES (?, ?, 5000, 0)", account, day)
            for nick, (account, model) in itertools.product(nicks, ((here, "a"), ("direct", "b"))):
                write(
                    "INSERT INTO spending VALUES (?, ?, ?, ?, 'answer', ?, 900, 800, 0, 100, 0)",
                    *(day, account, _key(nick), model, nick),
                )


def audit(world):
    with _store(world) as store, store.database.transaction():
        for number in range(world.pick(*AUDITED)):
            store.audit.add(HERE, "owner", "owner", f"run make test{number}", allowed=True)


def questions(world):
    dice, now = random.Random(0), time.time()
    with _store(world) as store, store.database.transaction():
        for number in range(world.pick(*QUESTIONS)):
            where = _channel(number // _QUESTIONS_IN_A_CHANNEL)
            store.recordings.keep(where, HISTORY_DAYS)
            words = _words(dice)
            text = f"how do I {' '.join(words)}?"
            store.gaps.add(where, Gap(now - number, text, frozenset(words), (_key("member0"),)))


def reminders(world):
    """Each channel has room for one more. Every other one waits for its recipient to speak."""
    now = time.time()
    with _store(world) as store:
        for number in range(world.pick(*REMINDERS)):
            where, nick = _channel(number // (PER_CONVERSATION - 1)), f"away{number // 5}"
            keys, waits = (_key(nick),), bool(number % 2)
            who = party("test", f"{nick}!{nick}@people.test", keys)
            due = now if waits else now + 86400 + number
            each = Reminder(where, f"water plant {number}", who, who, keys, now, due)
            store.reminders.add(dataclasses.replace(each, is_memo=waits, waiting=waits))


def notes(world):
    """There is room for one more."""
    with _store(world) as store:
        for number in range(world.pick(*NOTES) - 1):
            text, keys = f"build {number} is kept on shelf {number}", (_key("member0"),)
            store.notes.add(HERE, Note(text, time.time(), "member0", keys, True, ANYONE))


def lines(world):
    """One every ten seconds, until now."""
    dice, count = random.Random(0), world.pick(*LINES)
    said = [
        Passage(f"{text} {' '.join(_words(dice))}", speaker=nick, keys=(_key(nick),))
        for nick, text in chat(world.members, min(count, _DIFFERENT_LINES))
    ]
    entries, now = list(map(writing.entry, said)), time.time()
    with _store(world) as store:
        store.recordings.keep(HERE, HISTORY_DAYS)
    file = IndexFile(world.bot.data_dir / "Copilot" / "history.sqlite3")
    with contextlib.closing(file), file.writing() as db:
        number = writing.ensure(db, collection(Source.HISTORY, HERE))
        for left in range(count, 0, -len(said)):
            dated = [
                entry._replace(at=at, passage=spell_passage(dataclasses.replace(line, at=at)))
                for at, line, entry in zip(itertools.count(now - 10 * left, 10), said, entries)
            ]
            writing.add(db, number, None, dated)


@contextlib.contextmanager
def _store(world):
    store = Store(world.bot.data_dir / "Copilot", Log(logging.getLogger(__name__)))
    with contextlib.closing(store.database):
        yield store
        assert store.database.saving


def _channel(number):
    return ConversationId("test", f"#chan{number or ''}")


def _key(nick):
    return f"test {nick}@people.test"


def _words(dice):
    """As in any language, a few are common and most are rare."""
    return dice.choices(_WORDS, cum_weights=_ZIPF, k=5)
