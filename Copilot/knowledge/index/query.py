"""Reads what someone typed as terms to look for, each with a weight. Pure."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import regex

from .. import wordlists
from .terms import forms, is_unspaced, normal, stem, terms, words

# Of a long paste, the question is at the start or at the end.
_EDGE = 400
_MOST_TERMS = 24
_MOST_COMPOUNDS = 8
# With more, a line is a report, however friendly.
_CASUAL_SUBJECTS = 3
_GRAMMAR = frozenset(wordlists.GRAMMAR.split())
_PLEASANTRIES = frozenset(wordlists.PLEASANTRIES.split())
_PLEASANT_TERMS = frozenset(terms(wordlists.PLEASANTRIES))
_EVERYDAY = frozenset(terms(wordlists.EVERYDAY + wordlists.RECALLING))
_RECALLING = frozenset(wordlists.RECALLING.split())
PLAIN = _EVERYDAY.union(terms(wordlists.GRAMMAR), _PLEASANT_TERMS)
_ASKING = frozenset(wordlists.ASKING.split())
_PLEADING = frozenset(wordlists.PLEADING.split())
_MONTHS = {name: number for number, name in enumerate(wordlists.MONTHS.split(), 1)}
_FILLER = re.compile("|".join(map(normal, wordlists.UNSPACED.split())))
_QUOTED = re.compile(r"[`\"](\w+)[`\"]")
_EMOTICON = re.compile(r"(?<!\w)[:;=]-?(?:[()]|[DPpOo3]\b)|\b[oO0][/_.][oO0]?(?!\w)")
_ADDRESSEE = re.compile(r"\S+[:,](?= \S+ \S+ \S)")
_DRAWN_OUT = re.compile(r"(.)\1+$")
# A pair with a Japanese particle or ending in it seldom is a word.
_NO_WORD = regex.compile(r"\p{Hiragana}|[的了是我你]|^.$")
# A term that weighs more than this names a subject.
SLIGHT = 0.35


@dataclass(frozen=True)
class Query:
    text: str
    weights: dict[str, float]
    # What a passage gains by having, and loses nothing by lacking: "dualboot" for "dual boot".
    extras: frozenset[str]
    # Too common to look up. They only set apart passages that other terms have found.
    grammar: frozenset[str]
    words: frozenset[str]
    months: frozenset[int]
    small_talk: bool
    # It has a pleasantry, and does not look like a question.
    casual: bool
    pleads: bool
    recalls: bool
    # The model can read only this script, and understands only English.
    latin: bool
    english: bool

    @cached_property
    def subjects(self) -> frozenset[str]:
        return frozenset(term for term, each in self.weights.items() if each > SLIGHT) - self.extras

    @cached_property
    def keywords(self) -> list[str]:
        """What may name a passage. Pleasantries and the shortest grammar are in any sentence."""
        grammar = (term for term in self.grammar if len(term) > 2)
        return [term for term in (*self.weights, *grammar) if term not in _PLEASANT_TERMS]

    def names(self, speaker: str) -> bool:
        name = words(speaker.casefold())
        return bool(name) and name[0] in self.words


def parse(text: str) -> Query:
    # Twice, since one character can stand for eighteen.
    text = _ends(normal(_ends(text)))
    typed = words(_FILLER.sub(" ", _EMOTICON.sub(" ", text)))
    lower = frozenset(word.casefold() for word in typed)
    quoted = _QUOTED.findall(text)
    telling = [word for word in typed if word.lower() not in _GRAMMAR or word in quoted]
    weighed = [each for word in telling for each in _weigh(word)]
    weights: dict[str, float] = {}
    for term, weight, _extra in weighed:
        weights[term] = max(weight, weights.get(term, 0))
    pleasant = sum(map(_is_pleasantry, telling))
    asks = "?" in text or not _ASKING.isdisjoint(lower)
    subjects = sum(weight > SLIGHT for _term, weight, extra in weighed if not extra)
    casual = bool(pleasant or _EMOTICON.search(text)) and not asks and subjects <= _CASUAL_SUBJECTS
    # "Thanks for the help" asks for none.
    wants_help = "help" in lower and (not pleasant or "need" in lower)
    pleads = wants_help or not _PLEADING.isdisjoint(lower)
    small_talk = pleasant == len(telling) or (pleasant > 0 and not subjects and not pleads)
    weights = _weightiest(weights or dict.fromkeys(terms(text), SLIGHT))
    addressee = terms(found[0]) if (found := _ADDRESSEE.match(text)) else ()
    compounds = [term for term in _compounds(typed, telling) if term not in weights]
    latin = 2 * sum(word.isascii() for word in typed) > len(typed)
    return Query(
        text,
        weights=weights | dict.fromkeys(compounds, 1.0),
        extras=frozenset(term for term, _weight, extra in weighed if extra).union(
            compounds, addressee
        ),
        grammar=frozenset(terms(" ".join(lower & _GRAMMAR))).difference(weights),
        words=frozenset(word.removesuffix("'s") for word in lower - _GRAMMAR),
        months=frozenset(_MONTHS[word] for word in typed[1:] if word in _MONTHS),
        small_talk=small_talk,
        casual=casual,
        pleads=pleads,
        recalls=not _RECALLING.isdisjoint(lower),
        latin=latin,
        english=latin and (len(typed) <= 3 or not _GRAMMAR.isdisjoint(lower)),
    )


def _weightiest(weights: dict[str, float]) -> dict[str, float]:
    """Among equals, those from the two ends of the text."""
    place = {term: min(index, len(weights) - index) for index, term in enumerate(weights)}
    kept = sorted(weights, key=lambda term: (-weights[term], place[term]))[:_MOST_TERMS]
    return {term: weights[term] for term in kept}


def _compounds(typed: list[str], telling: list[str]) -> list[str]:
    joined = (
        stem(first + second)
        for first, second in pairwise(typed)
        if first in telling and (first + second).isalnum() and not is_unspaced(second)
    )
    return [term for term in joined if term not in PLAIN][:_MOST_COMPOUNDS]


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]} {text[-_EDGE:]}"


def _is_pleasantry(word: str) -> bool:
    return not _PLEASANTRIES.isdisjoint((word.lower(), _DRAWN_OUT.sub(r"\1", word.lower())))


def _weigh(word: str) -> list[tuple[str, float, bool]]:
    """A word's terms, their weights, and whether each is an extra."""
    found = forms(word)
    if is_unspaced(word):
        if len(found) == 1:
            return [(found[0], 1, False)]
        return [
            (term, 0.2, True) if _NO_WORD.search(term) else (term, 0.7, False) for term in found
        ]
    whole, *parts = found
    if _is_pleasantry(word):
        return [(whole, 0.2, False)]
    if not parts:
        slight = whole in _EVERYDAY or len(whole) == 1
        return [(whole, SLIGHT if slight else 1, False)]
    share = 1 / math.sqrt(len(parts))
    return [
        (whole, 1, True),
        *((part, share * (SLIGHT if part in PLAIN else 1), False) for part in parts),
    ]
