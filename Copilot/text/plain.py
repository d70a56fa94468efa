"""Makes any text safe to send, without reading it as Markdown."""

import re
import sys
from collections.abc import Iterable

# Visible, since bots strip spaces and formatting, and an invisible mark would spoil copied code.
GUTTER = "│ "
CONTINUED = "↪ "

_BARS = "▁▂▃▄▅▆▇█"
# Invisible, but Persian and emoji are spelled with them.
_JOINERS = "\u200c\u200d"
_COLOUR = re.compile(r"\x03(?:[0-9]{1,2}(?:,[0-9]{1,2})?)?|\x04(?:[0-9a-fA-F]{6},?){0,2}")
_LINE_BREAK = re.compile(r"\r\n|[\r\v\f\x85\u2028\u2029]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_NOT_ASCII_TEXT = re.compile(r"[^ -~]")
# Python calls these printable, but they show nothing: fillers and variation selectors.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    r"\U000e0100-\U000e01ef]"
)
_SKIPPED_BY_BOTS = re.compile(rf"(?:{_COLOUR.pattern}|[\s\x00-\x1f\u200b-\u200f\u2060\ufeff])*")
# The usual prefixes, then rarer ones, which also open ordinary lines such as "-5" or "$ make".
_COMMAND = re.compile(r"[!.@/]|[~$%?+\-,;:&^=*>\\][A-Za-z]")


def size(text: str) -> int:
    """The bytes that text takes on the wire."""
    return len(text.encode(errors="surrogatepass"))


def legal(text: str) -> str:
    """The text with no lone surrogate, and no control character but tab and line feed."""
    if text.isprintable():
        return text
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return _CONTROL.sub("", _LINE_BREAK.sub("\n", text))


def unformatted(text: str) -> str:
    """Legal text without IRC's colours and other formatting."""
    return legal(_COLOUR.sub("", text))


def clip(text: str, width: int) -> str:
    """The longest prefix within `width` bytes that ends between graphemes."""
    head = text[: max(width, 0) + 1]
    if head.isascii():
        return head[: max(width, 0)]
    import regex  # Takes a tenth of the time that loading the plugin may.

    end = 0
    for grapheme in regex.findall(r"\X", head):
        width -= size(grapheme)
        if width < 0:
            break
        end += len(grapheme)
    return text[:end]


def bite(text: str, width: int) -> str:
    """Like `clip`, but never empty: a grapheme that is wider than a line has to be cut."""
    return clip(text, width) or text[: max(width // 4, 1)]


def one_line(text: str, width: int = sys.maxsize) -> str:
    """Any text as one line of at most `width` bytes, with no formatting and nothing hidden."""
    line = unformatted(text)
    if not line.isprintable():
        line = "".join(char if char.isprintable() or char in _JOINERS else " " for char in line)
    line = " ".join(line.split())
    if size(line) <= width:
        return line
    return clip(clip(line, width - size("…")).rstrip() + "…", width)


def visible(text: str) -> str:
    """The text with all that is invisible spelled out, so that nothing can disguise a command."""
    return _NOT_ASCII_TEXT.sub(_spelled_out, text)


def ascii_only(text: str) -> str:
    """The text with all but printable ASCII spelled out, so that no letter passes for another."""
    return _NOT_ASCII_TEXT.sub(_escaped, text)


def visible_controls(text: str) -> str:
    """Like `legal`, but what that would remove or take for a line break is spelled out."""
    return legal(_CONTROL.sub(_spelled_out, text.replace("\r\n", "\n")))


def _spelled_out(match: re.Match[str]) -> str:
    char = match[0]
    return char if char.isprintable() and not _BLANK.match(char) else _escaped(match)


def _escaped(match: re.Match[str]) -> str:
    # The brackets tell a real line break from the two characters in `printf "\n"`.
    return f"‹{match[0].encode('unicode_escape').decode()}›"


def is_command(line: str, command_chars: str = "") -> bool:
    """Whether a bot, service or client might obey this line."""
    skipped = _SKIPPED_BY_BOTS.match(line)
    start = skipped.end() if skipped else 0
    return bool(_COMMAND.match(line, start)) or line.startswith(tuple(command_chars), start)


def inert(line: str, command_chars: str = "") -> str:
    """The line, behind a gutter if it could pass for a command. That makes it 4 bytes longer."""
    return GUTTER + line if is_command(line, command_chars) else line


def sparkline(values: Iterable[float]) -> str:
    """One bar for each value, scaled from zero. Only zero gets the lowest bar."""
    heights = list(values)
    top = max(heights, default=0)
    steps = len(_BARS) - 1
    return "".join(_BARS[max(round(h / top * steps), 1) if h > 0 else 0] for h in heights)
