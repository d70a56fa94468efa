"""Reads the block structure of Markdown from the start of each line.

markdown-it's block parser needs the whole document, which a stream does not have.
"""

import enum
import re

from . import maths
from .inline import Inline
from .packer import Packer
from .styles import BOLD, EXACT, PLAIN

# A line is classified by this many characters at most.
_HEAD = 1000
# A numbered list of more bytes than this is spread over the lines that its page has to spare.
_SHORT_LIST = 200

_UNDECIDED = re.compile(r"\s*(?:[|\\]|\$\$|@@).*|[\s>#*+\-_=`~|:\d.)/,$@]*(?:(?:```|~~~).*)?")
_FENCE = re.compile(r"(?P<margin>[\s>]*(?:(?:[-*+]|\d+[.)]) +)?)(?P<mark>`{3,}(?!.*`)|~{3,})")
# Five stars, or a star and four more such fields.
_CRONTAB = r"\*(?: [\d*/,-]+){4}(?!\S)"
_RULE = re.compile(rf"(?:\s*>(?!>>))*+\s*+(?!{_CRONTAB})(?:([-*_])\s*(?:\1\s*){{2,}})?")
_UNDERLINE = re.compile(r"\s*={3,}\s*")
_TABLE_RULE = re.compile(r"[\s>]*+(?=.*--|\|.*-)(?=.*\|)[-|:\s]+")
_ROW = re.compile(r"\s*\|(.*)\|\s*")
_CELL_BORDER = re.compile(r"(?P<code>`[^`]*`)|\s*(?<!\\)\|\s*")
_HUNK = re.compile(r"@@ -\d[\d,]* \+\d")
_MARKERS = re.compile(
    r"(?P<indent>\s*)(?P<quote>(?:> (?!\d+(?![\d.)])))*)"
    rf"(?:(?P<heading>#{{1,6}}) |(?!{_CRONTAB})(?P<bullet>[-*+]) |(?P<number>\d{{1,3}}[.)]) )?"
)


class Block(enum.Enum):
    PARAGRAPH = enum.auto()
    HEADING = enum.auto()
    ITEM = enum.auto()
    QUOTE = enum.auto()
    ROW = enum.auto()
    CODE = enum.auto()
    MATHS = enum.auto()
    SUM = enum.auto()


class Blocks:
    """Writes a stream of Markdown to a packer: code line by line, and all else run together."""

    def __init__(self, packer: Packer) -> None:
        self._packer = packer
        self._inline = Inline(self._write)
        self._style = PLAIN
        # The start of the current line, until it shows what kind of line this is.
        self._head: str | None = ""
        self._block = Block.PARAGRAPH
        self._after_blank = False
        self._fence: re.Match[str] | None = None
        # The end of the current line, and of the one before.
        self._line = self._previous = ""
        # What will end the displayed formula in hand, if there is one.
        self._maths_end = ""
        # Code with no fence: a diff, or an indented block.
        self._in_diff = self._in_indented = False
        # The indent of each list that is open, from the outermost.
        self._lists: list[int] = []
        self._has_plus = False

    def feed(self, text: str) -> None:
        *ended, rest = text.split("\n")
        for part in ended:
            self._extend(part)
            self.end_line()
        self._extend(rest)

    def end_line(self) -> None:
        if self._head is not None:
            self._whole_line(self._head)
        self._head = ""
        self._inline.close()
        self._previous, self._line = self._line, ""
        if self._block is Block.CODE:
            self._packer.flush()
            self._maths_end = ""
            return
        self._maths_end = maths.awaited_end(self._previous, self._maths_end)
        if not (self._block is Block.HEADING or self._maths_end):
            self._packer.end_sentence()

    def _extend(self, text: str) -> None:
        self._line = (self._line + text)[-_HEAD:]
        if self._head is None:
            self._continue(text)
            return
        self._head += text
        if len(self._head) > _HEAD or not _UNDECIDED.fullmatch(self._head):
            head, self._head = self._head, None
            self._start(head)

    def _whole_line(self, line: str) -> None:
        fence = _FENCE.match(line)
        if self._fence:
            if fence and _closes(fence, self._fence):
                self._fence = None
            else:
                self._start(line)
        elif fence:
            self._fence, self._block = fence, Block.CODE
        elif line.strip() and (self._maths_end or self._is_unfenced_code(line)):
            self._start(line)
        elif self._is_rule(line):
            self._after_blank, self._in_diff = True, False
        elif row := _ROW.fullmatch(line):
            is_header = self._block is not Block.ROW
            self._open(Block.ROW, "" if is_header else "•", BOLD if is_header else PLAIN)
            cells = _CELL_BORDER.sub(lambda found: found["code"] or " – ", row[1].strip())
            self._inline.feed(cells.replace("\\|", "|"))
        else:
            self._start(line)

    def _is_rule(self, line: str) -> bool:
        underlines = self._previous.strip() and _UNDERLINE.fullmatch(line)
        return bool(underlines or _RULE.fullmatch(line) or _TABLE_RULE.fullmatch(line))

    def _is_unfenced_code(self, line: str) -> bool:
        """Whether the line goes on with such a block, whatever it may look like."""
        if self._in_diff:
            return line.startswith(tuple("-+@ \\"))
        return self._in_indented and line.expandtabs(4).startswith("    ")

    def _start(self, line: str) -> None:
        markers = _MARKERS.match(line, 0, _HEAD)
        assert markers  # Every part of it is optional.
        indent = len(markers["indent"].expandtabs(4))
        is_item = markers["bullet"] or markers["number"]
        if self._fence:
            self._start_code(_dedent(line, self._fence["margin"]))
        elif self._is_unfenced_code(line):
            self._start_code(line)
        elif self._maths_end or maths.opens(line):
            self._open(Block.MATHS)
            self._continue(line.lstrip())
        elif markers["bullet"] and self._goes_on_with_a_sum():
            self._open(Block.SUM)
            self._continue(line.lstrip())
        elif (is_hunk := bool(_HUNK.match(line))) or (indent >= 4 and not (self._lists or is_item)):
            self._in_diff, self._in_indented = is_hunk, not is_hunk
            self._start_code(line)
        else:
            self._start_prose(markers, indent)
            self._continue(line[markers.end() :])

    def _goes_on_with_a_sum(self) -> bool:
        if self._block is Block.SUM:
            return not self._after_blank
        return self._block is Block.PARAGRAPH and maths.is_sum(self._previous)

    def _start_code(self, line: str) -> None:
        self._block = Block.CODE
        self._packer.start_code()
        self._continue(line)

    def _start_prose(self, markers: re.Match[str], indent: int) -> None:
        self._in_diff = self._in_indented = False
        if markers["bullet"] or markers["number"]:
            self._start_item(markers["number"] or markers["bullet"], indent)
            return
        if self._lists and not indent:
            self._packer.seam()
            self._lists, self._has_plus = [], False
        if markers["heading"]:
            self._open(Block.HEADING, style=BOLD)
        elif markers["quote"]:
            self._open(Block.QUOTE, "" if self._block is Block.QUOTE else "»")
        else:
            self._open(Block.ITEM if self._lists else Block.PARAGRAPH)

    def _start_item(self, written: str, indent: int) -> None:
        was_nested, is_numbered = len(self._lists) > 1, written[0].isdigit()
        self._lists = [*(outer for outer in self._lists if outer + 2 <= indent), indent]
        depth = len(self._lists) - 1
        if not depth:
            self._packer.seam()
            if was_nested or is_numbered:
                self._packer.spread(0 if was_nested else _SHORT_LIST)
        bullet = "•◦"[depth] if depth < 2 else "▪" * min(depth - 1, 4)
        # A plus is seldom a mere bullet, and nor is a minus beside it: pros and cons, or a diff.
        self._has_plus = self._has_plus or written == "+"
        if is_numbered or (self._has_plus and written != "*"):
            self._open(Block.ITEM, f"{bullet} {written}" if depth else written)
        else:
            self._open(Block.ITEM, bullet)

    def _open(self, block: Block, marker: str = "", style: int = PLAIN) -> None:
        """Sets a block off from the one before, no more than it takes to read them on one line."""
        punctuated = self._packer.is_punctuated()
        if self._block is Block.HEADING:
            self._packer.write(" " if punctuated else ": ", PLAIN)
        elif marker.startswith(("•", "◦", "▪")) or {Block.MATHS, Block.SUM} & {block, self._block}:
            self._packer.write(" ", PLAIN)
        elif block is Block.HEADING or self._block not in (block, Block.PARAGRAPH):
            self._packer.divide()
        elif punctuated or not (marker or self._after_blank):
            self._packer.write(" ", PLAIN)
        else:
            self._packer.divide()
        if marker:
            self._packer.mark(marker)
        self._block, self._style, self._after_blank = block, style, False

    def _continue(self, text: str) -> None:
        if self._block in (Block.CODE, Block.MATHS):
            self._packer.write(text, EXACT)
        else:
            self._inline.feed(text)

    def _write(self, text: str, style: int) -> None:
        self._packer.write(text, style | self._style)


def _closes(fence: re.Match[str], opener: re.Match[str]) -> bool:
    return (
        fence["mark"].startswith(opener["mark"])
        and fence.string.strip(" \t>") == fence["mark"]
        and len(fence["margin"]) < len(opener["margin"]) + 4
    )


def _dedent(line: str, margin: str) -> str:
    """A line of code without the margin of the list or quote that its block is in."""
    width = len(margin)
    return line[:width].lstrip(" \t>" if ">" in margin else " \t") + line[width:]
