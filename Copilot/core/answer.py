"""An answer's lines, and how they are divided into pages of `maxLines`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from .i18n import _
from .request import ConversationId, Route

# As much as a page formats, and some forty times `more`. Whatever follows is paid for unread.
LONGEST_ANSWER = 60_000


@dataclass(eq=False)
class Answer:
    """Made on any thread. Only the main thread touches the fields after `generated`."""

    route: Route
    # Where all of it can be read, if anywhere.
    link: str = ""
    generated: bool = True
    lines: list[str] = field(default_factory=list)
    # What follows `lines`. It is cut into lines only as its pages are asked for.
    uncut: Iterator[str] = field(default_factory=lambda: iter(()))
    released: int = 0
    pages: int = 1
    complete: bool = False
    dropped: bool = False
    # Whose it is, if it was made before the plugin's last start. Its route then has no seat.
    hostmask: str = ""

    @cached_property
    def hint(self) -> str:
        return _("(more: %s)") % (self.link or self.route.spell("copilot more"))

    def width(self, index: int) -> int:
        """A page's first line leaves room for the opening, and its last for the hint."""
        route = self.route
        position = index % route.max_lines
        opening = route.opening if position == 0 else 0
        hint = len(self.hint.encode()) + 1 if position == route.max_lines - 1 else 0
        return route.width - opening - hint

    @property
    def narrowest(self) -> int:
        return min(self.width(0), self.width(-1))

    @property
    def has_more(self) -> bool:
        return len(self.lines) > self.pages * self.route.max_lines

    @property
    def is_streaming(self) -> bool:
        """Whether the page in hand may yet get more lines."""
        return not (self.complete or self.dropped or self.has_more)

    @property
    def rest(self) -> list[str]:
        return self.lines[self.pages * self.route.max_lines :]


@dataclass(frozen=True)
class Remainder:
    """What `more` has yet to send of someone's last answer, while the plugin is not running."""

    conversation: ConversationId
    target: str
    hostmask: str
    link: str
    generated: bool
    max_lines: int
    lines: list[str]
