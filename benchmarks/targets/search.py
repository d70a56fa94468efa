"""What the index finds and how fast, beside plain BM25.

PYTHONPATH=tests python -m benchmarks.targets.search FOLDER [WORKLOAD...] [--model FOLDER]
"""

import argparse
import contextlib
import dataclasses
import itertools
import random
import statistics
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

from harness import wait_for

from .. import report
from . import corpus
from .in_process import Index, load_model
from .row import HEADINGS, Row

LINES, PAGES, SECTIONS = 1_000_000, 5000, 5
UNRELATED = """\
who wrote Pride and Prejudice?
how do I make pancakes?
what's the longest river in Africa?
write a limerick about a goat
how much water do tomatoes need?
is it going to snow in Oslo?
how does compound interest work?
what's a good present for my grandmother?
why do cats purr?
how many players are on a rugby team?
what caused the first world war?
how do I tune a guitar?
where should I go on holiday?
what are the symptoms of flu?
how old is the universe?
can you explain photosynthesis?
which is heavier, gold or lead?
how do I ask for a raise?
what language do they speak in Peru?
how do I fix a leaking tap?""".splitlines()


def percent(share):
    return f"{share:.1%}"


@contextlib.contextmanager
def opened(embed, home=None):
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(
            Index(Path(home or folder), semantic=embed and (lambda: embed))
        ) as index,
    ):
        yield index


def settle(index):
    wait_for(lambda: not index.meanings or index.meanings.settled, timeout=600)


def facts(folder, model):
    passages, questions = corpus.facts(folder), corpus.questions(folder)
    texts = {passage.title: passage.text for passage in passages}
    plain = corpus.PlainBm25(passages)
    talk = list(filter(corpus.held_out, corpus.small_talk(folder)))

    def share_found(search, questions):
        return statistics.mean(
            any(passage.text == texts[heading] for passage in search(question))
            for question, heading in questions
        )

    for embed, target in [(None, 0.37)] + [(model, 0.5)] * bool(model):
        with opened(embed) as index:
            index.replace("docs", "faq.md", "1", passages)
            settle(index)
            extra = " with [semantic]" if embed else ""

            def search(query, strong=True, index=index):
                return [hit.passage for hit in index.search(query, ["docs"], strong=strong)]

            unseen = [each for each in questions if corpus.held_out(each[0])]
            for name, asked in ("held-out", unseen), ("all", questions):
                reference = ("plain BM25", share_found(plain.search, asked))
                share = share_found(search, asked)
                yield Row(
                    f"The helper's fact goes along{extra}, {name} {len(asked)} questions",
                    share,
                    unit=percent,
                    reference=reference,
                    target=f"{target:.0%}",
                    met=share >= target,
                )
                share = share_found(lambda query: search(query, strong=False), asked)
                yield Row("The same, by a search", share, unit=percent, reference=reference)
            for name, lines in ("lines of small talk", talk), ("unrelated questions", UNRELATED):
                share = statistics.mean(bool(search(line)) for line in lines)
                yield Row(f"Anything goes along{extra}, {len(lines)} {name}", share, unit=percent)


def replies(folder, _model):
    """Asks a log its own questions again. The evidence is the lines that answered them."""
    ours, theirs = [], []
    for path, lines in corpus.logs(folder, "dev"):
        plain = corpus.PlainBm25(list(lines.values()))
        with opened(None) as index:
            index.append("chat", lines.values())
            for question, answer in corpus.answers(path, lines):
                hits = index.search(question.text, ["chat"])
                ours.append(any(answer in hit.passages for hit in hits))
                theirs.append(answer in plain.search(question.text))
    yield Row(
        f"A search of a log finds the reply to a question, {len(ours)} replies",
        statistics.mean(ours),
        unit=percent,
        reference=("plain BM25", statistics.mean(theirs)),
    )
    with opened(None) as index:
        for _path, lines in corpus.logs(folder, "train"):
            index.append("chat", lines.values())
        talk = list(corpus.small_talk(folder, "dev"))
        for name, lines in ("lines of small talk", talk), ("unrelated questions", UNRELATED):
            share = statistics.mean(bool(index.search(x, ["chat"], strong=True)) for x in lines)
            yield Row(f"Any history goes along, {len(lines)} {name}", share, unit=percent)


def speed(folder, model):
    said = [line for _path, lines in corpus.logs(folder) for line in lines.values()]
    chance = random.Random(0)
    pages = [corpus.page(said, chance, SECTIONS) for _ in range(PAGES)]
    lines = [
        dataclasses.replace(line, at=at, keys=(f"net account:{line.speaker}",))
        for at, line in zip(range(1, LINES + 1), itertools.cycle(said))
    ]
    common = corpus.commonest_words(said, 150)
    queries = {
        "real questions": [question for question, _heading in corpus.questions(folder)],
        "common words": [" ".join(chance.sample(common, chance.randint(1, 8))) for _ in range(300)],
    }
    sections = list(itertools.chain(*pages))
    workloads = []
    for (where, collections, passages, target), (kind, asked) in itertools.product(
        [
            (f"{PAGES:,} pages", ["docs"], sections, 0.015),
            (f"those and {LINES:,} lines", ["docs", "chat"], sections + lines, 0.03),
        ],
        queries.items(),
    ):
        plain = _slow(corpus.PlainBm25(passages).search, asked[:20])
        workloads.append((f"{where}, {kind}", asked, collections, plain, target))

    def rows(index, extra):
        for name, asked, collections, plain, target in workloads:
            seconds = _slow(partial(index.search, strong=True), asked, collections)
            yield Row(
                f"Search{extra} in {name}, 95th percentile",
                seconds,
                reference=("plain BM25", plain),
                target=f"{target * 1000:.0f} ms",
                met=seconds <= target,
            )

    with tempfile.TemporaryDirectory() as home:
        with opened(None, home) as index:
            for number, page in enumerate(pages):
                index.replace("docs", str(number), "1", page)
            for start in range(0, LINES, 2000):
                index.append("chat", lines[start : start + 2000])
            # A bot does not hold these, and the garbage collector would walk them.
            del lines, passages
            yield from rows(index, "")
            with _indexing(index, pages):
                search = partial(index.search, strong=True)
                seconds = _slow(search, queries["real questions"], ["docs", "chat"])
            yield Row("The same for real questions, while pages are indexed", seconds)
            start = time.perf_counter()
            index.erase_person([f"net account:{said[0].speaker}"])
            yield Row("Erase one person from all that", time.perf_counter() - start)
            index.erase("more docs")
        if model:
            with opened(_on_queries_only(model), home) as index:
                settle(index)
                yield from rows(index, " with [semantic]")


def _on_queries_only(embed):
    """The model would read the pages for minutes, and any vectors take as long to search."""
    import numpy

    def stand_in(text):
        if threading.current_thread() is threading.main_thread():
            return embed(text)
        return numpy.random.default_rng().normal(0, 384**-0.5, 384)

    return stand_in


@contextlib.contextmanager
def _indexing(index, pages):
    done = threading.Event()

    def work():
        for number, page in enumerate(itertools.cycle(pages)):
            if done.is_set():
                return
            index.replace("more docs", str(number), "1", page)

    thread = threading.Thread(target=work)
    thread.start()
    yield
    done.set()
    thread.join()


def _slow(search, queries, *arguments):
    seconds = []
    for query in queries:
        start = time.perf_counter()
        search(query, *arguments)
        seconds.append(time.perf_counter() - start)
    return statistics.quantiles(seconds, n=20, method="inclusive")[-1]


WORKLOADS = {"facts": facts, "replies": replies, "speed": speed}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="has faq.md, questions.jsonl, train/ and dev/")
    parser.add_argument("workloads", nargs="*", help=f"of {', '.join(WORKLOADS)}")
    parser.add_argument("--model", type=Path, help="where to keep the model of [semantic]")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(WORKLOADS):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    model = options.model and load_model(options.model)
    rows = []
    for name in options.workloads or WORKLOADS:
        for row in WORKLOADS[name](options.folder, model):
            print(" | ".join(filter(None, row.cells())), file=sys.stderr)
            rows.append(row)
    print(f"{report.machine()}\n\n{report.table(HEADINGS, rows)}")


if __name__ == "__main__":
    main()
