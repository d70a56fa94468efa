"""What the agent's tools may see and do on IRC, with the authority of the request's asker."""

from dataclasses import dataclass
from typing import Any

from supybot import ircdb, ircmsgs, ircutils, world

from ..core.errors import Trouble
from ..core.request import ConversationId, Line, Request, Route
from ..irc import routes
from ..irc.channels import member_nicks
from ..irc.names import fold, shares_channel
from ..irc.routes import is_connected
from ..policy import admission
from ..settings import snapshot
from .backlog import Backlog
from .identity import is_approver
from .intake import Intake, private_route

_MOST_NAMES = 200
# Modes under which not every member may speak, and that the bot cannot judge for someone else.
_RESTRICTED = "mM"


@dataclass(frozen=True)
class Members:
    channel: str
    topic: str
    count: int
    names: tuple[str, ...]


@dataclass(frozen=True)
class Destination:
    route: Route
    nicks: frozenset[str] = frozenset()
    # Neither this conversation nor its asker, so the message must say who it is from.
    elsewhere: bool = False


def irc_of(request: Request) -> Any:
    irc = world.getIrc(request.conversation.network)
    if not is_connected(irc):
        raise Trouble("The bot is not connected to IRC right now.")
    return irc


class View:
    """A refusal is Trouble, worded for the model."""

    def __init__(self, intake: Intake) -> None:
        self._intake = intake

    def read(self, request: Request, channel: str, count: int) -> tuple[Line, ...]:
        irc = irc_of(request)
        only_from = request.settings.only_from
        backlog = self._backlog(irc, request, channel)
        return self._intake.backlogs.lines(irc, backlog, count, requests=True, only_from=only_from)

    def members(self, request: Request, channel: str) -> Members:
        irc = irc_of(request)
        backlog = self._backlog(irc, request, channel)
        state = irc.state.channels[backlog.name]
        names: dict[str, str] = {}
        for sign, nicks in (
            ("@", state.ops),
            ("%", state.halfops),
            ("+", state.voices),
            ("", state.users),
        ):
            for nick in sorted(map(str, nicks), key=str.lower)[:_MOST_NAMES]:
                names.setdefault(nick, sign + nick)
        # Anyone may have written the topic, and under `full` only approvers' words get through.
        topic = "" if request.settings.permissions.full else ircutils.stripFormatting(state.topic)
        return Members(backlog.name, topic, len(state.users), tuple(names.values())[:_MOST_NAMES])

    def channels(self, request: Request) -> list[tuple[str, int]]:
        irc = irc_of(request)
        return [
            (backlog.name, len(irc.state.channels[backlog.name].users))
            for backlog in self._intake.backlogs.on(irc)
            if self._in_scope(irc, request, backlog)
        ]

    def destination(self, request: Request, target: str) -> Destination:
        irc = irc_of(request)
        asker, here = request.asker, request.route
        folded = fold(irc, target)
        if here.target and folded in (fold(irc, here.target), request.conversation.channel):
            return Destination(here, request.nicks)
        if folded in (fold(irc, asker.seat.nick), fold(irc, asker.nick)):
            return Destination(private_route(irc, asker) if here.target else here)
        if request.plan:
            raise Trouble("While planning you may only write to the asker.")
        if request.secret and here.target:
            raise Trouble("Nothing leaves this conversation, which is private.")
        if irc.isChannel(target):
            route = self._other_channel(irc, request, target)
            return Destination(route, member_nicks(irc, target), elsewhere=True)
        hostmask = irc.state.nicksToHostmasks.get(target) if ircutils.isNick(target) else None
        if not hostmask or not shares_channel(irc, target) or _is_service(irc, hostmask):
            raise Trouble("You may only write to people in the bot's channels, never to services.")
        seat = self._intake.roster.seat(irc, hostmask, live=False)
        conversation = ConversationId(irc.network, "", f"mask:{hostmask.lower()}")
        return Destination(routes.route(irc, conversation, "", seat), elsewhere=True)

    def approver_present(self, request: Request) -> bool:
        asker = request.asker
        irc = irc_of(request)
        if not request.conversation.channel:
            return "approvers" in asker.standing and not asker.seat.gone
        state = irc.state.channels.get(request.conversation.channel)
        known = irc.state.nicksToHostmasks
        nicks = (state.ops if request.conversation.scope else state.users) if state else ()
        if "approvers" in asker.standing and asker.seat.nick in nicks and not asker.seat.gone:
            return True
        approvers = request.settings.approvers
        return any(is_approver(known.get(nick, ""), approvers) for nick in nicks)

    def may_move(self, request: Request, channel: str) -> None:
        irc = irc_of(request)
        if fold(irc, channel) not in {fold(irc, name) for name in request.settings.joinable}:
            raise Trouble("That channel is not one that the owner listed.")
        if not request.asker.admin:
            raise Trouble("Only a bot admin may ask for that.")

    def move(self, request: Request, channel: str, *, join: bool) -> None:
        irc_of(request).queueMsg(ircmsgs.join(channel) if join else ircmsgs.part(channel))

    def forget(self, conversation: ConversationId) -> None:
        irc = world.getIrc(conversation.network)
        if (
            irc
            and not conversation.scope
            and (backlog := self._intake.backlogs.get(irc, conversation.channel))
        ):
            backlog.buffer.clear()

    def _backlog(self, irc: Any, request: Request, channel: str) -> Backlog:
        if not (channel or request.conversation.channel):
            raise Trouble(
                "This is a private conversation. Name a channel; irc_channels lists them."
            )
        backlog = self._intake.backlogs.get(irc, channel or request.conversation.channel)
        if backlog is None or not self._in_scope(irc, request, backlog):
            # The same words whatever the cause, so that they reveal no channel.
            raise Trouble(
                "You cannot see that channel. Another channel is visible only if you are on "
                "there, and only from a private conversation with one of its members."
            )
        return backlog

    def _in_scope(self, irc: Any, request: Request, backlog: Backlog) -> bool:
        if backlog.name not in irc.state.channels:
            return False
        if request.conversation.channel:
            return backlog.conversation.channel == request.conversation.channel
        return self._is_member(irc, request, backlog.name)

    def _is_member(self, irc: Any, request: Request, channel: str) -> bool:
        # A trigger or an alias gets no further than its own conversation.
        seat = request.asker.seat
        return (
            request.asker.typed
            and seat.nick in irc.state.channels[channel].users
            and self._intake.roster.holds_nick(irc, seat)
        )

    def _other_channel(self, irc: Any, request: Request, channel: str) -> Route:
        refusal = Trouble(
            "You may write to another channel only if you are on there and the asker may speak "
            "there."
        )
        backlog = self._intake.backlogs.get(irc, channel)
        if not (
            backlog
            and backlog.name in irc.state.channels
            and self._is_member(irc, request, channel)
        ):
            raise refusal
        state = irc.state.channels[channel]
        nick = request.asker.seat.nick
        hostmask = irc.state.nicksToHostmasks[nick]
        banned = any(ircutils.hostmaskPatternEqual(ban, hostmask) for ban in state.bans)
        muted = banned or any(mode in state.modes for mode in _RESTRICTED)
        probe = ircmsgs.IrcMsg(prefix=hostmask, command="PRIVMSG", args=(channel, "."))
        there = self._intake.caller(irc, probe, typed=False).person
        if (
            (muted and not state.isVoicePlus(nick))
            or ircdb.checkIgnored(hostmask, channel)
            or admission.channel_refusal(snapshot.allow(irc.network, channel), there)
        ):
            raise refusal
        return routes.channel_route(irc, backlog.name)


def _is_service(irc: Any, hostmask: str) -> bool:
    nick, _user, host = ircutils.splitHostmask(hostmask.lower())
    return bool(
        nick.endswith("serv")
        or nick in ("q", "x", irc.nick.lower())
        or "services" in host.split(".")
    )
