"""Lines of code and of diffs, which people copy from their clients."""

import re

from .plain import CONTINUED, GUTTER, bite, is_command, size, unformatted, visible

# It ends IRC's formatting, so a client neither shows nor copies it. But the line no longer starts
# with a bot's prefix, and no server trims the spaces before it.
SHIELD = "\x0f"

_LEAD = r"[\s\u200b-\u200f\u2060\ufeff]*+"
# A word, and then nothing or an argument, as people give commands.
_ORDER = re.compile(rf"""{_LEAD}\S ?["\w-]+(?:\s*$|\s+[\w#"\[-])""")
# A decorator, or a part of a chain of calls.
_INDENTED_WORD = re.compile(r"[ \t]+[@.]\w+")
_HUNK = re.compile(r"@@ -\d[\d,]* \+\d[\d,]* @@")
_NOISE = re.compile(
    r"^index \w+\.\.\w+.*\n|^diff --git .*\n(?=(?:index .*\n)?--- )", re.MULTILINE | re.ASCII
)
_BINARY = re.compile(r"^GIT binary patch\n(?:(?:literal|delta) \d+\n(?:\S+\n)*\n)+", re.MULTILINE)


class Code(str):
    """A line to which nothing should be added."""


def guarded(line: str, command_chars: str = "") -> Code:
    """As it is, unless it reads as a command. It gets at most 4 bytes longer."""
    if _is_order(unformatted(line), command_chars):
        return Code(GUTTER + line)
    if not line.strip():
        return Code(SHIELD + line + SHIELD * bool(line))
    return Code(SHIELD * is_command(line, command_chars) + line)


def _is_order(line: str, command_chars: str) -> bool:
    if not is_command(line, command_chars) or _HUNK.fullmatch(line):
        return False
    # A line of a diff, an item of a list, or an option of the command above.
    if (sign := line.lstrip()[0]) in "+-" and sign not in command_chars:
        return False
    # Limnoria runs what is in brackets, whatever comes before them.
    if line.startswith("!") or (line.startswith((".", "@", *command_chars)) and "[" in line):
        return True
    return bool(_ORDER.match(line)) and not _INDENTED_WORD.fullmatch(line)


def exact_lines(text: str, width: int, command_chars: str = "") -> list[str]:
    """A diff or command shown whole, in lines of at most `width` bytes."""
    lines: list[str] = []
    room = width - size(GUTTER) - size(SHIELD)
    for row in text.removesuffix("\n").split("\n"):
        row = "\t".join(map(visible, row.split("\t")))
        piece = bite(row, room)
        # A mark of the text's own must not pass for one of these.
        is_marked = piece.startswith((GUTTER[0], CONTINUED[0]))
        pieces = [GUTTER + piece if is_marked else guarded(piece, command_chars)]
        start = len(piece)
        while start < len(row):
            piece = bite(row[start : start + width], room)
            pieces.append(CONTINUED + piece)
            start += len(piece)
        lines += [Code(each + SHIELD * each[-1].isspace()) for each in pieces]
    return lines


def readable_patch(patch: bytes) -> str:
    """Without the lines that only git has a use for."""
    return _BINARY.sub(
        "Binary files differ\n", _NOISE.sub("", patch.decode(errors="surrogateescape"))
    )
