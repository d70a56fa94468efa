"""The sweep's inputs. Each size is a pair: small, then large."""

MEMBERS = (10, 2000)
BUFFER = (10, 500)
CONVERSATIONS = (1, 1000)
TURNS = (5, 500)
DAYS = (1, 90)
AUDITED = (10, 50_000)
MODELS = (5, 500)
FILES = (10, 2000)
RECORDED = (500, 50_000)
THREADS = (2, 200)
JOBS = (2, 20)
NOTES = (5, 500)
PAGES = (10, 5000)
LINES = (1000, 1_000_000)
QUESTIONS = (10, 10_000)
REMINDERS = (10, 10_000)
OFFERED = (1, 64)
RESULTS = (3, 1000)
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


def fill_workspace(root, files, size=2000):
    text = source(size)
    for number in range(files):
        path = root / f"package{number // 50}" / f"module{number}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"NUMBER = {number}\n{text}")


def manual(large):
    parts = [f"# Part {n}\n\n{_SECTION.format(n=n)}" for n in range(1, PAGES[large])]
    return ["# Ports\n\nThe frobnicator daemon listens on port 7100.\n", *parts]


def _repeat(template, size):
    parts, length = [], 0
    while length < size:
        parts.append(template.format(n=len(parts)))
        length += len(parts[-1])
    return "".join(parts)
