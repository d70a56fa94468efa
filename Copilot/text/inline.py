"""Turns one line of Markdown into styled text while it is still arriving.

markdown-it needs a whole span. So this finds where each may end, holds back only that much, and
lets the text between spans straight through.
"""

import functools
import re
from collections.abc import Callable, Iterable, Iterator

from markdown_it.token import Token

from .dialect import LITERAL, parser
from .plain import legal
from .styles import BOLD, EXACT, ITALIC, PLAIN, STRIKE

# A mark that is not closed within this many characters is text. It bounds delay and cost.
_REACH = 500
_LONGEST_WORD = 1000
_LOOKBEHIND = 1

_WORD_CHARS = "".join(map(chr, range(ord("!"), ord("~") + 1)))
_WORD = re.compile(rf"[!-~]{{1,{_LONGEST_WORD}}}")
_NEXT = re.compile(
    rf"""(?=[:\\_*`~!\[$])(?:
        (?P<maths>\$\$ | \\[(\[] | (?<![A-Za-z0-9\\])\$(?=\S))
      | (?P<literal>{LITERAL}) | \\(?P<escaped>.)
      | (?P<mark>`+ | (?:\*{{1,3}}+(?!\*)|(?<!\w)_{{1,3}}+(?!_)|~~(?!~))(?=\S)
                    | (?<![A-Za-z0-9_\]])!?\[(?!\[))
      | \*+ | _+ | ~+ | \[+
    )""",
    re.VERBOSE,
)
_LINK = re.compile(
    r"!?\[(?:[^\[\]]++|\[[^\[\]]*+(?:\]|\Z))*+"
    r"(?:\](?:\((?:[^()]++|\([^()]*+(?:\)|\Z))*+(?P<close>\))?)?)?"
)
# A formula keeps every character. Prices and variables also start with a dollar sign, so the search
# for the end of one gives up with its sentence.
_FORMULAS = {
    "$": re.compile(r"\$(?:[^$`.!?]|[.!?](?!\s))*+(?P<close>(?<=\S)\$(?![A-Za-z0-9]))?"),
    "$$": re.compile(r"\$\$(?:[^$`.!?]|[.!?](?!\s))*+(?P<close>\$\$)?"),
    "\\(": re.compile(r"(?:(?!\\\))[^`])*+(?P<close>\\\))?"),
    "\\[": re.compile(r"(?:(?!\\\])[^`])*+(?P<close>\\\])?"),
}
_STYLES = {"strong": BOLD, "em": ITALIC, "s": STRIKE}


def _keep(url: str) -> str:
    return url


_MARKDOWN = parser().disable(["entity", "autolink"])
# markdown-it documents these as the way to change how links are treated.
_MARKDOWN.normalizeLink = _keep  # type: ignore[method-assign]


class Inline:
    """Calls `write(text, style)` for each piece as soon as later text cannot change it."""

    def __init__(self, write: Callable[[str, int], None]) -> None:
        self._write = write
        self._text = " "
        self._word = ""

    def feed(self, text: str) -> None:
        if len(self._word) + len(text) >= _LONGEST_WORD:
            text = self._cut_endless_words(text)
        # What a mark means depends on the rest of its word.
        if settled := text.rstrip(_WORD_CHARS):
            self._text += self._word + settled
            self._word = text[len(settled) :]
            self._scan(final=False)
        else:
            self._word += text

    def close(self) -> None:
        self._text += self._word
        self._scan(final=True)
        self._text, self._word = " ", ""

    def _cut_endless_words(self, text: str) -> str:
        text, start = self._word + text, 0
        self._word = ""
        for word in _WORD.finditer(text):
            if len(word[0]) == _LONGEST_WORD:
                self._word, start = text[start : word.end()], word.end()
                self.close()
        return text[start:]

    def _scan(self, *, final: bool) -> None:
        text, end = self._text, len(self._text)
        start = position = _LOOKBEHIND
        while match := _NEXT.search(text, position):
            position = match.end()
            pieces: Iterable[tuple[str, int]]
            if mark := match["mark"] or match["maths"]:
                limit = match.start() + _REACH
                span = _span_pattern(mark[:_REACH]).match(text, match.start(), limit)
                if span and span["close"]:
                    pieces = [(span[0], EXACT)] if match["maths"] else _parse(span[0])
                    position = span.end()
                elif span and span.end() == end < limit and not final:
                    end = match.start()
                    break
                else:
                    continue
            elif exact := match["literal"] or match["escaped"]:
                pieces = [(exact, EXACT)]
            else:
                continue
            self._write(text[start : match.start()], PLAIN)
            for piece, style in pieces:
                self._write(piece, style)
            start = position
        self._write(text[start:end], PLAIN)
        self._text = text[end - _LOOKBEHIND :]


@functools.lru_cache(maxsize=32)
def _span_pattern(mark: str) -> re.Pattern[str]:
    """Matches from a mark for as long as it may still be closed, and then its `close`, if any."""
    if mark in _FORMULAS:
        return _FORMULAS[mark]
    if mark.endswith("["):
        return _LINK
    char, count = re.escape(mark[0]), len(mark)
    if mark[0] == "`":
        close = rf"`{{{count}}}(?!`)"
        return re.compile(rf"`++(?:[^`]++|(?!{close})`++)*+(?P<close>{close})?")
    edge = r"\w" if mark[0] == "_" else char
    run = rf"{char}{{2,3}}" if count == 2 else rf"{char}(?:{char}{char})?"
    close = rf"(?<!\s){run}(?!{edge})"
    # As in CommonMark, a later mark of the same kind takes the closer for itself.
    rival = rf"(?<!{edge}){char}{{{count}}}(?!{char}|\s)"
    body = rf"[^:\\_*`~]++|{LITERAL}|\\.|`[^`]*+`?|[^{char}]|(?!{close}|{rival}){char}++"
    return re.compile(rf"{char}++(?:{body})*+(?P<close>{close})?")


def _parse(span: str) -> Iterator[tuple[str, int]]:
    return _pieces(_MARKDOWN.inline.parse(span, _MARKDOWN, {}, []), PLAIN)


def _pieces(tokens: list[Token], style: int) -> Iterator[tuple[str, int]]:
    outer, link = [], 0
    for index, token in enumerate(tokens):
        if token.tag in _STYLES and token.nesting > 0:
            outer.append(style)
            style |= _STYLES[token.tag]
        elif token.tag in _STYLES:
            style = outer.pop()
        elif token.type == "code_inline":
            yield f"{token.markup}{token.content}{token.markup}", style | EXACT
        elif token.type == "link_open":
            link = index
        elif token.type == "link_close":
            yield from _address(tokens[link].attrs["href"], tokens[link:index], style)
        elif token.type == "image":
            yield from _pieces(token.children or [], style)
            yield from _address(token.attrs["src"], [token], style)
        else:
            yield token.content, style | (EXACT if token.type == "text_special" else PLAIN)


def _address(url: object, label: list[Token], style: int) -> Iterator[tuple[str, int]]:
    text = "".join(token.content for token in label)
    if url and url != text:
        # markdown-it decodes entities in an address, and "&#10;" is a line feed.
        address = " ".join(legal(str(url)).split())
        yield (f" ({address})" if text else address), style | EXACT
