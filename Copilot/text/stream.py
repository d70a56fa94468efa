"""Turns a model's Markdown into IRC lines as it arrives."""

from collections.abc import Callable

from .blocks import Blocks
from .nicks import Nicks
from .packer import Packer
from .plain import legal

# The stages copy their buffers, so a huge delta goes through them in slices.
_SLICE = 2000


class LineStream:
    """One answer. The first sentence goes out at once, and later lines when they are full.

    `width(i)` is the byte budget of line i. `opening` starts line 0, if there is one. A long
    numbered or a nested list is spread over the lines that a `page` of so many has to spare.
    """

    def __init__(
        self,
        width: Callable[[int], int],
        *,
        page: int = 1,
        opening: str = "",
        is_nick: Callable[[str], bool] = lambda word: False,
        command_chars: str = "",
    ) -> None:
        self._packer = Packer(width, page, opening, Nicks(is_nick), command_chars)
        self._blocks = Blocks(self._packer)
        self._half = ""
        self._begun = False

    def feed(self, delta: str) -> list[str]:
        """Takes more of the answer, and returns the lines that it finishes."""
        delta, self._half = self._half + delta, ""
        # A delta can end in the middle of a CRLF or of a surrogate pair.
        if delta.endswith("\r") or "\ud800" <= delta[-1:] <= "\udbff":
            delta, self._half = delta[:-1], delta[-1]
        text = legal(delta)
        for start in range(0, len(text), _SLICE):
            self._blocks.feed(text[start : start + _SLICE])
        # The first delta may be the whole answer, whose last sentence belongs on the same line.
        if self._begun or text[-1:].isspace():
            self._packer.hurry()
        self._begun = self._begun or bool(text.strip())
        return self._packer.take()

    def close(self) -> list[str]:
        """Ends the answer, and returns its remaining lines."""
        self._blocks.feed(legal(self._half))
        self._half = ""
        self._blocks.end_line()
        self._packer.close()
        return self._packer.take()


def render(
    markdown: str,
    width: Callable[[int], int],
    *,
    page: int = 1,
    opening: str = "",
    is_nick: Callable[[str], bool] = lambda word: False,
    command_chars: str = "",
) -> list[str]:
    """The lines of a whole answer."""
    stream = LineStream(
        width, page=page, opening=opening, is_nick=is_nick, command_chars=command_chars
    )
    return stream.feed(markdown) + stream.close()
