"""Who names whom in a stretch of chat, and in which words. Pure."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Protocol

# Words are bytes, which Python splits several times faster than a pattern finds them.
Word = bytes

# Leaving these out makes one name of alice and Alice_, and of [a] and {a} as servers do.
_IN_NICKS = b"[]\\`^{}|_-~"
_BETWEEN = string.punctuation.encode()
_SPACES = bytes.maketrans(_BETWEEN, b" " * len(_BETWEEN))
_UNSEEN = re.compile(r"\x03\d{0,2}(?:,\d\d?)?|[\x02\x0f\x11\x16\x1d-\x1f\u200b-\u200d\u2060\ufeff]")
_PUNCTUATION = re.compile(r"[\xa0-\xbf\u2000-\u206f\u3000-\u303f\uff01-\uff1f]")
# The scripts that put no space around a name.
_UNSPACED = re.compile(r"([\u3040-\u9fff]+)")
_STEM = re.compile(r"[^\W\d_]{3,}")
# A line has named its addressee and its subject by then.
_READ_CHARACTERS = 160
# Lines of silence after which someone starts afresh.
_PAUSE = 80
_SHORTEST_GUESS = 4
_MOST_GUESSES = 8


class Remark(Protocol):
    """A line in a channel."""

    at: float
    nick: str
    text: str
    is_request: bool


def words_of(text: str) -> list[Word]:
    if not text.isprintable():
        text = _UNSEEN.sub("", text)
    if not text.isascii():
        text = " ".join(_UNSPACED.split(_PUNCTUATION.sub(" ", text)))
    return text.casefold().encode(errors="ignore").translate(_SPACES, _IN_NICKS).split()


@lru_cache(maxsize=8192)
def name_of(nick: str) -> Word:
    """One spelling for a nick, whatever its case and ornaments."""
    return b"".join(words_of(nick)) or nick.encode(errors="ignore")


@lru_cache(maxsize=8192)
def stem_of(nick: str) -> Word:
    """What people call alice|away, Alice[m], alice/matrix or alice42."""
    stem = _STEM.search(_UNSEEN.sub("", nick))
    return name_of(stem[0] if stem else nick)


def directory(nicks: Iterable[str]) -> dict[Word, Word]:
    """The name that each word stands for. Of two with one stem, the newer nick has it."""
    names = {nick: name_of(nick) for nick in dict.fromkeys(nicks)}
    stems = {stem_of(nick): name for nick, name in names.items()}
    return stems | {name: name for name in names.values()}


class Talk:
    """For each line: its speaker, its words, and the speaker whom it names, if any."""

    def __init__(self, remarks: Sequence[Remark]) -> None:
        self.remarks = remarks
        self.speakers = [name_of(remark.nick) for remark in remarks]
        self.words = [words_of(remark.text[:_READ_CHARACTERS]) for remark in remarks]
        self.uses = Counter(chain.from_iterable(self.words))
        self._openings = Counter(words[0] for words in self.words if words)
        spoken = Counter(self.speakers)
        self.names = directory([remark.nick for remark in remarks])
        # A nick such as "linux" that is mostly used inside sentences is a word there.
        self.everyday = {
            word
            for word, name in self.names.items()
            if self.uses[word] > 2 + 3 * self._openings[word] + spoken[name]
        }
        names, anywhere = self.names, self.names.keys() - self.everyday
        self.addressees = [
            b""
            if not words
            else names.get(words[0])
            or (b"" if anywhere.isdisjoint(words) else names[min(anywhere.intersection(words))])
            for words in self.words
        ]
        pairs = set(zip(self.speakers, self.addressees, strict=True))
        self.people_addressed = Counter(speaker for speaker, addressee in pairs if addressee)
        self.pasts = list(self._pasts())

    def _pasts(self) -> Iterator[tuple[int, int, Word]]:
        """For each line: its speaker's pause before it, their sentences since they started
        afresh, and whom they last named."""
        last: dict[Word, tuple[int, int, Word]] = {}
        for at, speaker in enumerate(self.speakers):
            spoke, before, named = last.get(speaker) or (-_PAUSE, 0, b"")
            if at - spoke >= _PAUSE:
                spoke, before, named = at - _PAUSE, 0, b""
            yield at - spoke, before, named
            last[speaker] = at, before + (len(self.words[at]) > 3), self.addressees[at] or named

    def end_of(self, name: Word) -> int:
        """The place after the last line by or to that speaker, and what may be its answer."""
        places = reversed(range(len(self.speakers)))
        ends = (at + 3 for at in places if name in (self.speakers[at], self.addressees[at]))
        return min(next(ends, 0), len(self.speakers))

    def named(self, words: Sequence[Word]) -> list[Word]:
        """The speakers whom a request names."""
        known = [word for word in words if word in self.names]
        found = [word for word in known if word not in self.everyday] or known
        return list(dict.fromkeys(self.names[word] for word in found))

    def unusual(self, words: Sequence[Word]) -> list[Word]:
        """Those that nobody has used inside a sentence, so that they may be names."""
        return [word for word in words if self.uses[word] <= self._openings[word]]

    def guessed(self, words: Sequence[Word]) -> list[Word]:
        """The speakers whom a request may name by the start of a nick, or with a slip."""
        tried = [word for word in self.unusual(words) if len(word) >= _SHORTEST_GUESS]
        found = (
            name
            for word in tried[:_MOST_GUESSES]
            for known, name in self.names.items()
            if (known[0] == word[0] or not known.isascii()) and _resembles(word, known)
        )
        return list(dict.fromkeys(found))


def _resembles(word: Word, name: Word) -> bool:
    if name.startswith(word) or (name in word and _UNSPACED.match(name.decode())):
        return True
    if len(name) <= _SHORTEST_GUESS or abs(len(name) - len(word)) > 1:
        return False
    at = next((at for at, (a, b) in enumerate(zip(word, name, strict=False)) if a != b), len(name))
    swapped = word[at : at + 2][::-1] + word[at + 2 :]
    return name[at:] in (swapped, word[at + 1 :]) or name[at + 1 :] in (word[at:], word[at + 1 :])
