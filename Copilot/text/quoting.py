"""Sets people's words before a model so that they cannot pose as anyone else's."""

import re
import time
from collections.abc import Iterable
from dataclasses import replace

from ..core.request import Line, Missed

# With no time before it and no indent, it is a line that nobody can have written.
_GAP = "| ..."
_CUT = " [cut]"


def fenced(text: str, language: str = "text") -> str:
    """As a block of Markdown that nothing in the text can end."""
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def transcript(lines: Iterable[Line]) -> str:
    return "\n".join(
        f"{_GAP}\n{_shown(line)}" if line.after_gap else _shown(line) for line in lines
    )


def absence(missed: Missed, most: int) -> str:
    """What someone missed, and what the lines do not cover. A limit may be up to `most`."""
    if missed.since is None:
        notes = ["The buffer does not reach back to when the asker left or last spoke."]
    else:
        when = time.strftime("%a %Y-%m-%d %H:%M UTC", time.gmtime(missed.since))
        notes = [f"The asker {'left' if missed.left else 'last spoke'} on {when}."]
        if not missed.reaches:
            notes.append("The buffer does not reach back that far.")
    if missed.cut:
        shown = len(missed.lines)
        more = f" It can be up to {most}." if shown < most else ""
        notes.append(f"The limit cuts this to the last {shown}.{more}")
    return "\n".join([" ".join(notes), transcript(missed.lines) or "No lines since."])


def size(line: Line) -> int:
    """The bytes that the line adds to a transcript, without the mark of a gap."""
    return len(_shown(line).encode(errors="replace")) + 1


def clipped(line: Line, most: int) -> Line:
    """The line, with as much of its text as fits in `most` bytes of a transcript."""
    text = line.text
    while text and (taken := size(line)) > most:
        text = text[: len(text) * most // taken]
        line = replace(line, text=text + _CUT)
    return line


def _shown(line: Line) -> str:
    return quoted("|", f"{time.strftime('%H:%M', time.gmtime(line.at))} <{line.nick}> {line.text}")


def quoted(mark: str, text: str) -> str:
    """Every line of people's text is behind a mark, so none can pose as part of the frame."""
    first, *rest = text.splitlines() or [""]
    # Further lines of background are indented, so they cannot pose as someone else's either.
    further = f"{mark} " if mark == ">" else f"{mark}   "
    return "\n".join([f"{mark} {first}", *(further + line for line in rest)])
