"""Charges model calls to the budgets, by estimate where the provider reports nothing."""

from ..core import events
from ..core.request import Request
from ..policy import budget
from ..store.usage import Usage

_CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_TOOL_CALL = 50


class Meter:
    def __init__(self, request: Request, usage: Usage) -> None:
        # The size of the conversation's last model request.
        self.context: events.Context | None = None
        self._accounts = budget.accounts(request.conversation, request.asker)
        self._usage = usage
        self._input = 0
        self._characters = 0
        self._reported = False

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.Delta():
                self._characters += len(event.text)
            case events.Context():
                self._input, self._characters, self._reported = event.tokens, 0, False
                self.context = self.context if event.nested else event
            case events.Spent() if event.input:
                self._charge(event)
                self._reported = True
            case events.Reply(last=True):
                self._characters = max(self._characters, len(event.text))
                self._estimate(event.calls * _TOKENS_PER_TOOL_CALL)
            case events.Compacted(spent=spent):
                output = len(event.summary) // _CHARACTERS_PER_TOKEN
                self._charge(spent if spent.input else events.Spent(event.before, 0, output, 0.0))
                self._reported = True

    def close(self, *, failed: bool) -> None:
        """A call that was cut short is never reported, but is paid for unless it was refused."""
        if self._characters or not failed:
            self._estimate(0)

    def _estimate(self, extra: int) -> None:
        if self._input and not self._reported:
            output = self._characters // _CHARACTERS_PER_TOKEN + extra
            self._charge(events.Spent(self._input, 0, output, 0.0))
        self._input = 0

    def _charge(self, spent: events.Spent) -> None:
        tokens = budget.cost(spent.input, spent.cached, spent.output)
        self._usage.add(self._accounts, tokens, spent.credits)
