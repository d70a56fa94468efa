"""Setting a reminder."""

import asyncio
import time

from pydantic import BaseModel, Field

from ..core import late
from ..core.action import Action, Kind
from ..core.blueprint import Result
from ..core.errors import Trouble
from ..core.reminder import Timing, Wish
from ..reminders import limits
from ..web.links import links_in
from .tool import Context, Intent, Tool


class Remind(BaseModel):
    when: str = Field(max_length=200)
    text: str
    repeat: str = Field(default="", max_length=200)
    to: str = Field(default="", max_length=100)


async def remind(context: Context, arguments: Remind) -> Intent:
    request, text = context.request, limits.text_of(arguments.text)
    if not request.asker.typed:
        raise Trouble(
            "A timer, trigger or reminder made this request, so it can set no reminder. Do now "
            "what it asks."
        )
    timing = await asyncio.to_thread(_read, arguments, await context.view.time_zone(request))

    async def run() -> Result:
        links = " ".join(sorted(filter(context.has_link, links_in(text))))
        wish = Wish(text, arguments.to, timing, context.audience, links)
        number, line = await context.view.remind(request, wish)
        context.confirmed(f"{line} {arguments.when} {arguments.repeat}")
        return Result(
            f"The asker has been told: {line}\nDo not repeat that. If they asked nothing else, "
            f"reply only: Done\nOnly their command {request.route.prefix}copilot cancel {number} "
            "drops it."
        )

    return Intent(Action(Kind.HISTORY, record="set a reminder"), run)


def _read(arguments: Remind, zone: str) -> Timing:
    # Imported late, so that a bot that sets no reminders never loads a parser of dates.
    with late.importing():
        from ..reminders import times

    return times.read(arguments.when, arguments.repeat, zone, time.time())


TOOLS = (
    Tool(
        "remind",
        "Remind or tell later. when: as said, or 'back'. to: your own nick for a task of yours.",
        Remind,
        remind,
        most=3,
    ),
)
