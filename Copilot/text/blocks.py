"""Reads the block structure of Markdown from the start of each line.

markdown-it's block parser needs the whole document, which a stream does not have.
"""

import enum
import re

from .inline import Inline
from .packer import Packer
from .styles import BOLD, EXACT, PLAIN

# A line is classified by this many characters at most.
_HEAD = 1000

_UNDECIDED = re.compile(r"\s*\|.*|[\s>#*+\-_=`~|:\d.)]*(?:(?:```|~~~).*)?")
_FENCE = re.compile(r"(?P<margin>[\s>]*(?:(?:[-*+]|\d+[.)]) +)?)(?P<mark>`{3,}(?!.*`)|~{3,})")
_RULE = re.compile(r"[\s>]*+(?:[-*_=|:]\s*){3,}|[\s>]*")
_ROW = re.compile(r"\s*\|(.*)\|\s*")
_CELL_BORDER = re.compile(r"\s*(?<!\\)\|\s*")
_MARKERS = re.compile(
    r"(?P<indent>\s*)(?P<quote>(?:> )*)"
    r"(?:(?P<heading>#{1,6}) |(?P<bullet>[-*+]) |(?P<number>\d{1,3}[.)]) )?"
)


class Block(enum.Enum):
    PARAGRAPH = enum.auto()
    HEADING = enum.auto()
    ITEM = enum.auto()
    QUOTE = enum.auto()
    ROW = enum.auto()
    CODE = enum.auto()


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
        if self._block is Block.CODE:
            self._packer.flush()
        elif self._block is not Block.HEADING:
            self._packer.end_sentence()

    def _extend(self, text: str) -> None:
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
        elif _RULE.fullmatch(line):
            self._after_blank = True
        elif row := _ROW.fullmatch(line):
            is_header = self._block is not Block.ROW
            self._open(Block.ROW, "" if is_header else "•", BOLD if is_header else PLAIN)
            self._inline.feed(" – ".join(_CELL_BORDER.split(row[1].strip())))
        else:
            self._start(line)

    def _start(self, line: str) -> None:
        markers = _MARKERS.match(line, 0, _HEAD)
        assert markers  # Every part of it is optional.
        indent = len(markers["indent"].expandtabs(4))
        in_list = self._block is Block.ITEM
        is_item = markers["bullet"] or markers["number"]
        if self._fence or (indent >= 4 and not in_list and not is_item):
            self._block = Block.CODE
            self._packer.start_code()
            self._continue(_dedent(line, self._fence["margin"]) if self._fence else line)
            return
        if markers["heading"]:
            self._open(Block.HEADING, style=BOLD)
        elif is_item:
            self._open(Block.ITEM, markers["number"] or ("◦" if indent and in_list else "•"))
        elif markers["quote"]:
            self._open(Block.QUOTE, "" if self._block is Block.QUOTE else "»")
        else:
            self._open(Block.ITEM if indent and in_list else Block.PARAGRAPH)
        self._continue(line[markers.end() :])

    def _open(self, block: Block, marker: str = "", style: int = PLAIN) -> None:
        """Sets a block off from the one before, no more than it takes to read them on one line."""
        punctuated = self._packer.is_punctuated()
        if self._block is Block.HEADING:
            self._packer.write(" " if punctuated else ": ", PLAIN)
        elif marker in ("•", "◦"):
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
        if self._block is Block.CODE:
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
