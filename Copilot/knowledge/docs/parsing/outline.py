"""A document of any format, as sections under paths of headings."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

_LONGEST_HEADING = 120


class Kind(Enum):
    PROSE = auto()
    CODE = auto()
    # Its first line names the columns.
    TABLE = auto()


class Block(NamedTuple):
    text: str
    kind: Kind = Kind.PROSE


class Heading(NamedTuple):
    level: int
    text: str
    anchor: str


@dataclass
class Section:
    path: tuple[str, ...]
    anchor: str
    blocks: list[Block] = field(default_factory=list)


class Outline:
    """`title` starts the path of whatever is not under a heading of level 1."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.sections: list[Section] = []
        self.headings: list[Heading] = []
        # For a format whose links lead to pages, not to headings.
        self.anchor = ""

    def heading(self, level: int, text: str, anchor: str = "") -> None:
        above = [heading for heading in self.headings if heading.level < level]
        anchor = anchor or (above[-1].anchor if above else "")
        self.headings = [*above, Heading(level, " ".join(text.split()), anchor)]

    def add(self, text: str, kind: Kind = Kind.PROSE) -> None:
        if not text.strip():
            return
        names = [heading.text for heading in self.headings]
        if not names or self.headings[0].level > 1:
            names.insert(0, self.title)
        path = tuple(dict.fromkeys(name[:_LONGEST_HEADING] for name in names if name))
        anchor = self.anchor or (self.headings[-1].anchor if self.headings else "")
        last = self.sections[-1] if self.sections else None
        if last is None or (last.path, last.anchor) != (path, anchor):
            self.sections.append(last := Section(path, anchor))
        last.blocks.append(Block(text, kind))
