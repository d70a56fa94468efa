"""The sweep's inputs. Each size is a pair: small, then large."""

import contextlib
import datetime
import sqlite3
import time

MEMBERS = (10, 2000)
BUFFER = (10, 500)
CONVERSATIONS = (1, 1000)
TURNS = (5, 500)
DAYS = (1, 90)
AUDITED = (10, 50_000)
MODELS = (5, 500)
FILES = (10, 2000)
NOTES = (5, 490)
PAGES = (10, 2000)
TEXT = (10_000, 1_000_000)

_SECTION = """\
## Step {n}

The **parser** reads record {n} and hands it to `check`, which [the guide](https://example.org) \
describes. Nothing is written until every field has passed.

- Fields that are missing get their default.
- Fields that are *unknown* are reported once.

```python
def check_{n}(record):
    return all(field in SCHEMA for field in record)
```

"""
_FUNCTION = "def scale_{n}(value):\n    return value * {n}\n\n\n"
_PARAGRAPH = "<p>Record {n} is read by the parser, which writes nothing until it has passed.</p>\n"


def span(sizes, what):
    return f"{sizes[0]:,} → {sizes[1]:,} {what}"


def markdown(size):
    return _repeat(_SECTION, size)


def source(size):
    return _repeat(_FUNCTION, size)


def html(size):
    return f"<html><title>Records</title><article>{_repeat(_PARAGRAPH, size)}</article></html>"


def fill_workspace(root, large):
    for number in range(FILES[large]):
        path = root / f"package{number // 50}" / f"module{number}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(source(2000))
    (root / "long.py").write_text(f"LEVEL = 0\n{source(TEXT[large])}")


def manual(large):
    parts = [f"# Part {n}\n\n{_SECTION.format(n=n)}" for n in range(1, PAGES[large])]
    return ["# Ports\n\nThe frobnicator daemon listens on port 7100.\n", *parts]


def fill_database(data_dir, large):
    """Usage for every conversation on every day before today, and an audit trail."""
    today = datetime.datetime.now(datetime.UTC).date()
    people = [f"person test member{number}@people.test" for number in range(CONVERSATIONS[large])]
    usage = [
        (account, str(today - datetime.timedelta(ago)))
        for ago in range(1, DAYS[large] + 1)
        for account in ("total", "direct", "channel test #chan", *people)
    ]
    actions = [(time.time(), f"run make test{number}") for number in range(AUDITED[large])]
    path = data_dir / "Copilot" / "state.sqlite3"
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.executemany("INSERT INTO usage VALUES (?, ?, 5000, 0)", usage)
        database.executemany(
            "INSERT INTO audit (at, place, asker, decider, action, allowed) "
            "VALUES (?, 'test #work', 'owner', 'owner', ?, 1)",
            actions,
        )


def _repeat(template, size):
    parts, length = [], 0
    while length < size:
        parts.append(template.format(n=len(parts)))
        length += len(parts[-1])
    return "".join(parts)
