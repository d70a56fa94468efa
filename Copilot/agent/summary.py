"""Sums up a channel's exchanges, so that its threads can start from that alone."""

import asyncio
import time

from ..core.audience import ANYONE
from ..core.blueprint import Blueprint
from ..core.errors import Trouble
from ..core.exchange import Exchange
from ..core.failures import Cause, Failure
from ..core.i18n import _
from ..core.request import Request
from ..providers.remedies import MOST_CARRIED
from ..runtime import oneshot
from ..runtime.pool import Runtimes
from ..store.usage import Purpose
from ..text.reasoning import without_reasoning
from . import prompt
from .attempts import Attempts
from .meter import Meter

MOST_SUMMED_UP = 200
_ROOM_FOR_LATE = 3000


async def sum_up(
    request: Request,
    exchanges: list[Exchange],
    attempts: Attempts,
    meter: Meter,
    runtimes: Runtimes,
) -> str:
    """`exchanges` are newest first. Those that do not fit can still be found by a search."""
    setup = await attempts.prepare()
    await meter.admit(setup.access, Purpose.SUMMARY)
    room = min(setup.traits.window or MOST_CARRIED, MOST_CARRIED)
    blueprint = Blueprint(setup.access, f"Summarise what you are given. {prompt.COMPACTION}")
    try:
        async with asyncio.timeout(request.settings.limits.silence):
            text = prompt.earlier(exchanges[::-1], room)
            summary = await oneshot.complete(runtimes, blueprint, text, meter.on_event)
    except TimeoutError:
        raise Trouble(
            _("The model took too long to summarise. The history is as it was.")
        ) from None
    finally:
        meter.close()
    if not (summary := without_reasoning(summary).strip()):
        raise Failure(Cause.EMPTY)
    return summary


def stored(summary: str, exchanges: list[Exchange], late: list[Exchange]) -> Exchange:
    """`late` have come while it was being made, and it hides those too."""
    summary = f"{summary}\n{prompt.earlier(late[::-1], _ROOM_FOR_LATE)}".strip()
    exchanges = late + exchanges
    return Exchange(
        *(time.time(), "", "", "", "", summary),
        guests=any(each.guests for each in exchanges),
        voices=frozenset().union(*(each.voices for each in exchanges)),
        audience=ANYONE.union(*(each.audience for each in exchanges)),
    )
