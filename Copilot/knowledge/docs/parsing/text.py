"""Reads plain text, in which a heading is underlined, or stands alone after a #."""

import re
import textwrap

from .outline import Kind, Outline

_UNDERLINED = re.compile(r"(?:[-=~*]{3,}\n)? *(\w.{0,100})\n *([-=~*])\2{2,}(?:\n|$)")
_MARKED = re.compile(r"(#{1,6}) (.{1,100})")


def read(source: str, outline: Outline) -> None:
    underlines: list[str] = []
    for paragraph in re.split(r"\n{2,}", re.sub(r"(?m)[ \t]+$", "", source).strip("\n")):
        if heading := _UNDERLINED.match(paragraph):
            if heading[2] not in underlines:
                underlines.append(heading[2])
            outline.heading(underlines.index(heading[2]) + 1, heading[1])
            paragraph = paragraph[heading.end() :]
        elif heading := _MARKED.fullmatch(paragraph):
            outline.heading(len(heading[1]), heading[2])
            continue
        if re.search(r"\w", paragraph):
            is_code = paragraph.startswith(("    ", "\t"))
            outline.add(textwrap.dedent(paragraph), Kind.CODE if is_code else Kind.PROSE)
