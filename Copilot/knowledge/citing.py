"""Finds out which of the passages that the model was given an answer has used. Pure."""

import heapq
import re
from collections.abc import Iterable, Sequence

from ..core.knowledge import Reference
from ..text.plain import one_line
from . import wordlists
from .index.query import PLAIN
from .index.terms import terms

# One that the model has made up goes too, unless it may be a slice or a list of parameters.
_TAGS = re.compile(
    r" ?(?:[\[(]src: ?[0-9a-f]{5}\b[\w ,:]{0,55}[\])]"
    r"|(?<![\w\])])\[src: ?[\w ,:]{1,60}\])",
    re.IGNORECASE,
)
# A space after the end of a sentence is not held, because the first line may be waiting for it.
_TAG_BEGUN = re.compile(r"(?:(?<![.!?]) )?(?:[\[(](?:s(?:r(?:c(?::[\w ,:]{0,61})?)?)?)?)?\Z")
_GRAMMAR = frozenset(terms(wordlists.GRAMMAR))
_MOST_LINKS = 2
# Without a tag, an answer has used a passage if it has so many of its terms, as such a share of
# those that the request did not have.
_SHARED_TERMS = 3
_SHARED_SHARE = 0.6
_MOST_COMPARED = 2000


class Citing:
    """Takes the tags out of one reply as it streams, and knows what they stood for."""

    def __init__(self, *, has_tags: bool = True) -> None:
        """Unless the model `has_tags` to cite, what looks like one is its own text."""
        self._has_tags = has_tags
        self._held = ""
        self._last = ""
        self._tags: list[str] = []

    def feed(self, text: str) -> str:
        if not self._has_tags:
            return text
        before = self._last.strip(" [(")
        text = _TAGS.sub(self._note, before + self._held + text)[len(before) :]
        begun = _TAG_BEGUN.search(self._last + text, max(len(self._last), len(text) - 80))
        cut = begun.start() - len(self._last) if begun else len(text)
        text, self._held = text[:cut], text[cut:]
        self._last = text[-1:] or self._last
        return text

    def close(self) -> str:
        held, self._held = self._held, ""
        return held

    def used(
        self, answer: str, request: str, given: Sequence[Reference], earlier: Iterable[Reference]
    ) -> list[Reference]:
        """`given` came with this request."""
        used = self.tagged([*earlier, *given])
        return used or _echoed(answer, request, given)

    def tagged(self, passages: Iterable[Reference]) -> list[Reference]:
        """Those that the reply names. A tag that no passage has counts for nothing."""
        by_tag = {each.tag: each for each in passages}
        return [by_tag[tag] for tag in self._tags if tag in by_tag]

    def _note(self, found: re.Match[str]) -> str:
        self._tags += re.findall(r"\w+", found[0].lower())
        return ""


def sources(used: Iterable[Reference], answer: str) -> str:
    """What an answer that has used these passages ends with, as Markdown."""
    links = list(dict.fromkeys(each.link for each in used if each.link))[:_MOST_LINKS]
    return "".join(
        f" {link}" if link.startswith(("http://", "https://")) else f" (`{link.replace('`', '')}`)"
        for link in (one_line(each) for each in links if each not in answer)
    )


def rests_on(answer: str, request: str, text: str) -> bool:
    """Whether a short text is on the request's subject, and has something that the answer adds."""
    asked, has = set(terms(request)), set(terms(text)) - _GRAMMAR
    added = set(terms(answer[:_MOST_COMPARED])) - asked
    return bool(has & (asked - PLAIN) and has & added)


def _echoed(answer: str, request: str, given: Sequence[Reference]) -> list[Reference]:
    """Small models leave the tag out."""
    if not given:
        return []
    own = set(terms(answer[:_MOST_COMPARED])).difference(PLAIN, terms(request))

    def shared(reference: Reference) -> int:
        return len(own.intersection(terms(reference.text)))

    least = max(_SHARED_TERMS, _SHARED_SHARE * len(own))
    echoed = [each for each in given if shared(each) >= least]
    # An earlier answer has the model's own wording, but not the link of its source.
    return heapq.nlargest(1, echoed, key=lambda each: (not each.exchange, shared(each)))
