"""Things that tests often have people do."""

import contextlib
import re
import sqlite3
import uuid

from .waiting import wait_for

ASKS = r"(\w\d\d) needs @copilot approve"


def ask(person, model, text, *steps, target="#chan"):
    """Has the model take `steps` and then answer. Returns its last request."""
    token = f"done-{uuid.uuid4().hex[:8]}"
    model.script(*steps, token)
    person.say(target, f"{person.bot}: {text}" if target.startswith("#") else text)
    person.expect(token)
    idle(person, target)
    return model.requests[-1]


def approve(person, pattern="", how="approve", *, target="#chan", **options):
    """Decides on the next action that fits `pattern`, by its id. Returns its line."""
    line = person.expect(f"{ASKS}.*{pattern}", **options).text
    verb, _space, rest = how.partition(" ")
    person.say(target, f"@copilot {verb} {re.search(ASKS, line)[1]} {rest}")
    return line


def status(person, target="#chan"):
    person.say(target, "@copilot status")
    return person.expect("State: ").text


def idle(person, target="#chan"):
    """Waits until no task runs there."""
    wait_for(
        lambda: (
            not re.search(
                r"working|waiting for a[np]\w+ (of [a-z]\d|ans)|queue", status(person, target)
            )
        )
    )


def settled(bot):
    """Waits until a kill would find no request unanswered."""
    wait_for(lambda: not rows(bot, "tasks WHERE state != 'held'"))


def rows(bot, table):
    with contextlib.closing(sqlite3.connect(bot.data_dir / "Copilot" / "state.sqlite3")) as store:
        return store.execute(f"SELECT * FROM {table}").fetchall()


def configure(owner, name, value, channel=None):
    scope = f"channel test {channel} " if channel else ""
    owner.say(owner.bot, f"config {scope}plugins.Copilot.{name} {value}")
    owner.expect("succeeded")


def texts(person):
    return [message.text for message in person.heard]


def files_holding(directory, text):
    return [
        path
        for path in directory.rglob("*")
        if path.is_file() and not path.is_symlink() and text.encode() in path.read_bytes()
    ]
