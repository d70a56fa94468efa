"""Makes requests of people's lines: one that names the bot, and those that belong with it."""

import time
from typing import Any

from supybot import callbacks, ircmsgs

from ..irc.names import nick_of
from . import addressing, pastes, relays, vocabulary
from .backlog import Backlog
from .consent import Consent, opted_out
from .identity import account_of
from .intake import Intake
from .reading import text_of


class Asking:
    def __init__(self, intake: Intake, consent: Consent) -> None:
        self._intake = intake
        self._consent = consent
        self.pastes = pastes.Pastes(intake.inbox, time.monotonic)

    def end_paste(self, irc: Any, msg: Any) -> None:
        self.pastes.end(_source(irc, msg))

    def ask(self, irc: Any, msg: Any, prompt: str) -> bool:
        caller = self._intake.caller(irc, msg, typed=True)
        if self._holds_opted_out(irc, msg):
            self._intake.refuse(caller, opted_out())
            return False
        # In private, each line of a paste is a prompt.
        if not msg.channel and self._paste(irc, msg):
            return True
        request = self._intake.ask(caller, prompt, wait=pastes.wait_for(prompt))
        if request and not _is_passed_on(msg, prompt):
            self.pastes.begin(_source(irc, msg), request)
        else:
            self.pastes.end(_source(irc, msg))
        return request is not None

    def is_pasted_code(self, irc: Any, msg: Any) -> bool:
        """Whether it only looks like a command, as a decorator or a hunk's header does."""
        if not (self.pastes.open and self.pastes.is_certain(_source(irc, msg))):
            return False
        words = callbacks.addressed(irc, msg).split()
        return bool(words) and not vocabulary.resolve(irc, words)

    def follows(self, irc: Any, msg: Any, backlog: Backlog) -> bool:
        """Takes a line that does not name the bot, if it goes on a paste or answers the agent."""
        asked = any(
            status.awaits_answer and status.running and status.running.asker.seat.nick == msg.nick
            for status in self._intake.board.busy()
        )
        if not (asked or self.pastes.goes_on(_source(irc, msg))) or ircmsgs.isCtcp(msg):
            return False
        text, state = text_of(msg), irc.state.channels.get(msg.channel)

        def is_present(nick: str) -> bool:
            names = (nick_of(said.hostmask).lower() for said in backlog.buffer)
            return bool(state and nick in state.users) or nick.lower() in names

        if addressing.is_for_another(text, is_present) or self._holds_opted_out(irc, msg):
            return False
        if asked and self._intake.awaits_answer(self._intake.caller(irc, msg, typed=True)):
            return bool(text.strip()) and self.ask(irc, msg, text.strip())
        return self._paste(irc, msg)

    def _paste(self, irc: Any, msg: Any) -> bool:
        source, line = _source(irc, msg), text_of(msg).rstrip()
        if not self.pastes.goes_on(source) or ircmsgs.isCtcp(msg):
            return False
        caller = self._intake.caller(irc, msg, typed=True)
        if refusal := self._intake.withholds(caller, line):
            self.pastes.end(source)
            self._intake.refuse(caller, refusal)
            return False
        return self.pastes.add(source, line)

    def _holds_opted_out(self, irc: Any, msg: Any) -> bool:
        account = account_of(irc, msg)
        return self._consent.covers_relayed(irc.network, msg.prefix, account, text_of(msg))


def _is_passed_on(msg: Any, prompt: str) -> bool:
    """The next line from a bridge outside `relays` may be anyone's. But "[Errno 13]" is no name."""
    if not (relayed := relays.parse(prompt)):
        return False
    is_label = prompt.startswith("[") and not relayed.origin
    return not is_label or bool(msg.channel and relays.parse(text_of(msg)))


def _source(irc: Any, msg: Any) -> pastes.Source:
    return irc.network, msg.args[0], msg.prefix
