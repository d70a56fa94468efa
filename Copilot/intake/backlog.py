"""The channels where the agent is on, and what was said in them."""

import itertools
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

from supybot import conf, ircdb, ircutils

from ..core.request import ConversationId, Line, Seat
from ..irc.names import case_mapping, fold, nick_of
from ..settings.values import value
from .addressing import Ears, sieve
from .consent import Consent, behind
from .identity import account_of, is_approver
from .passwords import may_hold_password

_LONGEST_LINE = 1000
_numbers = itertools.count(1)


class _Said(NamedTuple):
    number: int
    at: float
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
    buffer: deque[_Said]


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
        conversation = ConversationId(irc.network, fold(irc, channel))
        unaddressed = conf.supybot.reply.whenNotAddressed.getSpecific(irc.network, channel)()
        self._backlogs[irc.network, conversation.channel] = Backlog(
            channel, conversation, sieve(ears_of(irc, channel)), unaddressed, buffer
        )

    def close(self, irc: Any, channel: str) -> None:
        self._backlogs.pop((irc.network, fold(irc, channel)), None)

    def erase(self, conversation: ConversationId) -> None:
        backlog = self._backlogs.get((conversation.network, conversation.channel))
        if backlog and not conversation.scope:
            backlog.buffer.clear()

    def collect(self, irc: Any, backlog: Backlog, msg: Any, text: str, *, is_request: bool) -> None:
        account, seat = account_of(irc, msg), None
        if self._optouts:
            allowed, seat = self._consent.hear(irc, msg.prefix, account, text)
            if not allowed:
                return
        said = _Said(next(_numbers), time.time(), msg.prefix, account, seat, text, is_request)
        backlog.buffer.append(said)

    def drop_opted_out(self, irc: Any) -> None:
        keys = self._keys(irc.network)
        for backlog in self.on(irc):
            kept = [said for said in backlog.buffer if keys(said)]
            backlog.buffer.clear()
            backlog.buffer.extend(kept)

    def lines(
        self,
        irc: Any,
        backlog: Backlog,
        count: int,
        *,
        requests: bool,
        only_from: frozenset[int] | None,
    ) -> tuple[Line, ...]:
        """The last `count` lines that the model may read; `only_from` holds the approvers' ids."""

        @cache
        def readable(hostmask: str) -> bool:
            return (
                (only_from is None or is_approver(hostmask, only_from))
                and not ircdb.checkIgnored(hostmask, backlog.name)
                # Those for whom the plugin is turned off could not even opt out.
                and ircdb.checkCapability(hostmask, "copilot")
                and not ircdb.checkCapability(hostmask, f"{backlog.name},-copilot")
            )

        def wanted(said: _Said) -> bool:
            return (requests or not said.is_request) and readable(said.hostmask)

        lines = _lines(filter(wanted, reversed(backlog.buffer)), self._keys(irc.network))
        return tuple(itertools.islice(lines, count))[::-1]

    def _keys(self, network: str) -> Callable[[_Said], tuple[str, ...]]:
        """Gives the keys of those whose words a line holds, or none if one has opted out."""
        keys_of_sender = cache(partial(self._consent.identities.keys, network))

        def keys(said: _Said) -> tuple[str, ...]:
            sender = keys_of_sender(said.hostmask, said.account, said.seat)
            relayed = behind(network, said.hostmask, said.account, said.text)
            covers = self._optouts.covers
            return () if covers(sender) or covers(relayed) else sender + relayed

        return keys


def _lines(buffer: Iterator[_Said], keys: Callable[[_Said], tuple[str, ...]]) -> Iterator[Line]:
    for said in buffer:
        text = ircutils.stripFormatting(said.text)[:_LONGEST_LINE]
        if not may_hold_password(text) and (whose := keys(said)):
            yield Line(said.number, said.at, nick_of(said.hostmask), text, whose)
