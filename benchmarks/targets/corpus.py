"""Reads the #ubuntu logs of Kummerfeld and others (ACL 2019), with the facts and questions that
were taken from them, and searches them with plain BM25."""

import json
import re
import sqlite3
import zlib
from collections import Counter

from .in_process import Passage

_LINE = re.compile(r"\[\d\d:\d\d\] <([^>]+)> (.*)")
_SOCIAL = re.compile(
    r"\b(hi|hello|hey|thanks?|thx|ty|lol|haha|hehe?|bye|morning|night|welcome|np|cheers|brb"
    r"|cool|nice|wow|sorry|ok|okay|yeah)\b|[:;]-?[)D]",
    re.IGNORECASE,
)


def facts(folder):
    sections = re.split(r"^## (.*)\n", (folder / "faq.md").read_text(), flags=re.MULTILINE)[1:]
    return [
        Passage(text.strip(), title)
        for title, text in zip(sections[::2], sections[1::2], strict=True)
    ]


def questions(folder):
    rows = map(json.loads, (folder / "questions.jsonl").read_text().splitlines())
    return [(row["question"], row["heading"]) for row in rows]


def held_out(text):
    """The half that the ranking was not tuned on."""
    return zlib.crc32(text.encode()) % 2 == 1


def logs(folder, part="*"):
    """Each log's path, and its lines by their numbers."""
    for path in sorted(folder.glob(f"{part}/*.ascii.txt")):
        lines = enumerate(map(_LINE.match, path.read_text().split("\n")))
        yield path, {n: Passage(line[2], at=n + 1, speaker=line[1]) for n, line in lines if line}


def answers(path, lines):
    """Each question of a log with each line by someone else that is annotated as its answer."""
    links = path.with_name(path.name.replace("ascii", "annotation")).read_text().splitlines()
    for link in links:
        question, answer = (lines.get(int(number)) for number in link.split()[:2])
        if question and answer and "?" in question.text and question.speaker != answer.speaker:
            yield question, answer


def page(said, chance, sections):
    """Stretches of chat as a page of a manual, so that real questions have much to match."""
    title = " ".join(chance.choice(said).text.split()[:3])
    starts = (chance.randrange(len(said) - 14) for _ in range(sections))
    return [
        Passage(
            "\n".join(line.text for line in said[start : start + 14]),
            f"{title} > {' '.join(said[start].text.split()[-4:])}",
        )
        for start in starts
    ]


def commonest_words(said, count):
    words = Counter(word for line in said for word in re.findall(r"\w{4,}", line.text.lower()))
    return [word for word, _count in words.most_common(count)]


def small_talk(folder, part="*"):
    """Lines of up to six words with a greeting, thanks or the like, less the nicks in them.
    A rule picks them, so some do name a subject: "ok, grub is installed"."""
    for _path, lines in logs(folder, part):
        nicks = {line.speaker.lower() for line in lines.values()}
        for line in lines.values():
            words = [word for word in line.text.split() if word.strip(":,.!?").lower() not in nicks]
            if len(words) <= 6 and _SOCIAL.search(text := " ".join(words)):
                yield text


class PlainBm25:
    """FTS5 as it comes, asked for any of the query's words. Its hits pay for no frame."""

    def __init__(self, passages):
        self._passages = passages
        self._db = sqlite3.connect(":memory:")
        self._db.execute("CREATE VIRTUAL TABLE plain USING fts5(text, content='')")
        self._db.executemany(
            "INSERT INTO plain (rowid, text) VALUES (?, ?)",
            enumerate(f"{each.title} {each.speaker} {each.text}" for each in passages),
        )

    def search(self, query, room=3000):
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)) or '""'
        found = []
        for (number,) in self._db.execute(
            "SELECT rowid FROM plain WHERE plain MATCH ? ORDER BY rank LIMIT 100", (words,)
        ):
            passage = self._passages[number]
            room -= len((passage.title + passage.speaker + passage.text).encode())
            if room < 0:
                break
            found.append(passage)
        return found
