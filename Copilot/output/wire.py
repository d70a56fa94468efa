"""Turns a post into IRC messages, using what IRCv3 the server offers."""

import threading
from collections import OrderedDict, deque
from collections.abc import Container, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, IntEnum, auto
from typing import Any

from supybot import conf, ircmsgs, ircutils

from ..core.answer import Answer
from ..core.request import Route
from ..irc.roster import Roster
from ..irc.routes import line_width
from ..text.code import SHIELD, Code
from ..text.plain import CONTINUED, GUTTER, bite, size

_REMEMBERED = 2000
# What would end a message or start a CTCP.
_FRAMING = str.maketrans("", "", "\x00\x01\r\n")
_ACTION = "\x01ACTION %s\x01"


class Style(Enum):
    NOTICE = auto()  # The plugin's own words, after the asker's nick.
    OPENING = auto()  # The model's first line, after the marker and the nick.
    FURTHER = auto()
    ACTION = auto()  # The only CTCP that the agent sends.


class Rank(IntEnum):
    """In order of urgency."""

    FIRST = auto()  # What someone waits for: a page's first line, a last word, an approval line.
    LATER = auto()
    NOTICE = auto()


@dataclass(frozen=True)
class Post:
    route: Route
    text: str
    style: Style
    # Set when it is sent.
    shown: threading.Event | None = None
    _: KW_ONLY
    # What it is a line of.
    answer: Answer | None = None
    # It starts a page, or ends a request.
    leads: bool = False
    # It only fills a wait, so it is dropped once there is something newer for that person.
    passing: bool = False
    # Something depends on whether the server accepts it, so that is found out at once.
    probe: bool = False
    # It stands among other people's lines, so it must say whose it is.
    named: bool = False

    @property
    def rank(self) -> Rank:
        if self.leads or self.shown or self.style is Style.OPENING:
            return Rank.FIRST
        return Rank.LATER if self.style is Style.FURTHER else Rank.NOTICE


def may_tag(irc: Any, tag: str) -> bool:
    return "message-tags" in irc.state.capabilities_ack and not irc.state.getClientTagDenied(tag)


def batch_limits(irc: Any) -> tuple[int, int]:
    """How many lines, and bytes, may go out as one message."""
    if not (
        "draft/multiline" in irc.state.capabilities_ack
        and conf.supybot.protocols.irc.experimentalExtensions()
    ):
        return 1, 0
    offer = irc.state.capabilities_ls.get("draft/multiline") or ""
    limits = dict(item.partition("=")[::2] for item in offer.split(","))
    lines, most = limits.get("max-lines", "20"), limits.get("max-bytes", "")
    return (int(lines), int(most)) if lines.isdigit() and most.isdigit() else (1, 0)


class Wire:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._unechoed: deque[str] = deque(maxlen=100)
        self._own_ids: OrderedDict[tuple[str, str], None] = OrderedDict()

    def send(self, irc: Any, posts: Sequence[Post]) -> str:
        """Returns the target. Several posts, lines of one answer, go as one multiline batch."""
        first = posts[0]
        route = first.route
        target = route.target or (route.seat.nick if route.seat else "")
        texts = [line for post in posts for line in self._lines(irc, target, post)]
        self._unechoed.extend(map(_as_echoed, texts))
        tags = {}
        if route.msgid and (first.named or first.style in (Style.NOTICE, Style.OPENING)):
            tags = {tag: route.msgid for tag in ("+reply", "+draft/reply") if may_tag(irc, tag)}
        if len(posts) == 1:
            for text in texts:
                irc.queueMsg(_message("PRIVMSG", target, text, tags=tags))
            return target
        label = ircutils.makeLabel()
        irc.queueBatch(
            [
                _message("BATCH", f"+{label}", "draft/multiline", target, tags=tags),
                *(_message("PRIVMSG", target, text, tags={"batch": label}) for text in texts),
                _message("BATCH", f"-{label}", tags={}),
            ]
        )
        return target

    def typing(self, irc: Any, target: str) -> None:
        # Past the queue, where it would take the turn of a line.
        irc.sendMsg(_message("TAGMSG", target, tags={"+typing": "active"}))

    def echoed(self, irc: Any, msgid: str, text: str) -> None:
        if _as_echoed(text) in self._unechoed:
            self._own_ids[irc.network, msgid] = None
            if len(self._own_ids) > _REMEMBERED:
                self._own_ids.popitem(last=False)

    def is_agents(self, irc: Any, msgid: str) -> bool:
        return (irc.network, msgid) in self._own_ids

    def _lines(self, irc: Any, target: str, post: Post) -> list[str]:
        channel = irc.state.channels.get(post.route.conversation.channel)
        text, width = post.text.translate(_FRAMING), line_width(irc, target)
        # Some servers refuse a formatted line under +c, which would look like being muted.
        if channel and "c" in channel.modes:
            text = GUTTER * text.startswith(SHIELD) + ircutils.stripFormatting(text)
        if post.style is Style.ACTION:
            return [_ACTION % piece for piece in _pieces(text, width - size(_ACTION % ""))]
        opening = self._opening(irc, post, text, channel.users if channel else ())
        return _pieces(opening.translate(_FRAMING) + text, width)

    def _opening(self, irc: Any, post: Post, text: str, members: Container[str]) -> str:
        route, seat = post.route, post.route.seat
        # After a bare nick, the model's words would pass for the plugin's.
        marked = post.style is Style.OPENING or (
            post.named and post.answer and post.answer.generated
        )
        opening = f"{route.marker} " if route.marker and marked else ""
        greets = post.style is not Style.FURTHER and not isinstance(post.text, Code)
        addressed = post.named or (greets and route.nick_prefix)
        if addressed and seat and self._roster.may_address(irc, seat, members):
            opening += f"{seat.nick}: "
        # To another bot, a line that starts with its nick is a command.
        first_word = ircutils.stripFormatting(text).strip().partition(" ")[0].rstrip(":,;")
        if not opening and post.style is not Style.NOTICE and first_word in members:
            return GUTTER
        return opening


def _pieces(text: str, width: int) -> list[str]:
    """All of the text. The mark keeps a later piece from passing for a line of its own."""
    pieces = [bite(text, width)]
    rest = text[len(pieces[0]) :]
    while rest:
        piece = bite(rest, width - size(CONTINUED))
        pieces.append(CONTINUED + piece)
        rest = rest[len(piece) :]
    return pieces


def _as_echoed(text: str) -> str:
    """Without what a server may strip."""
    return str(ircutils.stripFormatting(text)).strip()


def _message(command: str, *args: str, tags: dict[str, str]) -> Any:
    return ircmsgs.IrcMsg(command=command, args=args, server_tags=dict(tags))
