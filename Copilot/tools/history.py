"""Shrinking or dropping the conversation's history."""

from typing import Literal

from ..core.action import Action, Kind
from ..core.blueprint import Result
from ..core.errors import Trouble
from .tool import Context, Intent, NoArguments, Tool


async def compact(context: Context, arguments: NoArguments) -> Intent:
    return _later(context, "compact", "The history will be compacted as soon as you have replied.")


async def clear(context: Context, arguments: NoArguments) -> Intent:
    return _later(context, "clear", "The history will be erased as soon as you have replied.")


def _later(context: Context, chore: Literal["compact", "clear"], reply: str) -> Intent:
    if not context.request.asker.keeps(context.request.conversation):
        raise Trouble("Only an op may have that done to a channel's history, by asking in person.")

    async def run() -> Result:
        context.afterwards.add(chore)
        return Result(reply)

    return Intent(Action(Kind.HISTORY, record=f"{chore} the history"), run)


TOOLS = (
    Tool("compact_context", "Summarise the history.", NoArguments, compact),
    Tool("clear_context", "Erase history, if asked.", NoArguments, clear),
)
