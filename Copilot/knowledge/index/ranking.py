"""Scores the passages of one collection.

A score is BM25 as a share of what the whole query weighs in that collection, so scores of large
and small collections compare. The newest passages of each term, and those that have several of
the common ones, make a shortlist; only that is read and scored in full.
"""

import heapq
import math
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

from .query import SLIGHT, Query
from .reading import Shelf, Stored
from .terms import HEADING, NAME, PROMINENT

# Of a collection with fewer passages, every match is counted.
LARGE = 1000
# What one search may read, over all of its large collections.
_POSTINGS = 3000
_SHORTLIST = 48
_MEETINGS = 24
# How often a shortlist is drawn again, each time longer, when the asker may not see it.
_DRAWS = 4
# A collection counts as if it also had this many passages about other things. Otherwise no word
# would be rare among three notes.
_UNSEEN = 100
_SATURATION = 1.2
_LENGTH = 0.5
_CHAT_LENGTH = 0.3
_HEADING = 0.5
_GRAMMAR = 0.8
# For a word that is a passage's whole heading, however common it is elsewhere.
_NAME = 2.0
# The share of its score that a line gives to the one that is so many lines later.
_NEIGHBOURS = {1: 0.45, -1: 0.25, 2: 0.2, -2: 0.1}
# In a busy channel an answer comes later, and starts with the asker's nick.
_REPLY = 0.6
_REPLY_LINES = 20
_REPLIED_TO = 4
_ADDRESSEE = re.compile(r"@?([^\s:,]+)[:,]")
_NAMED_SPEAKER = 1.7
_NAMED_MONTH = 1.5
# What the model's likeness adds to a score, from where unrelated texts end.
_LIKENESS = 3.2
_UNRELATED = 0.15


@dataclass(eq=False)
class Match:
    shelf: Shelf
    stored: Stored
    # The passages whose terms gave it its score: itself, and lines around it.
    owed_to: list[int]
    score: float = 0
    # The share of the query's weight that it has.
    cover: float = 0
    # Of the terms that name a subject: how many it has, their share, and if one is prominent.
    subjects: int = 0
    cover_of_subjects: float = 0
    about: bool = False
    # Its whole heading is a word of the query.
    named: bool = False
    likeness: float = 0
    # The line that it is shown with, if it is there mainly for that line's sake.
    beside: int | None = None


class Ranking:
    def __init__(self, shelf: Shelf, query: Query, share: float) -> None:
        """`share` is its part of what the search may read."""
        self.shelf, self._query = shelf, query
        self._shortlist = max(int(_SHORTLIST * math.sqrt(share)), 12)
        self._rough: dict[int, float] = defaultdict(float)
        self._named: set[int] = set()
        self.weights: dict[str, float] = {}
        self.total = self.total_of_subjects = 0.0
        each = int(_POSTINGS * share) // max(len(query.weights.keys() - query.extras), 4)
        self._survey(max(each, 20) if shelf.count > LARGE else LARGE)

    def matches(self, likeness: Mapping[int, float]) -> list[Match]:
        """`likeness` has the passages that are nearest in meaning, if the model knows any."""
        found = self.shelf.passages(likeness)
        ranked = sorted(self._rough, key=self._rough.__getitem__, reverse=True)
        for draw in range(_DRAWS):
            wanted = self._shortlist * 3**draw
            ids = ranked[:wanted]
            drawn = self.shelf.passages(ids)
            if 2 * len(drawn) >= self._shortlist or len(ids) < wanted:
                break
        found |= drawn
        matches = {id: self._match(stored) for id, stored in found.items()}
        # So that the last of the nearest gain no more than those that just missed the list.
        cut_off = min(likeness.values()) if 0 < len(likeness) < self.shelf.count else 0
        least = max(cut_off, _UNRELATED)
        for id, alike in likeness.items():
            if match := matches.get(id):
                match.score += _LIKENESS * max(alike - least, 0)
                match.likeness = alike
        if self.shelf.chat:
            self._spread(matches)
        for match in matches.values():
            match.score *= self._circumstances(match.stored)
        return [match for match in matches.values() if match.score]

    def _survey(self, most: int) -> None:
        """Weighs the terms, and gives the passages that have them a rough score."""
        shelf, query = self.shelf, self._query
        postings = shelf.matching(([term] for term in query.weights), most)
        common = set()
        for (term, weight), ids in zip(query.weights.items(), postings, strict=True):
            count: float = len(ids)
            if count == most:
                count = max(most, most * shelf.count / (shelf.last - ids[-1] + 1))
                common.add(term)
            if shelf.chat:
                # Chat's own counts show which words are everyday ones.
                weight = math.sqrt(weight)
            weight *= math.log((shelf.count + _UNSEEN) / (max(count, 1) + shelf.count / 1e4))
            self.total += 0 if term in query.extras else weight
            self.total_of_subjects += weight if term in query.subjects else 0
            if ids:
                self.weights[term] = weight
                self._credit(ids, weight)
        self.total = self.total or sum(self.weights.values()) or 1
        self._survey_older(common, dict(zip(query.weights, postings, strict=True)), most)
        if not shelf.chat:
            self._survey_headings(most // 2)

    def _survey_headings(self, most: int) -> None:
        shelf, query = self.shelf, self._query
        terms = heapq.nlargest(6, self.weights, key=self.weights.__getitem__)
        # A large manual has a section for every common word.
        names = query.subjects.intersection(terms) if shelf.count > LARGE else query.keywords
        self._named = set().union(*shelf.matching(([NAME + term] for term in names), _MEETINGS))
        self._credit(self._named, _NAME)
        if len(self._rough) > self._shortlist:
            prominent = shelf.matching(([PROMINENT + term] for term in terms), most)
            for term, ids in zip(terms, prominent, strict=True):
                self._credit(ids, self.weights[term])

    def _survey_older(self, common: set[str], postings: dict[str, list[int]], most: int) -> None:
        """Credits the common terms to passages beyond their newest, where several terms meet."""
        rarest = heapq.nlargest(4, self.weights, key=self.weights.__getitem__)
        groups = [pair for pair in map(list, combinations(rarest[:3], 2)) if common & {*pair}]
        older: dict[str, set[int]] = defaultdict(set)
        while groups:
            found = self.shelf.matching(groups, _MEETINGS)
            for group, ids in zip(groups, found, strict=True):
                for term in group:
                    older[term].update(id for id in ids if id < postings[term][-1])
            # Only where there were too many does one more term tell them apart.
            size = len(groups[0])
            groups = [rarest[: size + 1]] * (len(found[0]) == _MEETINGS and size < len(rarest))
        for term, passages in older.items():
            self._credit(passages, self.weights[term])

    def _credit(self, ids: Iterable[int], weight: float) -> None:
        rough = self._rough
        for id in ids:
            rough[id] += weight

    def _match(self, stored: Stored) -> Match:
        slope = _CHAT_LENGTH if self.shelf.chat else _LENGTH
        damping = _SATURATION * (1 - slope + slope * stored.length / self.shelf.mean_length)
        match = Match(self.shelf, stored, owed_to=[stored.id])
        has = set(stored.terms.split())
        for term, weight in self.weights.items():
            if term in has:
                count = stored.terms.count(f" {term} ")
                share = weight / self.total
                match.cover += share
                match.score += share * count * (_SATURATION + 1) / (count + damping)
                if HEADING + term in has:
                    match.score += share * _HEADING / math.sqrt(stored.terms.count(HEADING))
                if self._query.weights[term] > SLIGHT:
                    match.subjects += 1
                    match.cover_of_subjects += weight / (self.total_of_subjects or self.total)
                    match.about |= PROMINENT + term in has
        if stored.id in self._named:
            match.named = True
            match.score += _NAME / self.total
        if match.score:
            shared = len(self._query.grammar & has)
            match.score += _GRAMMAR * shared / (1 + damping) / self.total
        return match

    def _spread(self, matches: dict[int, Match]) -> None:
        """A line that matches makes those around it, and the replies to it, worth reading."""
        best = heapq.nlargest(self._shortlist // 2, matches.values(), key=lambda match: match.score)
        reach = {
            match.stored.id: range(-2, 1 + (_REPLY_LINES if rank < _REPLIED_TO else 2))
            for rank, match in enumerate(best)
        }
        near = self.shelf.passages({id + step for id, steps in reach.items() for step in steps})
        gifts = []
        for match in best:
            id, speaker = match.stored.id, match.stored.passage.speaker.casefold()
            for step in reach[id]:
                if line := near.get(id + step):
                    to = _ADDRESSEE.match(line.passage.text)
                    reply = step > 0 and to and to[1].casefold() == speaker
                    if share := _REPLY if reply else _NEIGHBOURS.get(step):
                        gifts.append((line, share * match.score, id))
        for line, gift, giver in gifts:
            taker = matches[line.id] = matches.get(line.id) or self._match(line)
            if taker.beside is None and gift > taker.score:
                taker.beside = giver
            taker.score += gift
            taker.owed_to.append(giver)

    def _circumstances(self, stored: Stored) -> float:
        passage, months = stored.passage, self._query.months
        in_month = months and passage.at and time.gmtime(passage.at).tm_mon in months
        by_speaker = passage.speaker and self._query.names(passage.speaker)
        return (_NAMED_MONTH if in_month else 1) * (_NAMED_SPEAKER if by_speaker else 1)
