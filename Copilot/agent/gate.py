"""Decides every tool call of a task, its subagents' too. Whatever it cannot judge, it denies."""

from collections.abc import Callable
from typing import Any

from ..core.action import Action, Kind
from ..core.audience import Audience, Bound, Circle, Voices
from ..core.blueprint import Verdict
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.request import Request
from ..core.settings import Rule
from ..core.status import Decision
from ..policy import permissions
from ..policy.audience import excluding
from ..runtime.session import Session
from ..workspace.actions import describe_mcp
from .approvals import Approvals
from .lifecycle import Lifecycle
from .memory import Memory
from .meter import Meter
from .steering import Steering
from .trail import Trail
from .workbench import Workbench

# These take the model's words out of IRC, to nobody that the plugin can name.
_OUTWARD = (Kind.WEB, Kind.MCP, Kind.COMMAND)
# What the settings say of these is the same whoever asks. All others act in the asker's name.
_IMPERSONAL = (Kind.FREE, Kind.READ, Kind.WRITE, Kind.SHELL, Kind.WEB, Kind.SUBAGENT)


class Gate:
    """A refusal is Trouble, worded for the model."""

    def __init__(
        self,
        request: Request,
        life: Lifecycle,
        *,
        memory: Memory,
        meter: Meter,
        approvals: Approvals,
        workbench: Workbench,
        trail: Trail,
        steering: Steering,
        say_once: Callable[[str], None],
    ) -> None:
        self._request = request
        self._life = life
        self._memory = memory
        self._meter = meter
        self._approvals = approvals
        self._workbench = workbench
        self._trail = trail
        self._steering = steering
        self._say_once = say_once
        conversation = request.conversation
        own = () if conversation.channel else [Circle(Bound.PERSON, conversation.scope)]
        self._own = frozenset(own)

    async def decide(self, session: Session, tool: str, arguments: Any, call: str) -> Verdict:
        try:
            return Verdict(True, arguments=await self._check(session, tool, arguments, call))
        except Trouble as trouble:
            return Verdict(False, str(trouble))

    async def permit(self, action: Action, call: str = "") -> None:
        """Returns only if the audience, and the settings or an approver, allow `action`."""
        rule = self._rule(action)
        if self._would_leak(action):
            decision = Decision(False, "(audience)", self._leak_reason(action))
        elif rule == "allow":
            decision = Decision(True, "(settings)")
        elif rule == "ask":
            self._mention_full_withheld()
            decision = await self._approvals.ask(action)
            self._memory.read(decision.audience)
        elif self._request.plan:
            reason = "While planning you may only read. Propose it as a step."
            decision = Decision(False, "(plan)", reason)
        else:
            decision = Decision(False, "(settings)", "The owner's settings forbid it.")
        if action.record:
            self._trail.record(action.record, decision, call)
        if not decision.allowed or self._life.is_over:
            raise Trouble(f"Denied. {decision.reason}".strip())
        if action.kind is Kind.SUBAGENT:
            self._meter.promise()

    def read(self, audience: Audience, voices: Voices = frozenset()) -> None:
        """A tool brings in other people's words. What is fetched in private is for that person."""
        self._memory.read(audience | self._own)
        self._memory.hear(voices)

    async def done(self, tool: str, arguments: Any) -> None:
        await self._workbench.done(tool, arguments)

    async def close(self) -> None:
        await self._workbench.close()

    async def _check(self, session: Session, tool: str, arguments: Any, call: str) -> Any:
        blueprint, request = session.blueprint, self._request
        # The plugin's own come back through `permit`, once they have said what they would do.
        if any(spec.name == tool for spec in blueprint.tools):
            return None
        if any(tool.startswith(f"{server}-") for server in blueprint.mcp_servers):
            action = describe_mcp(tool, arguments)
            await self.permit(action)
            await self._workbench.claim(session, action)
            circle = Circle(Bound.EQUIPMENT, request.settings.mcp_file, request.readers.allow)
            self.read(frozenset({circle}))
            return None
        if blueprint.workspace is None:
            raise Trouble("There is no such tool.")
        try:
            action = await self._workbench.describe(session, tool, arguments)
        except Trouble as trouble:
            self._trail.record(tool, Decision(False, "(gate)", str(trouble)))
            raise
        if self._rule(action) != "deny":
            self._workbench.check(session, action)
        await self.permit(action, call)
        self.read(frozenset())
        return await self._workbench.prepare(session, tool, arguments, action)

    def _rule(self, action: Action) -> Rule:
        request, guest = self._request, self._steering.guest
        rule = permissions.decide(
            action,
            request.settings.permissions,
            plan=request.plan,
            # If it does not work, the workbench refuses every command.
            sandboxed=request.settings.sandbox,
            approvers_own=request.asker.approver and (guest is None or guest.approver),
        )
        lent = guest is not None and action.kind not in _IMPERSONAL
        doubt = lent or (action.kind in _OUTWARD and self._borrowed())
        return "ask" if rule == "allow" and doubt else rule

    def _borrowed(self) -> bool:
        """Whether the thread has read a closed channel other than its own."""
        foreign = self._memory.audience - self._request.audience
        return any(circle.bound is Bound.MEMBERS for circle in foreign)

    def _would_leak(self, action: Action) -> bool:
        if action.readers is None:
            # Nobody approves a bot command, and it may store or fetch what it is given.
            return action.kind is Kind.COMMAND and self._borrowed()
        barred = excluding(self._memory.audience | self._own, action.readers)
        # What is one person's own, they may give away.
        named = self._steering.has_named(action.addressee)
        return any(circle.bound is not Bound.PERSON or not named for circle in barred)

    def _leak_reason(self, action: Action) -> str:
        barred = (
            excluding(self._memory.audience | self._own, action.readers) if action.readers else ()
        )
        if barred and all(circle.bound is Bound.PERSON for circle in barred):
            return "This conversation is private. The asker must first name where it is to go."
        return "Nothing leaves this conversation that way: it holds what not everyone may see."

    def _mention_full_withheld(self) -> None:
        if self._request.settings.permissions.full_withheld:
            self._say_once(
                _(
                    "Full permissions hold only for a line that an approver typed, where approvers "
                    "alone may ask. So I will ask first."
                )
            )
