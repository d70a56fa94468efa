"""Reads a line that may be for the agent, knowing who said it and what they are waiting for."""

from functools import cache, partial
from typing import Any

from supybot import ircmsgs, ircutils

from ..irc.standins import behind_of
from . import addressing, quotes, relays, vocabulary
from .addressing import Command, Heard, Hint, Prompt
from .backlog import Backlog, ears_of
from .controls import Controls
from .intake import Intake
from .passwords import may_hold_password

# On a command that a bridge outside `relays` passed on: whose it is.
RELAYED = "copilot.relayed"
_CONSENT = (Command("copilot optout"), Command("copilot optin"))
_GREETINGS = ("hi", "hello", "hey")


def text_of(msg: Any) -> str:
    text = ircmsgs.unAction(msg) if ircmsgs.isAction(msg) else msg.args[1]
    return str(ircutils.stripFormatting(text))


class Reader:
    def __init__(self, intake: Intake, controls: Controls) -> None:
        self._intake = intake
        self._controls = controls

    def read(
        self, irc: Any, msg: Any, backlog: Backlog | None, *, direct: bool, live: bool
    ) -> Heard | None:
        """A `direct` line is a DM, or is tagged as a reply to one of the agent's."""
        channel, text, action = msg.channel or "", text_of(msg), ircmsgs.isAction(msg)
        ears = ears_of(irc, channel)
        bridged = behind_of(msg.prefix) is not None
        reply = None if action else quotes.reply_in(text)
        if reply:
            text, direct = reply.text, direct or addressing.is_name(reply.nick, ears)
        elif passed_on := relays.parse(text):
            # Someone behind a bridge is no bridge, so they are quoting.
            if bridged and not direct:
                return None
            if not (action or bridged) and (consent := _consent(msg, passed_on, ears, direct)):
                return consent
        caller = cache(partial(self._intake.caller, irc, msg, typed=live))

        def is_command(text: str) -> bool:
            # Limnoria finds none behind a name or a quotation.
            if bridged or reply or not vocabulary.is_command(irc, channel, text):
                return False
            # An answer to the agent's question, such as "time", is not meant as a command.
            answering = self._intake.awaits_answer(caller()) and not may_hold_password(text)
            return not (answering and text.split()[0].lower() in vocabulary.EVERYDAY)

        heard = addressing.read(
            text,
            ears,
            is_command=is_command,
            applies=lambda name: self._controls.applies(caller(), name),
            on=bool(backlog or not channel),
            direct=direct,
            action=action,
        )
        # A reply that names another command's words was never going to be run as one.
        if heard is None and direct and backlog and not backlog.sieve.search(text):
            heard = Prompt(text) if text.strip() else None
        if not isinstance(heard, Prompt):
            return heard
        if not channel and not self._intake.may_message(caller()):
            return self._directions(irc, heard.text)
        if reply:
            heard = Prompt(f'{heard.text} (in reply to {reply.nick}: "{reply.quote}")')
        return heard if backlog or not channel else None

    def _directions(self, irc: Any, text: str) -> Hint | None:
        # A single word is more likely a mistyped command, or a factoid.
        talks = " " in text or text.lower().rstrip("!?.,") in _GREETINGS
        on = self._intake.backlogs.on(irc)
        return Hint(self._intake.where_to_ask(irc)) if talks and on else None


def _consent(
    msg: Any, relayed: relays.Relayed, ears: addressing.Ears, direct: bool
) -> Command | None:
    """An opt-out or opt-in by someone behind a bridge. It needs no trust in the bridge, as it
    bears only on lines that the same sender passes on."""
    heard = addressing.read(
        relayed.text,
        ears,
        is_command=lambda text: False,
        applies=lambda name: False,
        direct=direct and bool(msg.channel),
        action=relayed.action,
    )
    if not (isinstance(heard, Command) and heard in _CONSENT):
        return None
    msg.tag(RELAYED, relayed)
    return heard
