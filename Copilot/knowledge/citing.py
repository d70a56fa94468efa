"""Finds out which of the passages that the model was given an answer has used. Pure."""

import re
from collections.abc import Iterable, Sequence

from ..core.knowledge import Reference
from .index.query import PLAIN
from .index.terms import terms

_TAGS = re.compile(r" ?[\[(]src: ?[\w ,:]{1,60}[\])]", re.IGNORECASE)
# A space after the end of a sentence is not held, because the first line may be waiting for it.
_TAG_BEGUN = re.compile(r"(?:(?<![.!?]) )?(?:[\[(](?:s(?:r(?:c(?::[\w ,:]{0,61})?)?)?)?)?\Z")
_MOST_LINKS = 2
# Without a tag, an answer has used a passage if it has so many of its terms, as such a share of
# those that the request did not have.
_SHARED_TERMS = 3
_SHARED_SHARE = 0.6
_MOST_COMPARED = 2000


class Citing:
    """Takes the tags out of one reply as it streams, and supplies the links in their place."""

    def __init__(self) -> None:
        self._held = ""
        self._last = ""
        self._tags: list[str] = []

    def feed(self, text: str) -> str:
        text = _TAGS.sub(self._note, self._held + text)
        begun = _TAG_BEGUN.search(self._last + text, max(len(self._last), len(text) - 80))
        cut = begun.start() - len(self._last) if begun else len(text)
        text, self._held = text[:cut], text[cut:]
        self._last = text[-1:] or self._last
        return text

    def close(self) -> str:
        held, self._held = self._held, ""
        return held

    def links(
        self, answer: str, request: str, given: Sequence[Reference], earlier: Iterable[Reference]
    ) -> list[str]:
        """`given` came with this request. A tag that no passage has gives no link."""
        by_tag = {each.tag: each for each in (*earlier, *given)}
        used = [by_tag[tag] for tag in self._tags if tag in by_tag]
        if given and not used:
            used = _echoed(answer, request, given)
        links = list(dict.fromkeys(each.link for each in used if each.link))[:_MOST_LINKS]
        return [link for link in links if link not in answer]

    def _note(self, found: re.Match[str]) -> str:
        self._tags += re.findall(r"\w+", found[0].lower())
        return ""


def _echoed(answer: str, request: str, given: Sequence[Reference]) -> list[Reference]:
    """Small models leave the tag out."""
    own = set(terms(answer[:_MOST_COMPARED])).difference(PLAIN, terms(request))

    def shared(reference: Reference) -> int:
        return len(own.intersection(terms(reference.text)))

    best = max(given, key=shared)
    return [best] if shared(best) >= max(_SHARED_TERMS, _SHARED_SHARE * len(own)) else []
