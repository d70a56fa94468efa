"""Claims prompts before Limnoria can run them as commands, and collects the other lines."""

import time
from dataclasses import dataclass, field
from typing import Any

from supybot import ircmsgs, ircutils

from ..irc.standins import is_relayed
from ..output.outbox import Outbox
from ..output.pager import Pager
from ..output.wire import Post, Wire
from . import bridges, relays, typed
from .addressing import Command, Hint, Prompt
from .asking import Asking
from .consent import Consent
from .controls import HINTED, Controls
from .courier import Courier
from .identity import SEAT, speaker_of
from .intake import Intake
from .reading import RELAYED, Reader
from .recorder import Recorder
from .volunteering import Volunteering

PROMPT = "copilot.prompt"
# A Command or Hint that the plugin sees to itself.
_OURS = "copilot.ours"
# On a bridge's line: the message of the person behind it.
_THEIRS = "copilot.theirs"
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
    recorder: Recorder
    volunteering: Volunteering
    courier: Courier
    # For each network, the server's time when the bot last connected or joined.
    arrived: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._controls = Controls(self.intake, self.outbox, self.pager)
        self._reader = Reader(self.intake, self._controls)
        self._asking = Asking(self.intake, self.consent)

    def sent(self, post: Post) -> None:
        self.intake.loops.answered(post.route.conversation, time.monotonic())
        if not post.passing:
            self._asking.pastes.answered(post.route)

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
        if backlog and text[:1] in bridges.OPENERS and self._claim_bridged(irc, msg):
            return
        tags = msg.server_tags
        parent = tags and (tags.get("+reply") or tags.get("+draft/reply"))
        reply = self.wire.is_agents(irc, parent) if parent and backlog else False
        if channel and not reply:
            text = text if text.isprintable() else ircutils.stripFormatting(text)
            if not (backlog and backlog.sieve.search(text)) and (
                # Only a bridged line can hold a command further in than the sieve looks.
                (backlog and not backlog.unaddressed and text[:1] not in relays.OPENERS)
                or "copilot" not in text.lower()
            ):
                return
        if (ircmsgs.isCtcp(msg) and not ircmsgs.isAction(msg)) or not self._is_person(irc, msg):
            return
        if "draft/multiline" in _batches(irc, msg):
            return
        live = not self._is_replay(irc, msg)
        if live:
            self.consent.tracker.see(irc, msg.prefix)
        heard = self._reader.read(irc, msg, backlog, direct=reply or not channel, live=live)
        if live and not heard and self._asking.is_pasted_code(irc, msg):
            msg.tag("addressed", "")
            if not channel:
                msg.tag(PROMPT, msg.args[1])
            return
        if heard:
            msg.tag("addressed", "")
        if not live:
            return
        if isinstance(heard, Prompt):
            msg.tag(PROMPT, heard.text)
        elif isinstance(heard, Hint) or (
            heard and (heard.name in HINTED or is_relayed(msg.prefix))
        ):
            msg.tag(_OURS, heard)
        else:
            if heard:
                msg.tag("addressed", heard.text)
            typed.issue(irc, msg)

    def _claim_bridged(self, irc: Any, msg: Any) -> bool:
        theirs = bridges.unwrap(irc, msg, self.consent)
        if theirs is None:
            return False
        self.claim(irc, theirs)
        msg.tag(_THEIRS, theirs)
        msg.tag(PROMPT, theirs.tagged(PROMPT))
        msg.tag("addressed", "")
        return True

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
        if _THEIRS in msg.tags:
            msg = msg.tags[_THEIRS]
        marks, tags = msg.tags, msg.server_tags
        prompt = marks.get(PROMPT)
        backlog = self.intake.backlogs.get(irc, msg.channel) if msg.channel else None
        if self.volunteering.channels and backlog:
            self.volunteering.hear(irc, backlog, msg)
        if not self._is_person(irc, msg):
            if msg.nick == irc.nick and "msgid" in tags:
                self.wire.echoed(irc, tags["msgid"], msg.args[1])
            return
        courier = self.courier
        if courier.any_waiting and courier.is_news(irc, msg) and not self._is_replay(irc, msg):
            courier.hear(irc, msg)
        if prompt is not None:
            if not self._asking.ask(irc, msg, prompt):
                return
        elif marks.get("addressed") or _OURS in marks:
            self._command(irc, msg)
            return
        elif (
            backlog is None
            or ("batch" in tags and "draft/multiline" in _batches(irc, msg))
            or (tags and self._is_replay(irc, msg))
        ):
            return
        elif (self._asking.pastes.open or self.intake.board.any_busy()) and self._asking.follows(
            irc, msg, backlog
        ):
            prompt = msg.args[1]
        elif self.intake.loops.watching and "bot" not in tags:
            self.intake.loops.spoke(backlog.conversation, speaker_of(msg.prefix))
        # What was said to the ops alone is not the channel's to read.
        if backlog and msg.args[0] == msg.channel:
            text = msg.args[1]
            if text.startswith("\x01"):
                if not ircmsgs.isAction(msg):
                    return
                text = f"/me {ircmsgs.unAction(msg)}"
            collect = self.intake.backlogs.collect
            if said := collect(irc, backlog, msg, text, is_request=prompt is not None):
                self.recorder.record(irc, backlog, said)
                if self.volunteering.channels:
                    self.volunteering.collect(backlog, msg, said)

    def _command(self, irc: Any, msg: Any) -> None:
        typed.expire(msg)
        self._asking.end_paste(irc, msg)
        msg.tag(SEAT, self.intake.roster.seat(irc, msg.prefix, live=False))
        match msg.tagged(_OURS):
            case Command() as command:
                self._controls.run(irc, msg, command)
            case Hint(text):
                self.intake.refuse(self.intake.caller(irc, msg, typed=True), text)

    def _is_person(self, irc: Any, msg: Any) -> bool:
        return "!" in msg.prefix and msg.nick != irc.nick

    def _is_replay(self, irc: Any, msg: Any) -> bool:
        batched = "batch" in msg.server_tags or msg.command == "BATCH"
        if batched and any(kind in _REPLAYS for kind in _batches(irc, msg)):
            return True
        # A bouncer without batches still says when each line was first sent.
        since = self.arrived.get(irc.network, 0.0) - _CLOCK_SKEW_SECONDS
        return "time" in msg.server_tags and bool(msg.time < since)


def _batches(irc: Any, msg: Any) -> list[str]:
    """The types of the batches that `msg` is part of."""
    tag = msg.server_tags.get("batch")
    if not (msg.tagged("batch") or (tag and tag in irc.state.batches)):
        return []
    return [batch.type for batch in irc.state.getParentBatches(msg)]
