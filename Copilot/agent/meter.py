"""The one place where a model call is admitted against the budgets, and charged to them."""

import math
from dataclasses import dataclass, replace

from ..core import events
from ..core.errors import Trouble
from ..core.request import Request
from ..core.settings import Access
from ..policy import budget
from ..providers.github import Model
from ..store.usage import Amount, Item, Purpose, Usage
from .subscription import Subscription

_CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_TOOL_CALL = 50


class OverBudget(Trouble):
    pass


@dataclass
class _Call:
    """One that is under way."""

    input: int
    characters: int = 0
    failed: bool = False


class Meter:
    """For one request. Where the provider reports nothing, it goes by estimate."""

    def __init__(self, request: Request, usage: Usage, subscription: Subscription) -> None:
        # The size of the thread's last model request.
        self.context: events.Context | None = None
        self._request = request
        self._usage = usage
        self._subscription = subscription
        # On GitHub: the model's prices, and the day's credits if they bind this asker.
        self._offer: Model | None = None
        self._credits = math.inf
        self._access = request.access
        self._purpose = Purpose.ANSWER
        self._calls: dict[str, _Call] = {}
        self._agents = {""}
        # Subagents that have been let through, and have yet to make their first call.
        self._promised = 0
        self._call_size = 0

    async def admit(self, access: Access, purpose: Purpose = Purpose.ANSWER) -> None:
        """Comes before the first call to a model."""
        request = self._request
        if purpose is Purpose.ANSWER and request.job:
            purpose = Purpose.JOB
        elif purpose is Purpose.ANSWER and _is_fallback(access, request):
            purpose = Purpose.FALLBACK
        self._access, self._purpose = access, purpose
        self._offer, self._credits = None, math.inf
        if not access.provider:
            self._offer = self._subscription.offer(access)
            self._credits = await self._allowance(access)
        self.check()

    async def spend(self, access: Access, credits: float) -> None:
        """Admits and charges work of GitHub's other than this task's own model calls."""
        allowance = await self._allowance(access)
        if self._usage.credits(budget.GUESTS) >= allowance:
            raise OverBudget(budget.out_of_credits())
        self._charge(events.Spent(0, 0, 0, credits))

    async def _allowance(self, access: Access) -> float:
        limit = self._request.settings.limits.credits
        if limit == 0 or self._request.asker.approver:
            return math.inf
        return limit or await self._subscription.allowance(access)

    def check(self, *, promised: int = 0) -> None:
        """Raises OverBudget unless another call may be made. Those under way count as spent."""
        request = self._request
        coming = sum(call.input for call in self._calls.values()) + promised * self._call_size
        if refusal := budget.exhausted(
            lambda account: self._usage.spent(account) + coming,
            request.conversation,
            request.asker,
            request.settings.limits,
        ):
            raise OverBudget(refusal)
        if self._usage.credits(budget.GUESTS) + self._price(coming, 0) >= self._credits:
            raise OverBudget(budget.out_of_credits())

    def promise(self) -> None:
        """Admits a subagent. All of a reply's are admitted before any has spent a token."""
        if len(self._agents) + self._promised > self._request.settings.limits.steps:
            raise Trouble("This task may start no more subagents.")
        self.check(promised=self._promised)
        self._promised += 1

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.Delta() if call := self._calls.get(""):
                call.characters += len(event.text)
            case events.Context():
                self._begin(event)
            case events.Spent() if event.input:
                self._calls.pop(event.agent, None)
                self._charge(event)
            case events.Reply(last=True) if call := self._calls.pop(event.agent, None):
                call.characters = max(call.characters, len(event.text))
                self._estimate(call, event.calls * _TOKENS_PER_TOOL_CALL)
            case events.CallFailed() if call := self._calls.get(event.agent):
                call.failed = True
            case events.ToolFinished():
                self.check()
            case events.Compacted(spent=spent):
                output = len(event.summary) // _CHARACTERS_PER_TOKEN
                spent = spent if spent.input else events.Spent(event.before, 0, output, 0.0)
                self._charge(spent, Purpose.SUMMARY)

    def close(self) -> None:
        """A call that was cut short is never reported, but is paid for unless it was refused."""
        while self._calls:
            call = self._calls.popitem()[1]
            if call.characters or not call.failed:
                self._estimate(call, 0)

    def _begin(self, context: events.Context) -> None:
        was_admitted = context.agent not in self._agents
        self._agents.add(context.agent)
        self._calls.pop(context.agent, None)
        self._promised = max(self._promised - was_admitted, 0) if context.agent else 0
        self._call_size = max(self._call_size, context.tokens)
        if not was_admitted:
            self.check()
        self.context = self.context if context.agent else context
        self._calls[context.agent] = _Call(context.tokens)

    def _estimate(self, call: _Call, extra: int) -> None:
        output = call.characters // _CHARACTERS_PER_TOKEN + extra
        self._charge(events.Spent(call.input, 0, output, self._price(call.input, output)))

    def _price(self, input_: int, output: int) -> float:
        if self._offer is None:
            return 0.0
        return (
            input_ * (self._offer.input_price or 0) + output * (self._offer.output_price or 0)
        ) / 1e6

    def _charge(self, spent: events.Spent, purpose: Purpose | None = None) -> None:
        conversation, asker, access = self._request.conversation, self._request.asker, self._access
        tokens = budget.cost(spent.input, spent.cached, spent.output)
        self._call_size = max(self._call_size, tokens)
        self._usage.add(budget.accounts(conversation, asker), tokens, spent.credits)
        # GitHub may pick the model. Other servers report a file's name, or anything else.
        model = access.model if access.provider else spent.model or access.model or access.source
        account, person = budget.conversation_account(conversation), budget.lasting_key(asker)
        self._usage.itemise(
            Item(account, person, model, purpose or self._purpose, asker.nick),
            Amount(tokens, spent.input, spent.cached, spent.output, spent.credits),
        )


def _is_fallback(access: Access, request: Request) -> bool:
    """`access` may have had its model picked since."""
    fallback = request.fallback
    if fallback is None or access == request.access:
        return False
    return access == replace(fallback, model=fallback.model or access.model)
