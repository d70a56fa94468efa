"""The channels where the agent is on, and what was said in them."""

import itertools
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Reversible
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from supybot import conf, ircdb, ircutils

from ..core.request import ConversationId, Line, Missed, Person, Request, Seat
from ..core.settings import Settings
from ..irc.names import case_mapping, fold, nick_of, userhost
from ..knowledge.discussion import Background, choose
from ..knowledge.missed import last_seen
from ..knowledge.talk import name_of, stem_of
from ..settings.values import value
from .addressing import Ears, sieve
from .consent import Consent, behind
from .identity import account_of, is_approver, keys_of
from .passwords import may_hold_password
from .users import named

_LONGEST_LINE = 1000
_MOST_DEPARTURES = 2000
_NO_USERS = ircdb.UsersDictionary()
_numbers = itertools.count(1)


@dataclass(slots=True)
class Said:
    number: int
    at: float
    nick: str
    hostmask: str
    account: str
    # Known only for someone who has opted in, at an address that is opted out.
    seat: Seat | None
    text: str
    is_request: bool


@dataclass
class Backlog:
    name: str
    conversation: ConversationId
    sieve: re.Pattern[str]
    # Whether Limnoria takes every line there for a command.
    unaddressed: bool
    buffer: deque[Said]
    # Who left and when, as lines without text.
    departures: deque[Said]


def ears_of(irc: Any, channel: str) -> Ears:
    def setting(group: Any) -> Any:
        return group.getSpecific(network=irc.network, channel=channel)()

    by = conf.supybot.reply.whenAddressedBy
    return Ears(
        names=(irc.nick, *setting(by.nicks)),
        prefixes=(*setting(by.strings), *setting(by.chars)),
        case_mapping=case_mapping(irc),
    )


def is_on(network: str, channel: str) -> bool:
    return bool(value("enabled", network, channel)) and value("allow", network, channel) != "nobody"


class Backlogs:
    """Collecting a line is kept cheap; judging it waits until the model is to read it."""

    def __init__(self, consent: Consent) -> None:
        self._consent = consent
        self._optouts = consent.optouts
        self._backlogs: dict[tuple[str, str], Backlog] = {}

    def get(self, irc: Any, channel: str) -> Backlog | None:
        # Most names arrive folded already, and folding is the dearer step.
        backlogs, network = self._backlogs, irc.network
        return backlogs.get((network, channel)) or backlogs.get((network, fold(irc, channel)))

    def on(self, irc: Any) -> list[Backlog]:
        return [
            backlog
            for (network, _name), backlog in self._backlogs.items()
            if network == irc.network
        ]

    def open(self, irc: Any, channel: str) -> None:
        """Starts collecting, or takes up the channel's current settings."""
        collects = value("backlogLines", irc.network, channel) > 0
        size = value("bufferSize", irc.network, channel) if collects else 0
        old = self.get(irc, channel)
        buffer = deque(old.buffer if old else (), maxlen=size)
        departures = deque(old.departures if old and size else (), maxlen=_MOST_DEPARTURES)
        conversation = ConversationId(irc.network, fold(irc, channel))
        unaddressed = conf.supybot.reply.whenNotAddressed.getSpecific(irc.network, channel)()
        self._backlogs[irc.network, conversation.channel] = Backlog(
            channel, conversation, sieve(ears_of(irc, channel)), unaddressed, buffer, departures
        )

    def close(self, irc: Any, channel: str) -> None:
        self._backlogs.pop((irc.network, fold(irc, channel)), None)

    def erase(self, conversation: ConversationId) -> None:
        backlog = self._backlogs.get((conversation.network, conversation.channel))
        if backlog and not conversation.scope:
            backlog.buffer.clear()
            backlog.departures.clear()

    def collect(
        self, irc: Any, backlog: Backlog, msg: Any, text: str, *, is_request: bool
    ) -> Said | None:
        account, seat = account_of(irc, msg), None
        if self._optouts:
            allowed, seat = self._consent.hear(irc, msg.prefix, account, text)
            if not allowed:
                return None
        number, now = next(_numbers), time.time()
        said = Said(number, now, msg.nick, msg.prefix, account, seat, text, is_request)
        backlog.buffer.append(said)
        return said

    def readable(self, irc: Any, backlog: Backlog, said: Said) -> Line | None:
        return self._reader(irc, backlog, None)(said)

    def leave(self, irc: Any, msg: Any, channels: Iterable[str], nick: str) -> None:
        """Notes that `nick` is gone from those channels, by the PART, QUIT or KICK in `msg`."""
        own = nick == msg.nick
        hostmask = msg.prefix if own else irc.state.nicksToHostmasks.get(nick, nick)
        account = account_of(irc, msg) if own else ""
        for channel in channels:
            if (backlog := self.get(irc, channel)) and backlog.buffer.maxlen:
                left = Said(next(_numbers), time.time(), nick, hostmask, account, None, "", False)
                backlog.departures.append(left)

    def drop_opted_out(self, irc: Any) -> None:
        keys = self._keys(irc.network)
        for backlog in self.on(irc):
            for kept in (backlog.buffer, backlog.departures):
                allowed = [said for said in kept if keys(said)]
                kept.clear()
                kept.extend(allowed)

    def background(
        self, irc: Any, channel: str, asker: str, request: str, settings: Settings
    ) -> Background:
        """The lines that go with a request by the nick `asker`."""
        backlog = self.get(irc, channel)
        if backlog is None:
            return Background()
        read = self._reader(irc, backlog, settings.only_from)
        return choose(list(backlog.buffer), asker, request, settings.backlog_lines, read)

    def lines(
        self, irc: Any, backlog: Backlog, count: int, *, only_from: frozenset[int] | None
    ) -> tuple[Line, ...]:
        """The last `count` lines that the model may read, requests included."""
        return _last(backlog.buffer, count, self._reader(irc, backlog, only_from))

    def missed(self, irc: Any, backlog: Backlog, request: Request, count: int) -> Missed:
        """The last `count` lines between the asker's going and their request."""
        is_theirs = _recognizer(irc.network, request.asker)
        said = [each for each in backlog.buffer if each.at < request.at]
        departures = (each for each in reversed(backlog.departures) if each.at < request.at)
        left = next(filter(is_theirs, departures), None)
        since = last_seen(said, is_theirs, left, request.at)
        after = [each for each in said if since is None or each.number > since.number]
        lines = _last(after, count + 1, self._reader(irc, backlog, request.settings.only_from))
        lost = len(backlog.buffer) == backlog.buffer.maxlen and len(after) == len(said)
        return Missed(
            lines[-count:],
            since=since.at if since else None,
            left=since is not None and since is left,
            reaches=since is not None and not lost,
            cut=len(lines) > count,
        )

    def _reader(
        self, irc: Any, backlog: Backlog, only_from: frozenset[int] | None
    ) -> Callable[[Said], Line | None]:
        """Gives a line if the model may read it; `only_from` holds the approvers' ids."""
        keys = self._keys(irc.network)

        @cache
        def readable(hostmask: str) -> bool:
            if only_from is not None and not is_approver(hostmask, only_from):
                return False
            # For a stranger, each of these checks would go through all of the bot's users again.
            users = ircdb.users if named(hostmask) else _NO_USERS
            return bool(
                not ircdb.checkIgnored(hostmask, backlog.name, users)
                # Those for whom the plugin is turned off could not even opt out.
                and ircdb.checkCapability(hostmask, "copilot", users)
                and not ircdb.checkCapability(hostmask, f"{backlog.name},-copilot", users)
            )

        def read(said: Said) -> Line | None:
            if not (readable(said.hostmask) and (whose := keys(said))):
                return None
            text = said.text if said.text.isprintable() else ircutils.stripFormatting(said.text)
            text = text[:_LONGEST_LINE]
            if may_hold_password(text):
                return None
            return Line(said.number, said.at, said.nick, text, whose)

        return read

    def _keys(self, network: str) -> Callable[[Said], tuple[str, ...]]:
        """Gives the keys of those whose words a line holds, or none if one has opted out."""
        keys_of_sender = cache(partial(self._consent.identities.keys, network))

        def keys(said: Said) -> tuple[str, ...]:
            sender = keys_of_sender(said.hostmask, said.account, said.seat)
            relayed = behind(network, said.hostmask, said.account, said.text)
            covers = self._optouts.covers
            return () if covers(sender) or covers(relayed) else sender + relayed

        return keys


def _last(
    said: Reversible[Said], count: int, read: Callable[[Said], Line | None]
) -> tuple[Line, ...]:
    return tuple(itertools.islice(filter(None, map(read, reversed(said))), count))[::-1]


def _recognizer(network: str, person: Person) -> Callable[[Said], bool]:
    """Tells their lines, also as alice_ or alice|away. It grants nothing, so it may guess."""
    name, stem, address = name_of(person.nick), stem_of(person.nick), userhost(person.hostmask)

    @cache
    def is_them(nick: str, hostmask: str, account: str) -> bool:
        if name_of(nick) == name or (stem_of(nick) == stem and userhost(hostmask) == address):
            return True
        # A bridge's account is not that of the people behind it.
        own = bool(account) and nick == nick_of(hostmask)
        return own and keys_of(network, hostmask, account)[0] in person.keys

    return lambda said: is_them(said.nick, said.hostmask, said.account)
