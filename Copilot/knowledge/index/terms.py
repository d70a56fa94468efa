"""Cuts text into the terms by which it is found. Pure.

A change here reaches only what is indexed afterwards, so it calls for a new schema version.
"""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from itertools import pairwise

import regex
from Stemmer import Stemmer

from ...core.passage import Passage
from ...text.plain import unformatted
from .. import wordlists

# Marks on a stored term: it is what the passage is about; it is in the passage's own heading; it
# is all of that heading, as a factoid's key or a command's name is.
PROMINENT, HEADING, NAME = "!", "^", "="

_UNSPACED = (
    r"[[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&\w]"
)
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}--\p{{Variation_Selector}}]"
_WORD = regex.compile(
    rf"{_UNSPACED}+|(?<![\w-])-[a-zA-Z]\b(?!-)"
    rf"|{_LETTER}+(?:(?:[-./'@+\\]|_+|::?){_LETTER}+)*(?:(?:\+\+|#)(?!\w))?",
    regex.V1,
)
_IS_UNSPACED = regex.compile(_UNSPACED, regex.V1)
_PUNCTUATION = re.compile(r"[-/@:_\\]+|\+(?=\w)|(?<!\d)\.|\.(?!\d)|'")
_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{3})(?=\d)")
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{Mn}+")
_CONTRACTION = re.compile(r"'(?:s|t|d|m|ll|re|ve)$", re.IGNORECASE)
_CHARACTER = regex.compile(r".\p{M}{0,3}")
_HAN = regex.compile(r"\p{Han}")
_LAST_HEADING = re.compile(r".* [>›»/] ")
_LONGEST = 80
_BARE = str.maketrans("", "", string.punctuation)
_REGULAR = {
    form: word
    for word, forms in (entry.split(":") for entry in wordlists.IRREGULAR.split())
    for form in forms.split(",")
}


def normal(text: str) -> str:
    return unicodedata.normalize("NFKC", unformatted(text)).replace("’", "'")


def words(text: str) -> list[str]:
    """Of normal text. An identifier, an option or a path is one word, as is a run of Chinese."""
    return _WORD.findall(text)


def is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(_IS_UNSPACED.match(word))


def stem(word: str) -> str:
    word = word[:_LONGEST].casefold()
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
    # A stemmer is cheap to make, and must not be shared between threads.
    return str(Stemmer("english", 0).stemWord(_REGULAR.get(word, word)))


def forms(word: str) -> list[str]:
    """A word's terms: first the whole, without its punctuation, and then any parts."""
    if is_unspaced(word):
        # Where its words end is unknown, so each pair of characters stands for one.
        characters = _CHARACTER.findall(word)
        return [*map("".join, pairwise(characters)), *_HAN.findall(word)] or characters
    if word[0] == "-":
        return [word.lower()]
    if word.isalpha() and word[1:].islower():
        return [stem(word)]
    pieces = _PUNCTUATION.split(_CONTRACTION.sub("", word))
    parts = ["".join(pieces), *pieces, *(part for piece in pieces for part in _HUMP.split(piece))]
    return list(dict.fromkeys(stem(part) for part in parts if part))


_cached_forms = lru_cache(4096)(forms)


def terms(text: str) -> Iterator[str]:
    for word in words(normal(text)):
        yield from (_cached_forms if len(word) < 20 else forms)(word)


def among(texts: Iterable[str], wanted: Set[str]) -> Iterator[set[str]]:
    """Those of the terms that each text has. To be quick, it stems only what may be one."""
    # A stem differs from its word only at the end, and by having no punctuation.
    starts = {term[: min(len(term) - 1, 4) or 1].translate(_BARE) for term in wanted}
    starts.update(form for form, word in _REGULAR.items() if word.startswith((*starts,)))
    for text in texts:
        likely = text
        if text.isascii():
            bare = text.lower().translate(_BARE)
            present = [start for start in starts if start in bare]
            chunks = zip(text.split(" "), bare.split(" "), strict=True)
            likely = " ".join(chunk for chunk, each in chunks for start in present if start in each)
        yield set(terms(likely)).intersection(wanted)


def own_heading(passage: Passage) -> str:
    return _LAST_HEADING.sub("", passage.title)


def stored_terms(passage: Passage) -> tuple[str, int]:
    """All that a passage is found by, with a space on each side of each, and its length."""
    body = [*terms(passage.text), *terms(passage.speaker)]
    title = list(terms(passage.title))
    own = own_heading(passage)
    heading = dict.fromkeys(terms(own))
    name = list(heading)[:1] if len(words(normal(own))) == 1 and not is_unspaced(own) else []
    repeated = [term for term, count in Counter(body).items() if count >= 3]
    marked = [
        *(NAME + term for term in name),
        *(HEADING + term for term in heading),
        *(PROMINENT + term for term in dict.fromkeys([*heading, *repeated])),
    ]
    return "".join(f" {term} " for term in (*body, *title, *marked)), len(body) + len(title)
