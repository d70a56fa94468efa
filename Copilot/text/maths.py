"""Recognises formulas that span lines, in which a leading minus, plus or star is no bullet."""

import re

_CLOSED = re.compile(r"\$\$.+?\$\$|\\\[.*?\\\]|\\begin(\{[\w*]+\}).*?\\end\1")
_OPENER = r"\$\$|\\\[|\\begin\{[\w*]+\}"
_STARTS = re.compile(rf"\s*({_OPENER})")
_ENDS = re.compile(rf"(?<![^\s:])({_OPENER})\s*\Z")
_ARITHMETIC = re.compile(r"[\s\d.,*/+()-]+")
_PROSE = re.compile(r"[^\W\d] [^\W\d]|`|\*\*|[.!?:;,]\s*\Z")


def opens(line: str) -> bool:
    """Whether the line starts with a displayed formula, and does not end it."""
    return bool(_STARTS.match(_CLOSED.sub("x", line)))


def awaited_end(line: str, awaited: str) -> str:
    """What will end the formula that is open after this line, given the same of the one before."""
    if awaited:
        # TeX allows no blank line in one, so a formula that is never closed ends there.
        return awaited if line.strip() and awaited not in line else ""
    rest = _CLOSED.sub("x", line)
    opener = _STARTS.match(rest) or _ENDS.search(rest)
    return opener[1].replace("[", "]").replace("begin", "end") if opener else ""


def is_sum(line: str) -> bool:
    """Whether the line is bare arithmetic or an equation, which the next may go on with."""
    is_arithmetic = _ARITHMETIC.fullmatch(line) and any(map(str.isdigit, line))
    return bool(is_arithmetic or " = " in line) and not _PROSE.search(line)
