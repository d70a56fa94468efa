"""What crosses from the bot's main thread to the agent's: who asked what, and where."""

import itertools
import re
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from .audience import ANYONE, Audience, Readers
from .commands import SYNTAX
from .knowledge import Knowledge
from .settings import Access, Settings

_COMMAND = re.compile(rf"(?<![^\s(])copilot (?=(?:{'|'.join(SYNTAX)})\b)")
# Ids are rows in the store, so they must not repeat those of an earlier run.
new_id = itertools.count(time.time_ns() // 1000).__next__


@dataclass(frozen=True)
class ConversationId:
    """A channel, a channel's ops, or one person in private. It owns settings and budgets.

    In a channel, `scope` is the prefix of a message to its ops alone (`@#channel`), which makes
    a conversation of its own. In a DM, `channel` is empty and `scope` says whose it is.
    """

    network: str
    channel: str
    scope: str = ""

    @property
    def key(self) -> str:
        return f"{self.network} {self.scope}{self.channel}"

    @classmethod
    def of(cls, key: str) -> "ConversationId":
        network, _space, name = key.partition(" ")
        if name[:1].isalpha():
            return cls(network, "", name)
        rank = name[0] if name[0] in "~&@%+" and name[1:2] in tuple("#&!+") else ""
        return cls(network, name.removeprefix(rank), rank)

    def thread_of(self, key: str) -> "ThreadId":
        return ThreadId(self, key if self.channel else "")

    def thread_of_job(self, id_: int) -> "ThreadId":
        # A person's key starts with a network's name and a space.
        return ThreadId(self, f"job:{id_}")


@dataclass(frozen=True)
class ThreadId:
    """One line of talk, with its own session, queue and status: in a channel, one asker's."""

    conversation: ConversationId
    asker: str = ""


@dataclass(eq=False)
class Seat:
    """One connection to IRC, whatever nick it goes by. Only the main thread looks inside."""

    nick: str
    userhost: str
    # What stands for it in a ConversationId, and in its person's keys.
    scope: str
    confirmed: float = 0.0
    gone: bool = False


@dataclass(frozen=True)
class Person:
    """Someone as they were when they spoke.

    `standing` holds the values of the `allow` setting that admit them. The authority after it
    counts only if they `typed` the line themselves, rather than an alias, trigger or timer.
    """

    nick: str
    hostmask: str
    seat: Seat
    # What limits and opt-outs go by. The first is surely theirs; the last may be shared.
    keys: tuple[str, ...]
    user: str = ""
    standing: frozenset[str] = frozenset({"everyone"})
    bot: bool = False
    # Behind a bridge: they have no authority, and nothing private can reach them.
    relayed: bool = False
    typed: bool = True
    op: bool = False
    approver: bool = False
    admin: bool = False
    owner: bool = False

    @property
    def key(self) -> str:
        return self.keys[0]

    @property
    def own_keys(self) -> tuple[str, ...]:
        """Those that nobody else has."""
        return self.keys[:-1] or self.keys

    def keeps(self, conversation: ConversationId) -> bool:
        """Whether its history is theirs to compact or clear."""
        return self.op if conversation.channel else self.typed

    def same_as(self, other: "Person") -> bool:
        return self.seat is other.seat or self.key == other.key


@dataclass(frozen=True)
class Address:
    """Where lines go: a folded `#channel` or `@#channel`, or else whoever is in `seat`."""

    network: str
    target: str
    seat: Seat | None = None


@dataclass(frozen=True)
class Route:
    """The way back to IRC. Without a `target`, lines go privately to whoever is in `seat`."""

    conversation: ConversationId
    target: str
    seat: Seat | None
    # Bytes that fit on a line, and how many of them the marker and nick take on the first.
    width: int
    opening: int
    marker: str
    max_lines: int
    nick_prefix: bool
    command_chars: str
    # What makes a line a command there.
    prefix: str
    msgid: str = ""

    @property
    def address(self) -> Address:
        conversation = self.conversation
        if self.target:
            return Address(conversation.network, conversation.scope + conversation.channel)
        return Address(conversation.network, "", self.seat)

    def spell(self, text: str) -> str:
        """The text with each command that it names as one would type it there."""
        return _COMMAND.sub(lambda found: self.prefix + found[0], text)


@dataclass(frozen=True)
class Line:
    """Something said in a channel."""

    number: int
    at: float
    nick: str
    text: str
    keys: tuple[str, ...]
    # Whether lines just before it were left out.
    after_gap: bool = False


@dataclass(frozen=True)
class Missed:
    """What was said in a channel while someone was away."""

    lines: tuple[Line, ...]
    # When they `left`, or else last spoke. None if that is not known.
    since: float | None
    left: bool
    # Whether the buffer reaches back that far, and whether the limit left earlier lines out.
    reaches: bool
    cut: bool


@dataclass(frozen=True)
class Assignment:
    """The job that a request is for, and the directory of its copy."""

    id: int
    branch: str
    copy: Path


@dataclass(frozen=True)
class Request:
    text: str
    asker: Person
    route: Route
    settings: Settings
    access: Access
    fallback: Access | None = None
    # As much of `text` as people wrote, rather than a model. Only its links are trusted.
    words: str = ""
    # The key of the person whose plan this carries out or revises.
    author: str = ""
    # The own keys of all who have asked for it, if that is not just the asker.
    authors: tuple[str, ...] = ()
    # The keys of the one for whom a bridge outside `relays` asks.
    passed_on: tuple[str, ...] = ()
    backlog: tuple[Line, ...] = ()
    # At most how many more lines the channel's buffer holds.
    omitted: int = 0
    bot_nick: str = ""
    topic: str = ""
    # The channel's members, in lower case, so that an answer does not highlight them all.
    nicks: frozenset[str] = frozenset()
    # Who may see what is said in the conversation, and who may have it read out there.
    audience: Audience = ANYONE
    readers: Readers = field(default_factory=Readers)
    # Who may see `text`, if it was written earlier, as a reminder's was.
    holds: Audience = ANYONE
    # The conversation's own, and in private that of the channels which the asker is in.
    knowledge: tuple[Knowledge, ...] = ()
    plan: bool = False
    job: Assignment | None = None
    # Seconds to wait for further lines of a paste.
    wait: float = 0.0
    at: float = field(default_factory=time.time)
    id: int = field(default_factory=new_id)

    @property
    def conversation(self) -> ConversationId:
        return self.route.conversation

    @property
    def thread(self) -> ThreadId:
        if self.job:
            return self.conversation.thread_of_job(self.job.id)
        return self.conversation.thread_of(self.asker.key)

    @property
    def keys(self) -> tuple[str, ...]:
        """Of those whose words it holds, for opt-outs."""
        return tuple(dict.fromkeys(self.asker.keys + self.passed_on + self.authors))

    @property
    def askers(self) -> tuple[str, ...]:
        """The keys of those for whom approving it would be approving their own."""
        return self.authors or self.asker.own_keys

    def joined(self, line: "Request") -> "Request | None":
        """With `line` at its end, if both are of one paste. Only then do they share a route."""
        text = f"{self.text}\n{line.text}"
        return replace(self, text=text, words=text) if line.route is self.route else None

    def belongs_to(self, person: Person) -> bool:
        return self.asker.same_as(person) or self.author in person.own_keys


@dataclass(frozen=True)
class Unfinished:
    """A request as it is stored, until its asker has had the last word on it."""

    id: int
    conversation: ConversationId
    target: str
    hostmask: str
    person: str
    text: str
    words: str
    plan: bool
    typed: bool
    reason: str = ""
    author: str = ""
    authors: tuple[str, ...] = ()

    @property
    def nick(self) -> str:
        return self.hostmask.partition("!")[0]

    @classmethod
    def of(cls, request: Request, reason: str = "") -> "Unfinished":
        asker = request.asker
        return cls(
            request.id,
            request.conversation,
            request.route.target,
            asker.hostmask,
            asker.key,
            request.text,
            request.words,
            request.plan,
            asker.typed,
            reason,
            request.author,
            request.authors,
        )
