"""Shrinking or dropping the conversation's history."""

from ..agent.turn import Turn
from ..core.errors import Trouble
from .tool import NoArguments, Tool


async def compact(turn: Turn, arguments: NoArguments) -> str:
    turn.then_compact = True
    return "The history will be compacted as soon as you have replied."


async def clear(turn: Turn, arguments: NoArguments) -> str:
    request = turn.request
    if request.plan:
        raise Trouble("While planning you may only read.")
    if not (request.asker.op if request.conversation.channel else request.asker.typed):
        raise Trouble(
            "Only an op may have a channel's history cleared, and only by asking in person."
        )
    turn.then_clear = True
    return "The history will be erased as soon as you have replied."


TOOLS = (
    Tool(
        "compact_context", "Shrink this conversation's history to a summary.", NoArguments, compact
    ),
    Tool("clear_context", "Erase this conversation's history, if asked to.", NoArguments, clear),
)
