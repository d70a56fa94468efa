"""What a web search found, whichever service made it. Pure."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from ..text.plain import one_line, size
from .links import canonical

MAX_BYTES = 3000
_MOST_HITS = 8
_LONGEST_ANSWER = 2000
_LONGEST_TITLE = 120
_LONGEST_SNIPPET = 260
_URL = re.compile(r"https?://[!-~]{1,400}")


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    snippet: str = ""


@dataclass(frozen=True)
class Findings:
    """`answer` is the service's own, if it has one. The links in it are nobody's."""

    answer: str
    hits: tuple[Hit, ...]

    @classmethod
    def of(cls, answer: str, hits: Iterable[Hit]) -> "Findings":
        """As many of the first as fit in MAX_BYTES, each link once."""
        answer = one_line(answer[: 2 * _LONGEST_ANSWER], _LONGEST_ANSWER)
        kept: dict[str, Hit] = {}
        room = MAX_BYTES - size(f"| {answer}")
        for hit in map(_tidied, hits):
            if hit.url in kept or not _URL.fullmatch(hit.url):
                continue
            if (room := room - size(f"\n{_shown(hit)}")) < 0 or len(kept) == _MOST_HITS:
                break
            kept[hit.url] = hit
        return cls(answer, tuple(kept.values()))

    @property
    def text(self) -> str:
        answer = [f"| {self.answer}"] if self.answer else []
        return "\n".join([*answer, *map(_shown, self.hits)])

    def links(self, query: str) -> frozenset[str]:
        """Without those that the query spells out. Some engines give any URL back as a result,
        which would let the model pass one of its own making off as found."""
        asked = _bare(query)
        return frozenset(hit.url for hit in self.hits if _bare(hit.url) not in asked)


def _tidied(hit: Hit) -> Hit:
    return Hit(
        one_line(hit.title[: 2 * _LONGEST_TITLE], _LONGEST_TITLE),
        canonical(hit.url),
        one_line(hit.snippet[: 2 * _LONGEST_SNIPPET], _LONGEST_SNIPPET),
    )


def _shown(hit: Hit) -> str:
    line = f"| {hit.url} {hit.title}".rstrip()
    return f"{line}\n|   {hit.snippet}" if hit.snippet else line


def _bare(text: str) -> str:
    """Its letters and digits, which no way of spelling a URL changes."""
    return re.sub(r"https?://(?:www\.)?|\W", "", unquote(text).casefold())
