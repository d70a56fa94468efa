"""The channels where the agent is on, and what was said in them."""

import itertools
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from supybot import conf, ircdb, ircutils

from ..core.request import ConversationId, Line
from ..irc.names import case_mapping, fold
from ..settings.values import value
from ..store.optouts import OptOuts
from .addressing import Ears, sieve
from .identity import account_of, is_approver, keys_of
from .passwords import may_hold_password

_LONGEST_LINE = 1000
_numbers = itertools.count(1)


class _Said(NamedTuple):
    number: int
    at: float
    hostmask: str
    account: str
    text: str
    is_request: bool


@dataclass
class Backlog:
    name: str
    conversation: ConversationId
    sieve: re.Pattern[str]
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

    def __init__(self, optouts: OptOuts) -> None:
        self._optouts = optouts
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
        self._backlogs[irc.network, conversation.channel] = Backlog(
            channel, conversation, sieve(ears_of(irc, channel)), buffer
        )

    def close(self, irc: Any, channel: str) -> None:
        self._backlogs.pop((irc.network, fold(irc, channel)), None)

    def erase(self, conversation: ConversationId) -> None:
        backlog = self._backlogs.get((conversation.network, conversation.channel))
        if backlog and not conversation.scope:
            backlog.buffer.clear()

    def collect(self, irc: Any, backlog: Backlog, msg: Any, text: str, *, is_request: bool) -> None:
        account = account_of(irc, msg)
        if not (self._optouts and self._optouts.covers(keys_of(irc.network, msg.prefix, account))):
            said = _Said(next(_numbers), time.time(), msg.prefix, account, text, is_request)
            backlog.buffer.append(said)

    def drop_opted_out(self, irc: Any) -> None:
        for backlog in self.on(irc):
            kept = [
                said
                for said in backlog.buffer
                if not self._optouts.covers(keys_of(irc.network, said.hostmask, said.account))
            ]
            backlog.buffer.clear()
            backlog.buffer.extend(kept)

    def lines(
        self,
        irc: Any,
        backlog: Backlog,
        count: int,
        *,
        requests: bool,
        only_from: frozenset[str] | None,
    ) -> tuple[Line, ...]:
        """The last `count` lines that the model may read; `only_from` names the approvers."""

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

        return tuple(itertools.islice(_newest_first(irc.network, backlog, wanted), count))[::-1]


def _newest_first(
    network: str, backlog: Backlog, wanted: Callable[[_Said], bool]
) -> Iterator[Line]:
    for said in filter(wanted, reversed(backlog.buffer)):
        text = ircutils.stripFormatting(said.text)[:_LONGEST_LINE]
        if not may_hold_password(text):
            keys = keys_of(network, said.hostmask, said.account)
            yield Line(said.number, said.at, said.hostmask.partition("!")[0], text, keys)
