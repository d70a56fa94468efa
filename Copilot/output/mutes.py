"""Knows where the bot's lines are refused, so that no answer is paid for that nobody would see.

A block ends when the channel's modes change, or when the server accepts a line. The line that
finds that out is the refusal of a later request, which costs nothing.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from supybot import world

from ..alerts.events import Alert
from ..core.alert import Event
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.request import Address, ConversationId, Route, Seat
from ..core.status import Board
from ..irc import routes
from ..irc.channels import is_secret
from ..irc.names import fold
from ..irc.quiets import Quiets
from ..irc.speech import is_op_moderated, may_speak
from ..irc.standins import is_relayed_seat
from ..settings import snapshot
from .alerter import Alerter
from .delivery import Clock
from .outbox import Outbox
from .pager import Pager

# Also the answer to any plugin's failed MODE or KICK, so it counts only for a line to @#channel.
_NOT_OP = "482"
REFUSALS = frozenset(
    {
        "404",  # Moderated, banned or quieted.
        *("415", "477", "486"),  # The bot is not logged in.
        *(_NOT_OP, "489"),  # It may not write to a channel's ops.
        "493",  # They share no channel.
        "494",  # It is in +g itself.
        "531",  # Any other reason of a person's.
        "707",  # It has written to too many people.
        "716",  # They are in +g.
    }
)
_RETRY_SECONDS = 30.0
_REMIND_SECONDS = 600.0
_MOST_BLOCKS = 1000


class Muted(Trouble):
    """A request was refused, and its asker has been told as far as they can be."""


@dataclass
class _Block:
    # It holds while these stay as they are.
    modes: object = None
    retried: float = -math.inf
    told: dict[Seat, float] = field(default_factory=dict)


@dataclass
class Mutes:
    outbox: Outbox
    pager: Pager
    board: Board
    quiets: Quiets
    alerter: Alerter
    log: Log
    clock: Clock

    def __post_init__(self) -> None:
        # Given the conversations with a task that answers there. It may be called more than once.
        self.on_blocked: Callable[[Address, frozenset[ConversationId]], None] = lambda *_: None
        # Each stays until a line is accepted, so that the owner hears of it once.
        self._blocks: dict[Address, _Block] = {}
        # Where the modes say no and the server says yes, as under an exception (+e).
        self._exempt: set[Address] = set()
        self.outbox.on_accepted.append(self._accepted)

    def admit(self, route: Route) -> None:
        """Raises Muted if an answer on this route would not arrive."""
        if not self.is_blocked(route):
            return
        irc, now = _irc_of(route), self.clock()
        block = self._blocks.get(route.address)
        if not block or block.modes != self._modes(irc, route):
            block = self._block(irc, route, [])
        self._tell(irc, route, block, route.seat)
        refusal = _("My lines here were being refused. If you can read this, please ask again.")
        if now - block.retried >= _RETRY_SECONDS and not self.goes_to_ops(route):
            block.retried = now
            self.outbox.say(route, refusal, probe=True)
        raise Muted(refusal)

    def is_blocked(self, route: Route) -> bool:
        if (irc := _irc_of(route)) is None:
            return False
        block = self._blocks.get(route.address)
        if (block and block.modes == self._modes(irc, route)) or self.goes_to_ops(route):
            return True
        return route.address not in self._exempt and self._modes_forbid(irc, route)

    def goes_to_ops(self, route: Route) -> bool:
        """Whether the server would accept a line, and show it only to the channel's ops."""
        irc = _irc_of(route)
        return is_op_moderated(irc, route.conversation.channel) and self._modes_forbid(irc, route)

    def review(self, irc: Any, channel: str) -> None:
        """Its modes have changed. That matters now only if something is under way there."""
        running = [status.running.route for status in self.board.busy() if status.running]
        here = (irc.network, fold(irc, channel))
        under_way = [
            route
            for route in (*running, *self.outbox.routes(irc.network))
            if (route.conversation.network, route.conversation.channel) == here
        ]
        for route in {route.address: route for route in under_way}.values():
            if self.is_blocked(route):
                self._block(irc, route, [])

    def refused(self, irc: Any, msg: Any) -> None:
        """Takes one of the REFUSALS. One that is about another plugin's line is ignored."""
        # Where ngIRCd has no parameter for the nick, it ends the text with it.
        names = {fold(irc, name) for name in msg.args[1:-1] or msg.args[-1].split()[-1:]}

        def is_target(target: str) -> bool:
            channel = irc.stripChannelPrefix(target)
            named = not names.isdisjoint((fold(irc, target), fold(irc, channel)))
            return named and (msg.command != _NOT_OP or channel != target)

        if lost := self.outbox.refused(irc.network, is_target):
            self._exempt.discard(lost[0].address)
            self._block(irc, lost[0], lost)

    def _accepted(self, route: Route) -> None:
        if self._blocks and route.address in self._blocks and not self.goes_to_ops(route):
            del self._blocks[route.address]
            if self._modes_forbid(_irc_of(route), route):
                self._exempt.add(route.address)

    def _block(self, irc: Any, route: Route, lost: list[Route]) -> _Block:
        address = route.address
        is_news = address not in self._blocks
        block = self._blocks.setdefault(address, _Block())
        block.modes = self._modes(irc, route)
        if len(self._blocks) > _MOST_BLOCKS:
            del self._blocks[next(iter(self._blocks))]
        unsent = [each for each in self.outbox.routes(irc.network) if each.address == address]
        askers, conversations = [each.seat for each in lost + unsent], set()
        for status in self.board.busy():
            if status.running and status.running.route.address == address:
                conversations.add(status.running.conversation)
                askers += [request.asker.seat for request in status.requests]
        self.pager.drop(lambda each: each.address == address)
        self.on_blocked(address, frozenset(conversations))
        for seat in askers:
            self._tell(irc, route, block, seat)
        if is_news:
            self._alert(irc, route)
        return block

    def _tell(self, irc: Any, route: Route, block: _Block, seat: Seat | None) -> None:
        """Only of a channel. To say in public that a private line bounced would give it away."""
        now = self.clock()
        block.told = {each: at for each, at in block.told.items() if now - at < _REMIND_SECONDS}
        if route.target and seat and seat not in block.told and not is_relayed_seat(seat):
            block.told[seat] = now
            line = _("I can't speak in %s, so I can't answer you there. An op can give me voice.")
            private = routes.route(irc, ConversationId(irc.network, ""), "", seat)
            self.outbox.say(private, line % route.target)

    def _alert(self, irc: Any, route: Route) -> None:
        network, channel = irc.network, route.conversation.channel
        summary = (
            _("I am muted, so I take no requests there. An op can give me voice.")
            if channel
            else _("The server refuses my lines. I may need to be logged in, or to be accepted.")
        )
        alert = Alert(Event.ERROR, network, channel or None, summary, "", is_secret(irc, channel))
        self.log.warning(alert.line())
        self.alerter.send(network, snapshot.alerting(network, channel, self.log), alert)

    def _modes_forbid(self, irc: Any, route: Route) -> bool:
        """Where they leave it open, the bot tries, and the server decides."""
        return may_speak(irc, route.conversation.channel, irc.nick, self.quiets) is False

    def _modes(self, irc: Any, route: Route) -> object:
        """All that the bot can see of what decides whether it is heard."""
        channel, nick = route.conversation.channel, irc.nick
        identity = (irc.prefix, irc.state.nicksToAccounts.get(nick))
        if (state := irc.state.channels.get(channel)) is None:
            return identity
        lists = (frozenset(state.bans), self.quiets.masks(irc, channel))
        return identity, lists, frozenset(state.modes), state.isVoicePlus(nick), state.isOp(nick)


def _irc_of(route: Route) -> Any:
    return world.getIrc(route.conversation.network)
