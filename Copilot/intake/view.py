"""What the agent's tools may see and do on IRC, with the authority of the request's asker."""

from dataclasses import dataclass
from typing import Any

from supybot import ircdb, ircmsgs, ircutils, world

from ..core.audience import ANYONE, Audience
from ..core.errors import Trouble
from ..core.protocols import Destination, Members
from ..core.reminder import Wish
from ..core.request import ConversationId, Line, Missed, Request, Route
from ..irc import routes
from ..irc.channels import member_nicks, topic_of
from ..irc.hop import on_main
from ..irc.mainthread import MainThread
from ..irc.names import fold, shares_channel
from ..irc.quiets import Quiets
from ..irc.routes import is_connected
from ..irc.speech import may_speak
from ..policy import admission
from ..settings import snapshot
from . import readers
from .backlog import Backlog
from .caller import private_route
from .identity import is_approver
from .intake import Intake
from .reminding import Reminding

_MOST_NAMES = 200


def irc_of(request: Request) -> Any:
    irc = world.getIrc(request.conversation.network)
    if not is_connected(irc):
        raise Trouble("The bot is not connected to IRC right now.")
    return irc


@dataclass
class IrcView:
    """The View. A refusal is Trouble, worded for the model."""

    main: MainThread
    _intake: Intake
    _quiets: Quiets
    _reminding: Reminding

    @on_main
    def read(self, request: Request, channel: str, count: int) -> tuple[tuple[Line, ...], Audience]:
        irc = irc_of(request)
        only_from = request.settings.only_from
        backlog = self._backlog(irc, request, channel)
        lines = self._intake.backlogs.lines(irc, backlog, count, only_from=only_from)
        return lines, readers.audience_of(irc, backlog.name)

    @on_main
    def missed(self, request: Request, channel: str, count: int) -> tuple[Missed, Audience]:
        irc = irc_of(request)
        backlog = self._backlog(irc, request, channel)
        found = self._intake.backlogs.missed(irc, backlog, request, count)
        return found, readers.audience_of(irc, backlog.name)

    @on_main
    def members(self, request: Request, channel: str) -> tuple[Members, Audience]:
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
        topic = "" if request.settings.permissions.full else topic_of(irc, backlog.name)
        found = Members(backlog.name, topic, len(state.users), tuple(names.values())[:_MOST_NAMES])
        return found, readers.audience_of(irc, backlog.name)

    @on_main
    def channels(self, request: Request) -> tuple[list[tuple[str, int]], Audience]:
        irc = irc_of(request)
        backlogs = self._intake.backlogs.on(irc)
        names = [each.name for each in backlogs if self._in_scope(irc, request, each)]
        audience = ANYONE.union(*(readers.audience_of(irc, name) for name in names))
        return [(name, len(irc.state.channels[name].users)) for name in names], audience

    @on_main
    def destination(self, request: Request, target: str) -> Destination:
        irc = irc_of(request)
        asker, here, conversation = request.asker, request.route, request.conversation
        folded = fold(irc, target)
        is_asker = folded in (fold(irc, asker.seat.nick), fold(irc, asker.nick))
        if folded in (fold(irc, here.target), conversation.channel) or (
            is_asker and not here.target
        ):
            return Destination(here, request.readers, request.nicks)
        if here.target:
            state = irc.state.channels.get(conversation.channel)
            if not (state and readers.has_rank(state, asker.seat.nick, conversation.scope)):
                raise Trouble("Nothing leaves this conversation for someone who is not in it.")
        if is_asker:
            return Destination(
                private_route(irc, asker), readers.person(irc, asker.seat.nick, trusted=True)
            )
        if irc.isChannel(target):
            route = self._other_channel(irc, request, target)
            there = readers.in_channel(irc, target, own=False)
            return Destination(route, there, member_nicks(irc, target), elsewhere=True)
        hostmask = irc.state.nicksToHostmasks.get(target) if ircutils.isNick(target) else None
        if not hostmask or not shares_channel(irc, target) or _is_service(irc, hostmask):
            raise Trouble("You may only write to people in the bot's channels, never to services.")
        seat = self._intake.roster.seat(irc, hostmask, live=False)
        conversation = ConversationId(irc.network, "", seat.scope)
        trusted = is_approver(hostmask, request.settings.approvers)
        reader = readers.person(irc, target, trusted=trusted)
        return Destination(routes.route(irc, conversation, "", seat), reader, elsewhere=True)

    @on_main
    def approver_present(self, request: Request) -> bool:
        asker = request.asker
        irc = irc_of(request)
        barred = () if request.settings.self_approval else request.askers
        is_own = "approvers" in asker.standing and not asker.seat.gone and not barred
        if not request.conversation.channel:
            return is_own
        state = irc.state.channels.get(request.conversation.channel)
        known = irc.state.nicksToHostmasks
        nicks = (state.ops if request.conversation.scope else state.users) if state else ()
        if is_own and asker.seat.nick in nicks:
            return True
        return any(
            is_approver(known.get(nick, ""), request.settings.approvers)
            and set(barred).isdisjoint(self._own_keys(irc, nick))
            for nick in nicks
        )

    @on_main
    def may_move(self, request: Request, channel: str) -> None:
        irc = irc_of(request)
        if fold(irc, channel) not in {fold(irc, name) for name in request.settings.joinable}:
            raise Trouble("That channel is not one that the owner listed.")
        if not request.asker.admin:
            raise Trouble("Only a bot admin may ask for that.")

    @on_main
    def move(self, request: Request, channel: str, *, join: bool) -> None:
        irc_of(request).queueMsg(ircmsgs.join(channel) if join else ircmsgs.part(channel))

    @on_main
    def time_zone(self, request: Request) -> str:
        return self._reminding.zone(request.conversation.network, request.asker)

    @on_main
    def remind(self, request: Request, wish: Wish) -> tuple[int, str]:
        return self._reminding.set(irc_of(request), request, wish)

    def _own_keys(self, irc: Any, nick: str) -> tuple[str, ...]:
        hostmask, account = irc.state.nicksToHostmasks[nick], irc.state.nicksToAccounts.get(nick)
        seat = self._intake.roster.find(irc, hostmask)
        return self._intake.identities.keys(irc.network, hostmask, account or "", seat)[:-1]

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
                "there with the same provider, and only from a private conversation with one of "
                "its members."
            )
        return backlog

    def _in_scope(self, irc: Any, request: Request, backlog: Backlog) -> bool:
        if backlog.name not in irc.state.channels:
            return False
        if request.conversation.channel:
            return backlog.conversation.channel == request.conversation.channel
        return self._intake.reach.may_read(irc, request, backlog.name)

    def _other_channel(self, irc: Any, request: Request, channel: str) -> Route:
        refusal = Trouble(
            "You may write to another channel only if you are on there and the asker may speak "
            "there."
        )
        backlog = self._intake.backlogs.get(irc, channel)
        if not (
            backlog
            and backlog.name in irc.state.channels
            and self._intake.reach.is_member(irc, request, channel)
        ):
            raise refusal
        nick = request.asker.seat.nick
        hostmask = irc.state.nicksToHostmasks[nick]
        route = routes.channel_route(irc, backlog.name)
        probe = ircmsgs.IrcMsg(prefix=hostmask, command="PRIVMSG", args=(channel, "."))
        there = self._intake.caller(irc, probe, typed=False).person
        if (
            not may_speak(irc, channel, nick, self._quiets)
            or self._intake.mutes.is_blocked(route)
            or ircdb.checkIgnored(hostmask, channel)
            or admission.channel_refusal(snapshot.allow(irc.network, channel), there)
        ):
            raise refusal
        return route


def _is_service(irc: Any, hostmask: str) -> bool:
    nick, _user, host = ircutils.splitHostmask(hostmask.lower())
    return bool(
        nick.endswith("serv")
        or nick in ("q", "x", irc.nick.lower())
        or "services" in host.split(".")
    )
