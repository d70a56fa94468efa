"""Who a reminder is from and for, and where they are when it is due.

Someone is known again by their account, their bot user or their connection. In a channel, whose
members have all seen the text, one who is not logged in is also known by their nick together
with their user@host, so that a reconnect does not lose their reminders.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from supybot import ircdb, ircmsgs, ircutils

from ..core.errors import Trouble
from ..core.reminder import Party, Reminder
from ..core.request import ConversationId, Person
from ..irc.names import fold, nick_of, shares_channel, userhost
from ..irc.standins import behind_of, is_relayed
from ..store import users
from ..store.optouts import OptOuts, nick_key
from . import readers
from .caller import Caller
from .identity import is_bridge, keys_of
from .intake import Intake
from .tracker import Tracker

# The key that is a bare user@host.
_ADDRESS = re.compile(r"\S+ [^\s:!]+@\S+")
_ACCOUNT_CAPS = ("account-tag", "account-notify")


def marks(network: str, hostmask: str, keys: tuple[str, ...]) -> tuple[str, ...]:
    """All that someone with these keys may be known by."""
    if is_relayed(hostmask):
        return keys[:1]
    # Clients add these to a nick while its last connection lingers.
    nick = nick_of(hostmask).lower().rstrip("_`")
    return (*keys[:-1], f"{network} like:{nick}!{userhost(hostmask)}")


def marks_of(network: str, person: Person) -> tuple[str, ...]:
    return marks(network, person.hostmask, person.keys)


def is_logged_in(party: Party) -> bool:
    return party.keys[0].partition(" ")[2].startswith(("account:", users.PREFIX))


def has_opted_out(optouts: OptOuts, who: Party, keys: tuple[str, ...]) -> bool:
    """Someone who is logged in has not, merely because another at their address has."""
    own = [key for key in keys if not (is_logged_in(who) and _ADDRESS.fullmatch(key))]
    return optouts.covers(keys) and optouts.reaches(own)


def party(network: str, hostmask: str, keys: tuple[str, ...], *, private: bool = False) -> Party:
    found = Party(hostmask, marks(network, hostmask, keys))
    is_strict = (private or is_logged_in(found)) and not is_relayed(hostmask)
    return Party(hostmask, found.keys[:-1]) if is_strict else found


@dataclass(frozen=True)
class Parties:
    intake: Intake
    tracker: Tracker

    def named(self, irc: Any, channel: str, nick: str) -> Party:
        """Whoever has that nick in the channel, or had it. Trouble is worded for the model."""
        network, intake = irc.network, self.intake
        hostmask, seen_as, account = self._last_seen(irc, channel, nick)
        if hostmask:
            nick, seat = nick_of(hostmask), intake.roster.find(irc, hostmask)
            if hostmask == irc.state.nicksToHostmasks.get(nick) and shares_channel(irc, nick):
                self.tracker.see(irc, hostmask)
                intake.roster.keep(irc, seat := intake.roster.seat(irc, hostmask, live=False))
            keys = intake.identities.keys(network, hostmask, account, seat)
            found = party(network, hostmask, keys)
            if hostmask != seen_as and not is_logged_in(found):
                # They may come back under the nick that the memo is for.
                both = dict.fromkeys([*found.keys, *marks(network, seen_as, keys[-1:])])
                found = found._replace(keys=tuple(both))
            is_barred = ircdb.checkIgnored(hostmask, channel)
        elif ircutils.isNick(nick) and irc.state.capabilities_ack.intersection(_ACCOUNT_CAPS):
            found = Party(nick, keys_of(network, nick, nick)[:1])
            keys, is_barred = (*found.keys, nick_key(network, fold(irc, nick))), False
        else:
            raise Trouble(
                "Nobody with that nick has been seen here lately, so they could not be told from "
                "someone who takes the nick."
            )
        # The same words for either cause, so that they reveal neither.
        if is_barred or intake.store.optouts.covers(keys):
            raise Trouble("Reminders cannot be left for that person.")
        return found

    def find(self, irc: Any, reminder: Reminder) -> Caller | None:
        """Its recipient, if they would see it now."""
        recipient, conversation = reminder.recipient, reminder.conversation
        for hostmask in dict.fromkeys(self._candidates(irc, reminder)):
            behind = behind_of(hostmask)
            account = _account(irc, behind.bridge if behind else hostmask)
            caller = self.caller(irc, conversation, hostmask, account)
            if recipient.has_any(marks_of(irc.network, caller.person)):
                return caller
        return None

    def caller(self, irc: Any, conversation: ConversationId, hostmask: str, account: str) -> Caller:
        """As if they had spoken there, but with no authority."""
        msg = ircmsgs.IrcMsg(
            prefix=hostmask,
            command="PRIVMSG",
            args=(
                conversation.scope + conversation.channel if conversation.channel else irc.nick,
                ".",
            ),
            server_tags={"account": account} if account else {},
        )
        msg.channel = conversation.channel or None
        self.tracker.see(irc, hostmask)
        return self.intake.caller(irc, msg, typed=False)

    def _candidates(self, irc: Any, reminder: Reminder) -> Iterator[str]:
        """The hostmasks of those who are there, and may be its recipient."""
        recipient, conversation, state = reminder.recipient, reminder.conversation, irc.state
        if is_relayed(recipient.hostmask):
            # Nobody can tell who is behind a bridge, but only whether the bridge is there.
            behind = behind_of(recipient.hostmask)
            if not behind or _bridges(irc, conversation, behind.bridge):
                yield recipient.hostmask
            return
        scopes = [key.partition(" ")[2] for key in recipient.keys]
        nicks = [recipient.nick]
        for scope in scopes:
            kind, _colon, name = scope.partition(":")
            if kept := self.intake.store.connections.get(irc.network, scope):
                nicks.append(kept.nick)
                # The outbox asks the server whether they are still there.
                if not (conversation.channel or shares_channel(irc, kept.nick)):
                    yield f"{kept.nick}!{kept.userhost}"
            elif kind == "account":
                nicks += [
                    n for n, its in state.nicksToAccounts.items() if (its or "").lower() == name
                ]
            elif kind == "like" and conversation.channel:
                address = name.partition("!")[2]
                nicks += [
                    n for n, its in state.nicksToHostmasks.items() if userhost(its) == address
                ]
        for nick in nicks:
            if nick in state.nicksToHostmasks and is_there(irc, conversation, nick):
                yield state.nicksToHostmasks[nick]

    def _last_seen(self, irc: Any, channel: str, nick: str) -> tuple[str, str, str]:
        """Their latest hostmask, the one with that nick, and their account; or nothing."""
        known = irc.state.nicksToHostmasks.get(nick)
        if known and is_there(irc, ConversationId(irc.network, channel), nick):
            return known, known, _account(irc, known)
        backlog, folded = self.intake.backlogs.get(irc, channel), fold(irc, nick)
        lines = (*backlog.buffer, *backlog.departures) if backlog else ()
        seen = [said for said in lines if "!" in said.hostmask and fold(irc, said.nick) == folded]
        if not seen:
            return "", "", ""
        # A stranger may have had the nick for a moment since its owner left.
        last = max(seen, key=lambda said: (said.account.lower() == nick.lower(), said.number))
        return self.tracker.latest(irc, last.hostmask), last.hostmask, last.account


def is_there(irc: Any, conversation: ConversationId, nick: str) -> bool:
    if not conversation.channel:
        return shares_channel(irc, nick)
    state = irc.state.channels.get(conversation.channel)
    return bool(state) and readers.has_rank(state, nick, conversation.scope)


def _bridges(irc: Any, conversation: ConversationId, bridge: str) -> bool:
    channel, nick = conversation.channel, nick_of(bridge)
    is_trusted = is_bridge(irc, channel, bridge) and not ircdb.checkIgnored(bridge, channel)
    return is_trusted and is_there(irc, conversation, nick)


def _account(irc: Any, hostmask: str) -> str:
    """Limnoria's table goes by nick, so it is right only while the bot can see the nick change."""
    nick = nick_of(hostmask)
    current = irc.state.nicksToHostmasks.get(nick) == hostmask and shares_channel(irc, nick)
    return (irc.state.nicksToAccounts.get(nick) or "") if current else ""
