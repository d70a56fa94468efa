"""Claims prompts before Limnoria can run them as commands, and collects the other lines."""

from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from supybot import ircdb, ircmsgs, ircutils

from ..irc.names import userhost
from ..output.outbox import Outbox
from ..output.pager import Pager
from ..output.wire import Wire
from . import addressing, relays, typed, vocabulary
from .addressing import Command, Prompt
from .backlog import Backlog, ears_of
from .consent import Consent, opted_out
from .identity import SEAT, account_of
from .intake import Caller, Intake
from .passwords import may_hold_password

PROMPT = "copilot.prompt"
# On a command that a bridge passed on: whose it is.
RELAYED = "copilot.relayed"
_CONSENT = (Command("copilot optout"), Command("copilot optin"))
_REPLAYS = ("chathistory", "draft/chathistory", "znc.in/playback")
# Servers on one network disagree about the time by a little.
_CLOCK_SKEW_SECONDS = 30


@dataclass
class Listener:
    intake: Intake
    outbox: Outbox
    pager: Pager
    wire: Wire
    consent: Consent
    # For each network, the server's time when the bot last connected or joined.
    arrived: dict[str, float] = field(default_factory=dict)

    def arrive(self, irc: Any, msg: Any) -> None:
        if "time" in msg.server_tags:
            self.arrived[irc.network] = max(msg.time, self.arrived.get(irc.network, 0.0))

    def claim(self, irc: Any, msg: Any) -> None:
        """Runs before any plugin, and for ignored people too, so it only tags the message.

        Limnoria keeps the command that a line holds in its undocumented `addressed` tag. An empty
        one means that there is none.
        """
        channel, text = msg.channel or "", msg.args[1]
        backlog = self.intake.backlogs.get(irc, channel) if channel else None
        tags = msg.server_tags
        parent = tags.get("+reply") or tags.get("+draft/reply") or ""
        reply = bool(parent and backlog) and self.wire.is_agents(irc, parent)
        if channel and not reply:
            text = text if text.isprintable() else ircutils.stripFormatting(text)
            if not (backlog and backlog.sieve.search(text)) and (
                # Only a bridged line can hold a command further in than the sieve looks.
                (backlog and not backlog.unaddressed and text[:1] not in relays.OPENERS)
                or "copilot" not in text.lower()
            ):
                return
        action = ircmsgs.isAction(msg)
        if (ircmsgs.isCtcp(msg) and not action) or not self._is_person(irc, msg):
            return
        if "draft/multiline" in _batches(irc, msg):
            return
        live = not self._is_replay(irc, msg)
        if live:
            self.consent.tracker.see(irc, msg.prefix)
        heard = (None if action else _relayed_consent(irc, msg, reply=reply)) or self._read(
            irc, msg, backlog, direct=reply or not channel, action=action, live=live
        )
        if heard:
            msg.tag("addressed", heard.text if live and isinstance(heard, Command) else "")
        if live and isinstance(heard, Prompt):
            msg.tag(PROMPT, heard.text)
        elif live:
            typed.issue(irc, msg)

    def claim_batch(self, irc: Any, msg: Any) -> None:
        """At the end of a multiline batch, its lines become one message."""
        batch = msg.tagged("batch")
        if not (batch and batch.type == "draft/multiline" and msg.args[0].startswith("-")):
            return
        parts = [part for part in batch.messages if part.command == "PRIVMSG"]
        if not parts or self._is_replay(irc, msg):
            return
        text = parts[0].args[1] + "".join(
            ("" if "draft/multiline-concat" in part.server_tags else "\n") + part.args[1]
            for part in parts[1:]
        )
        opening = batch.messages[0]
        tags = {**parts[0].server_tags, **opening.server_tags}
        tags.pop("batch", None)
        whole = ircmsgs.IrcMsg(
            prefix=parts[0].prefix, command="PRIVMSG", args=parts[0].args, server_tags=tags
        )
        # Past the constructor, which allows no line break.
        whole.args, whole.channel = (parts[0].args[0], text), parts[0].channel
        self.claim(irc, whole)
        for name in ("addressed", typed.TICKET, RELAYED):
            if name in whole.tags:
                opening.tag(name, whole.tags[name])
        msg.tag(PROMPT, whole)

    def hear_batch(self, irc: Any, msg: Any) -> None:
        if whole := msg.tagged(PROMPT):
            self.hear(irc, whole)

    def hear(self, irc: Any, msg: Any) -> None:
        prompt, tags = msg.tagged(PROMPT), msg.server_tags
        backlog = self.intake.backlogs.get(irc, msg.channel) if msg.channel else None
        if not self._is_person(irc, msg):
            if msg.nick == irc.nick and "msgid" in tags:
                self.wire.echoed(irc, tags["msgid"], msg.args[1])
            return
        if prompt is not None:
            if not self._ask(irc, msg, prompt):
                return
        elif msg.tagged("addressed"):
            typed.expire(msg)
            msg.tag(SEAT, self.intake.roster.seat(irc, msg.prefix, live=False))
            return
        elif (
            backlog is None
            or ("batch" in tags and "draft/multiline" in _batches(irc, msg))
            or (tags and self._is_replay(irc, msg))
        ):
            return
        elif self.intake.loops.watching and "bot" not in tags:
            self.intake.loops.spoke(backlog.conversation, userhost(msg.prefix))
        # What was said to the ops alone is not the channel's to read.
        if backlog and msg.args[0] == msg.channel:
            text = msg.args[1]
            if text.startswith("\x01"):
                if not ircmsgs.isAction(msg):
                    return
                text = f"/me {ircmsgs.unAction(msg)}"
            self.intake.backlogs.collect(irc, backlog, msg, text, is_request=prompt is not None)

    def _ask(self, irc: Any, msg: Any, prompt: str) -> bool:
        caller = self.intake.caller(irc, msg, typed=True)
        text = ircmsgs.unAction(msg) if ircmsgs.isAction(msg) else msg.args[1]
        if self.consent.covers_relayed(irc.network, msg.prefix, account_of(irc, msg), text):
            if not ircdb.checkIgnored(msg.prefix, msg.channel):
                self.intake.output.refuse(caller.route, caller.person, opted_out())
            return False
        return self.intake.ask(caller, prompt)

    def _read(
        self, irc: Any, msg: Any, backlog: Backlog | None, *, direct: bool, action: bool, live: bool
    ) -> Prompt | Command | None:
        channel = msg.channel or ""
        caller = cache(partial(self.intake.caller, irc, msg, typed=live))

        def is_command(text: str) -> bool:
            if not vocabulary.is_command(irc, channel, text):
                return False
            # An answer to the agent's question, such as "time", is not meant as a command.
            answering = self.intake.awaits_answer(caller()) and not may_hold_password(text)
            return not (answering and text.split()[0].lower() in vocabulary.EVERYDAY)

        text = ircutils.stripFormatting(ircmsgs.unAction(msg) if action else msg.args[1])
        heard = addressing.read(
            text,
            ears_of(irc, channel),
            is_command=is_command,
            applies=lambda name: self._applies(caller(), name),
            on=bool(backlog or not channel),
            direct=direct,
            action=action,
        )
        if isinstance(heard, Prompt) and not (
            backlog if channel else self.intake.may_message(caller())
        ):
            return None
        # A reply that names another command's words was never going to be run as one.
        if heard is None and direct and backlog and not backlog.sieve.search(text):
            return Prompt(text) if text.strip() else None
        return heard

    def _applies(self, caller: Caller, name: str) -> bool:
        intake, conversation = self.intake, caller.conversation
        match name:
            case "more":
                return self.pager.continuable(caller.route) is not None
            case "stop":
                return bool(intake.board.busy(conversation)) or self.outbox.has_lines(conversation)
            case "resume" | "abort":
                return bool(intake.store.tasks.held(conversation))
        return bool(intake.board.pending(conversation) or intake.store.plans.get(conversation))

    def _is_person(self, irc: Any, msg: Any) -> bool:
        return "!" in msg.prefix and msg.nick != irc.nick

    def _is_replay(self, irc: Any, msg: Any) -> bool:
        batched = "batch" in msg.server_tags or msg.command == "BATCH"
        if batched and any(kind in _REPLAYS for kind in _batches(irc, msg)):
            return True
        # A bouncer without batches still says when each line was first sent.
        since = self.arrived.get(irc.network, 0.0) - _CLOCK_SKEW_SECONDS
        return "time" in msg.server_tags and bool(msg.time < since)


def _relayed_consent(irc: Any, msg: Any, *, reply: bool) -> Command | None:
    """An opt-out or opt-in by someone behind a bridge. It needs no trust in the bridge, as it
    bears only on lines that the same sender passes on."""
    relayed = relays.parse(msg.args[1])
    if relayed is None or relayed.action:
        return None
    ears = ears_of(irc, msg.channel or "")
    heard = addressing.read(
        relayed.text, ears, is_command=lambda text: False, applies=lambda name: False, direct=reply
    )
    if not (isinstance(heard, Command) and heard in _CONSENT):
        return None
    msg.tag(RELAYED, relayed)
    return heard


def _batches(irc: Any, msg: Any) -> list[str]:
    """The types of the batches that `msg` is part of."""
    tag = msg.server_tags.get("batch")
    if not (msg.tagged("batch") or (tag and tag in irc.state.batches)):
        return []
    return [batch.type for batch in irc.state.getParentBatches(msg)]
