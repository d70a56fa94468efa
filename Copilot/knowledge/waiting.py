"""Follows a channel's questions until someone takes them up. In doubt, someone has. Pure."""

import re
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from . import wordlists
from .questions import is_question
from .talk import Word, name_of, stem_of, words_of

_PLAIN = frozenset(words_of(wordlists.GRAMMAR + wordlists.PLEASANTRIES + wordlists.EVERYDAY))
_SOLVED = re.compile(
    r"\b(?:nvm|nm|never ?mind|solved|resolved|fixed|sorted|figured|worked|(?:got|found|did) it"
    r"|works now|working now|(?:it|that) works|ignore|disregard|forget it|thanks?|thx|ty|ah+a?)\b",
    re.IGNORECASE,
)
_GREETING = re.compile(r"\W*(?:hi|hello|hey|(?:good )?(?:morning|evening))\b(?:\W+\w+)?\W*", re.I)
_YOU = re.compile(r"\b(?:you|your|u)\b", re.IGNORECASE)
_OF_YOU = re.compile(r"(?<!how )\b(?:are|were|did|do|have) (?:you|u)\b", re.IGNORECASE)
# Those who have just named someone, or been named, are talking to each other.
_TALKING_SECONDS = 300
# So many lines after a question may answer it without a word in common.
_NEAR = 3
# A shorter question leans on what was said before.
_LEAST_WORDS = 4
# A question with as many subjects is a new one, rather than one in return.
_OWN_SUBJECTS = 2
# Enough of a word to match its other forms.
_ROOT = 5
_MOST_OPEN = 100
_MOST_OF_ONE = 3
_MOST_SPEAKERS = 1000

T = TypeVar("T")


@dataclass(eq=False)
class Question(Generic[T]):
    asker: Word
    at: float
    subjects: frozenset[Word]
    line: T
    # How many of other people's lines have come since.
    passed: int = 0


class Waiting(Generic[T]):
    """It keeps the open questions, oldest first, and no word of any other line."""

    def __init__(self) -> None:
        self.open: list[Question[T]] = []
        # By each word that may name them.
        self._speakers: OrderedDict[Word, Word] = OrderedDict()
        self._talking: OrderedDict[Word, float] = OrderedDict()

    def hear(
        self, nick: str, text: str, at: float, is_member: Callable[[str], bool], *, own: bool
    ) -> None:
        """Takes every line. The bot's `own` bear only on those whom they name."""
        speaker, words = name_of(nick), words_of(text)
        named = self._named(text, words, is_member) - {speaker}
        for name in (speaker, *named) if named else ():
            _remember(self._talking, name, at)
        if not own:
            _remember(self._speakers, stem_of(nick), speaker)
            _remember(self._speakers, speaker, speaker)
        if not self.open:
            return
        subjects = _subjects(words)
        stands_alone = _GREETING.fullmatch(text) or (
            is_question(text) and len(subjects) >= _OWN_SUBJECTS and not _YOU.search(text)
        )

        def takes_up(question: Question[T]) -> bool:
            if question.asker == speaker:
                return bool(named or _SOLVED.search(text))
            question.passed += not own
            if named or own:
                return question.asker in named
            is_near = question.passed <= _NEAR and not stands_alone
            return is_near or not subjects.isdisjoint(question.subjects)

        self.open = [each for each in self.open if not takes_up(each)]

    def consider(self, nick: str, text: str, at: float, line: T) -> None:
        """Takes a line that it has just heard, if that is a question to the whole channel."""
        asker, words = name_of(nick), words_of(text)
        is_talking = asker in self._talking and at - self._talking[asker] < _TALKING_SECONDS
        # In a script without spaces, one word may be a sentence.
        is_whole = len(words) >= _LEAST_WORDS or not text.isascii()
        is_for_all = is_whole and is_question(text) and not _OF_YOU.search(text)
        if is_talking or not (is_for_all and (subjects := _subjects(words))):
            return
        theirs = [each.subjects for each in self.open if each.asker == asker]
        if len(self.open) < _MOST_OPEN and len(theirs) < _MOST_OF_ONE and subjects not in theirs:
            self.open.append(Question(asker, at, subjects, line))

    def close(self, question: Question[T]) -> bool:
        """Returns whether it was still open."""
        was_open = question in self.open
        if was_open:
            self.open.remove(question)
        return was_open

    def answered(self, question: Question[T], at: float) -> None:
        """The bot has. What its asker says next is likely meant for it, or about its answer."""
        self.open = [each for each in self.open if each.asker != question.asker]
        _remember(self._talking, question.asker, at)

    def _named(self, text: str, words: list[Word], is_member: Callable[[str], bool]) -> set[Word]:
        """Someone who has not spoken counts only at the line's start or end."""
        tokens = text.split()
        ends = (each.strip("@:,;.?!") for each in tokens[:1] + tokens[-1:])
        askers = {each.asker for each in self.open}
        # The stem of the_dude or ubuntu_user is more often an ordinary word.
        spoken = {
            name
            for place, word in enumerate(words)
            if (name := self._speakers.get(word)) and word not in _PLAIN
            if name == word or name in askers or not place
        }
        return spoken.union(name_of(each) for each in ends if is_member(each))


def _subjects(words: list[Word]) -> frozenset[Word]:
    telling = (word for word in words if len(word) > 2 and word not in _PLAIN)
    return frozenset(word.removesuffix(b"s")[:_ROOT] for word in telling)


def _remember(table: OrderedDict[Word, T], name: Word, value: T) -> None:
    table[name] = value
    table.move_to_end(name)
    if len(table) > _MOST_SPEAKERS:
        table.popitem(last=False)
