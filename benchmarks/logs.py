"""Requests made from chat logs in which each line is linked to the one that it answers.

The format is that of github.com/jkkummerfeld/irc-disentanglement: NAME.ascii.txt and
NAME.annotation.txt.
"""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

BUFFER = 500
_FIRST_ANNOTATED = 1000
_SAID = re.compile(r"\[(\d\d):(\d\d)\] (?:<([^>]+)> ?| \* (\S+) ?)(.*)")
_NICK = re.compile(r"[\w\[\]\\`^{|}-]+")


@dataclass
class Said:
    number: int
    at: float
    nick: str
    text: str
    is_request: bool = False


@dataclass
class Case:
    """A line, taken for a request, with the lines before it and the numbers of its discussion's."""

    line: Said
    buffer: list[Said]
    discussion: list[int]

    def as_it_was(self):
        return self.line.nick, self.line.text

    def to_the_bot(self):
        """Without the nicks, wherever they stand, and whatever opens the line as a nick would."""
        nicks = {said.nick.lower() for said in self.buffer}
        text = re.sub(r"^\S+[:,] ", "", self.line.text)
        return self.line.nick, _NICK.sub(lambda w: "" if w[0].lower() in nicks else w[0], text)

    def without_words(self):
        return self.line.nick, "any idea?"

    def by_a_bystander(self):
        """From the latest speaker who is in another discussion, which competes for the room."""
        inside = {said.nick for said in self.buffer if said.number in self.discussion}
        others = (said.nick for said in reversed(self.buffer) if said.nick not in inside)
        return next(others, "bystander"), f"help {self.line.nick.lower()}"


def folder(name):
    """For argparse."""
    if not any(Path(name).glob("*.annotation.txt")):
        raise argparse.ArgumentTypeError(f"{name} holds no *.annotation.txt")
    return Path(name).absolute()


def cases(folder, earlier=3):
    """Those with at least so many `earlier` lines in their discussion."""
    for path in sorted(folder.glob("*.annotation.txt")):
        log = list(_said(path))
        roots, discussions = _roots(path), {}
        for at, line in enumerate(log):
            if line.number not in roots:
                continue
            discussion = discussions.setdefault(roots[line.number], [])
            if line.number >= _FIRST_ANNOTATED and len(discussion) >= earlier:
                yield Case(line, log[max(0, at - BUFFER) : at], discussion[:])
            discussion.append(line.number)


def replay(folder, *, every_line=False):
    """Each log's annotated lines, after a buffer's worth of earlier ones. Whoever opens a
    discussion with a question is an asker, and each of their questions in it is a request, or
    with `every_line` all that they say in it."""
    for path in sorted(folder.glob("*.annotation.txt")):
        roots, askers = _roots(path), {}
        for line in _said(path):
            if line.number >= _FIRST_ANNOTATED and line.number in roots:
                if roots[line.number] == line.number and "?" in line.text:
                    askers[line.number] = line.nick
                line.is_request = askers.get(roots[line.number]) == line.nick and (
                    every_line or "?" in line.text
                )
            if _FIRST_ANNOTATED - BUFFER <= line.number <= max(roots):
                yield line


def whole(folder):
    """Each log's lines, and for those that are annotated the first line of their discussion."""
    for path in sorted(folder.glob("*.annotation.txt")):
        roots = {line: root for line, root in _roots(path).items() if line >= _FIRST_ANNOTATED}
        yield list(_said(path)), roots


def _said(annotation):
    path, minutes = annotation.with_name(annotation.name.replace(".annotation.", ".ascii.")), 0
    for number, line in enumerate(path.read_text().split("\n")):
        if found := _SAID.fullmatch(line):
            hour, minute, nick, actor, text = found.groups()
            # Some logs have a clock of twelve hours.
            minutes += (int(hour) * 60 + int(minute) - minutes) % 720
            yield Said(number, minutes * 60.0, nick or actor, f"/me {text}" if actor else text)


def _roots(path):
    """For each linked line, the first line of its discussion."""
    parents = {}

    def root(number):
        while parents.setdefault(number, number) != number:
            number = parents[number]
        return number

    for link in path.read_text().splitlines():
        first, second = sorted(root(int(number)) for number in link.split()[:2])
        parents[second] = first
    return {number: root(number) for number in parents}
