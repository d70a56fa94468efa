"""Packs styled text into IRC lines."""

import copy
import math
import re
from collections.abc import Callable

import regex

from .code import guarded
from .nicks import Nicks
from .plain import GUTTER, bite, clip, is_command, size
from .sentences import sentence_ends
from .styles import EXACT, PLAIN, formatted

# A first sentence of fewer bytes, such as "Sure!", is not worth a line.
_SHORTEST_OPENER = 20

# Stand-ins, which the model's text cannot hold: the bar between two blocks, which is dropped at
# the edge of a line, and the space after a bullet, where no line may break.
_DIVIDER, _GLUE = "\x05", "\x06"
_EDGE = f" {_DIVIDER}{_GLUE}"
_DRAWN = str.maketrans({_DIVIDER: "|", _GLUE: " "})

_SPACES = re.compile(r"[ \t]{2,}|\t")
# Chinese, Japanese and Thai have no spaces, and break between any two letters.
_LAST_BREAK = regex.compile(r"(?r)[ \p{Line_Break=ID}\p{Line_Break=SA}]")


class Packer:
    """Collects text, and finishes a line whenever there is more than one can hold."""

    def __init__(
        self, width: Callable[[int], int], page: int, opening: str, nicks: Nicks, command_chars: str
    ) -> None:
        self._width = width
        self._page = page
        self._opening = opening
        self._nicks = nicks
        self._command_chars = command_chars
        self._text = ""
        self._styles = b""
        self._is_code = False
        self._block_ends: list[int] = []
        self._seams: list[int] = []
        # Text of more bytes than this is broken at its seams.
        self._spread_above = math.inf
        self._count = 0
        self._finished: list[str] = []

    def take(self) -> list[str]:
        """The lines finished since the last call."""
        lines, self._finished = self._finished, []
        return lines

    def write(self, text: str, style: int) -> None:
        if not style & EXACT:
            text = _SPACES.sub(" ", text)
        if not self._is_code and self._text[-1:] in _EDGE:
            text = text.lstrip(_EDGE if not self._text else "" if style & EXACT else " ")
        if not text:
            return
        self._text += text
        self._styles += bytes([style]) * len(text)
        while self._text and size(self._content()) > self._most_held():
            self._finish(len(self._text))

    def mark(self, marker: str) -> None:
        """Writes a bullet or number, which stays with the word after it."""
        self.write(f"{marker} ".replace(" ", _GLUE), PLAIN)

    def seam(self) -> None:
        """Marks the edge of a list's item, where a line had best end."""
        if (end := len(self._content())) and end not in self._seams[-1:]:
            self._seams.append(end)

    def spread(self, above: int) -> None:
        """Asks for a line an item, given more than `above` bytes and lines to spare."""
        self._spread_above = min(self._spread_above, above)

    def divide(self) -> None:
        if not self._text.endswith(f"{_DIVIDER} "):
            self.write(f" {_DIVIDER} ", PLAIN)

    def is_punctuated(self) -> bool:
        return self._content().rstrip("\"')”’").endswith(tuple(".!?:;,…。！？：；，"))

    def end_sentence(self) -> None:
        if not self._count and (end := len(self._content())) not in self._block_ends[-1:]:
            self._block_ends.append(end)

    def start_code(self) -> None:
        """What is written until the next `flush` gets its own line, with every space."""
        self.flush()
        self._is_code = True

    def flush(self) -> None:
        while self._text:
            self._finish(len(self._text))
        self._is_code = False

    def close(self) -> None:
        """Like `flush`, but spreads a list as far as that puts nothing on a further page."""
        if not self._is_spread():
            self.flush()
            return
        spare = self._page - self._count % self._page
        share = math.ceil((len(self._seams) + 1) / spare)
        dense = self._flushed(0)
        # Items differ in length, so that an even share of them may not fit a line.
        layouts = (self._flushed(items) for items in (share, len(self._seams) + 1))
        self._finished += next((lines for lines in layouts if len(lines) <= spare), dense)
        self._text, self._styles, self._seams = "", b"", []

    def hurry(self) -> None:
        """Finishes the first line early, if there is a sentence for it."""
        if not self._count and (end := self._last_sentence_end(len(self._text))):
            self._finish(end)

    def _content(self) -> str:
        return self._text if self._is_code else self._text.rstrip(_EDGE)

    def _room(self) -> int:
        return self._width(self._count) - size(self._opening)

    def _is_spread(self) -> bool:
        return bool(self._seams) and size(self._text) > self._spread_above

    def _most_held(self) -> int:
        """A list's layout depends on its length. So it waits, unless it would fill the page."""
        if not (self._count and self._is_spread()):
            return self._room()
        later = range(self._count, self._count + self._page - self._count % self._page)
        return sum(map(self._width, later))

    def _flushed(self, items: int) -> list[str]:
        """The lines that the text would make with at most so many items on each, or else full."""
        trial = copy.copy(self)
        trial._finished, trial._block_ends = [], [*self._block_ends]
        trial._seams = self._seams if items else []
        while trial._text:
            trial._finish(
                trial._seams[items - 1] if trial._seams[items - 1 :] else len(trial._text)
            )
        return trial._finished

    def _last_sentence_end(self, limit: int) -> int:
        if self._is_code:
            return 0
        if self._is_spread():
            for seam in self._seams:
                if seam <= limit and size(self._text[:seam]) >= _SHORTEST_OPENER:
                    return seam
        ends = [*self._block_ends, *sentence_ends(self._text[: limit + 1], self._styles)]
        end = max((end for end in ends if end <= limit), default=0)
        return end if size(self._text[:end]) >= _SHORTEST_OPENER else 0

    def _finish(self, limit: int) -> None:
        """Makes a line of as much of the first `limit` characters as fits."""
        budget, width = self._room(), self._width(self._count)
        while True:
            end = self._break(limit, budget)
            line, nicks = self._draw(end)
            if size(line) <= width or end == 1:
                break
            # Formatting and guards took room too, and how much depends on where the line ends.
            used = size(self._text[:end])
            budget = min(used * width // size(line), used - 1)
        if line:
            self._finished.append(line)
            self._count, self._opening, self._nicks = self._count + 1, "", nicks
        self._block_ends.clear()
        rest = self._text[end:] if self._is_code else self._text[end:].lstrip(_EDGE)
        cut = len(self._text) - len(rest)
        self._text, self._styles = rest, self._styles[cut:]
        self._seams = [seam - cut for seam in self._seams if seam > cut]

    def _break(self, limit: int, budget: int) -> int:
        text = self._text
        end = len(bite(text[:limit], budget))
        if end >= min(limit, len(self._content())) or self._is_code:
            return end
        if not self._count and (sentence_end := self._last_sentence_end(end)):
            return sentence_end
        if self._is_spread() and (seams := [at for at in self._seams if end // 2 < at <= end]):
            return seams[-1]
        gap = _LAST_BREAK.search(text, 1, end + 1)
        return (gap and len(clip(text, size(text[: gap.start()])))) or end

    def _draw(self, end: int) -> tuple[str, Nicks]:
        text = self._text[:end]
        if not self._is_code:
            text = text.rstrip(_EDGE).translate(_DRAWN)
        # Blank lines are not worth sending, except one that a diff has as context.
        if not text.strip() and not (self._is_code and text == " "):
            return "", self._nicks
        addressed = not self._opening and self._nicks.is_addressed(text)
        text, styles, nicks = self._nicks.muffle(text, self._styles[: len(text)])
        line = self._opening + formatted(text, styles)
        if self._is_code and not addressed:
            return guarded(line, self._command_chars), nicks
        return GUTTER + line if addressed or is_command(line, self._command_chars) else line, nicks
