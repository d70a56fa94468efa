"""Turns a line from a bridge that is named in `relays` into a line from the person behind it."""

from typing import Any

from supybot import ircdb, ircmsgs

from ..irc.names import userhost
from ..irc.standins import Behind, is_relayed, nick_for, stand_in
from . import relays
from .consent import Consent
from .identity import BOT_FLAGS, account_of, is_bridge

# What such a line can start with. Matterbridge puts the name inside an action.
OPENERS = relays.OPENERS | {"\x01"}


def unwrap(irc: Any, msg: Any, consent: Consent) -> Any:
    """The message as they would have sent it themselves, or None."""
    action = ircmsgs.isAction(msg)
    relayed = relays.parse(ircmsgs.unAction(msg) if action else msg.args[1])
    if not (relayed and userhost(msg.prefix)) or is_relayed(msg.prefix) or msg.nick == irc.nick:
        return None
    account = account_of(irc, msg)
    if not is_bridge(irc, msg.channel, msg.prefix) or _is_barred(irc, msg, account, consent):
        return None
    nick = nick_for(relayed.name)
    # Neither people nor the model may take them for the member who has that nick.
    if msg.channel in irc.state.channels and nick in irc.state.channels[msg.channel].users:
        nick += f"/{msg.nick}"
    text = f"\x01ACTION {relayed.text}\x01" if action or relayed.action else relayed.text
    tags = {name: each for name, each in msg.server_tags.items() if name not in BOT_FLAGS}
    theirs = ircmsgs.IrcMsg(
        msg=msg,
        prefix=stand_in(nick, Behind(relayed.name, relayed.origin, msg.prefix)),
        args=(msg.args[0], text),
        server_tags={**tags, "account": account} if account else tags,
    )
    theirs.channel = msg.channel
    return theirs


def _is_barred(irc: Any, msg: Any, account: str, consent: Consent) -> bool:
    """What keeps a bridge's lines from the model keeps out those of all its people."""
    return bool(
        ircdb.checkIgnored(msg.prefix, msg.channel)
        or not ircdb.checkCapability(msg.prefix, "copilot")
        or ircdb.checkCapability(msg.prefix, f"{msg.channel},-copilot")
        or not consent.hear(irc, msg.prefix, account, "")[0]
    )
