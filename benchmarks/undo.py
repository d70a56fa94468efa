"""What recording a task's changes costs: PYTHONPATH=tests python -m benchmarks.undo [files]"""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

from .targets import in_process  # noqa: F401

# isort: split
from limnoria_copilot.workspace import patches, undo
from limnoria_copilot.workspace.changes import Recorder
from limnoria_copilot.workspace.journal import Journal

FILE_BYTES = 4000
PER_DIRECTORY = 20


@contextlib.contextmanager
def timed(label):
    start = time.perf_counter()
    yield
    print(f"{label:42}{(time.perf_counter() - start) * 1000:8.0f} ms")


def change(recorder, path, *, command):
    recorder.watch([] if command else [f"0/{path.name}"], everything=command)
    path.write_text(f"{os.urandom(8).hex()}\n{path.read_text()}")
    recorder.watch([], everything=False)


def measure(home, count):
    root, stem = home / "workspace", home / "data" / "journal"
    for number in range(count):
        directory = root / str(number // PER_DIRECTORY)
        directory.mkdir(parents=True, exist_ok=True)
        (directory / f"{number}.py").write_text(os.urandom(FILE_BYTES // 2).hex("\n", 25))
    # Files that have only just changed are read twice.
    time.sleep(2)
    path, recorder = root / "0" / "0.py", Recorder(stem, root, "")
    with timed("The first command in a conversation"):
        change(recorder, path, command=True)
    recorder.finish()
    recorder = Recorder(stem, root, "")
    with timed("A task's first edit"):
        change(recorder, path, command=False)
    with timed("A further edit"):
        change(recorder, path, command=False)
    with timed("A command"):
        change(recorder, path, command=True)
    with timed("The task's end"):
        recorder.finish()
    for label, use in (("diff", patches.of), ("undo", undo.undo)):
        with (
            timed(label),
            contextlib.closing(Journal(stem, root)) as journal,
            journal.transaction(),
        ):
            use(journal, journal.change())
    print(f"{sum(each.stat().st_size for each in stem.parent.iterdir()) / 1e6:.0f} MB on disk")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        measure(Path(home).resolve(), int(sys.argv[1]) if sys.argv[1:] else 50_000)
