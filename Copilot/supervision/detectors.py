"""Finds the plain loops in one task's steps, at no cost in tokens.

Each detector speaks only about a pattern that the latest step continues.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.i18n import _
from .steps import Call, Step

# The same answer again is normal for a task that pauses between tries, up to this many steps.
PATIENCE = 10
# The most steps that a detector needs.
HISTORY = 2 * PATIENCE

_WAITING_TOOLS = ("read_bash", "read_powershell", "read_agent")
_WAITING_COMMAND = re.compile(r'"command": .*\b(sleep|Start-Sleep)( -\w+)? \d')


@dataclass(frozen=True)
class Concern:
    advice: str  # for the model
    reason: str  # for people


def detect(steps: Sequence[Step]) -> Concern | None:
    """What is wrong with a task whose latest steps these are, if it is plain to see."""
    if not steps or not steps[-1].calls or _is_polling(steps):
        return None
    return _repeating(steps) or _alternating(steps) or _failing(steps)


def advances(steps: Sequence[Step]) -> bool:
    """Whether the latest step did something that worked and that the others had not."""
    return any(not call.failed for call in _new_calls(steps))


def _new_calls(steps: Sequence[Step]) -> set[Call]:
    return set(steps[-1].calls).difference(*(step.calls for step in steps[:-1]))


def _is_polling(steps: Sequence[Step]) -> bool:
    waits = any(
        call.tool in _WAITING_TOOLS or _WAITING_COMMAND.search(call.arguments)
        for step in steps[-3:]
        for call in step.calls
    )
    return waits and _last_news(steps) > len(steps) - PATIENCE


def _last_news(steps: Sequence[Step]) -> int:
    """The index of the last step that made a new call or got a new result."""
    return next((i for i in reversed(range(len(steps))) if _new_calls(steps[: i + 1])), 0)


def _repeating(steps: Sequence[Step]) -> Concern | None:
    # A check that passes after each of three edits is no loop, so news starts the count again.
    recent = steps[_last_news(steps) :]
    for call in steps[-1].calls:
        if sum(call in step.calls for step in recent) >= 3:
            return Concern(
                f"You keep making the same {call.tool} call and getting the same result. Use that "
                "result, try another way, or say what blocks you. If you are waiting for "
                "something, pause between checks.",
                _("it kept making the same %s call, with the same result") % call.tool,
            )
    return None


def _alternating(steps: Sequence[Step]) -> Concern | None:
    for period in range(2, 6):
        # Twice round a pair can be an honest comparison; a fifth step is not.
        length = max(5, 2 * period)
        tail = [set(step.calls) for step in steps[-length:]]
        if len(tail) == length and tail[period:] == tail[:-period]:
            return Concern(
                "You are going round the same few calls and nothing changes. Decide from what you "
                "already know, try another way, or say what blocks you.",
                _("it kept going round the same %d steps") % period,
            )
    return None


def _failing(steps: Sequence[Step]) -> Concern | None:
    errors = []
    for step in reversed(steps):
        if not step.calls or not all(call.failed for call in step.calls):
            break
        errors.append({call.result for call in step.calls})
    # An error that changes may be one obstacle cleared after another, so that gets longer.
    if len(errors) >= 6 or (len(errors) >= 3 and errors[0] == errors[1] == errors[2]):
        return Concern(
            "Your calls keep failing. Read the error and deal with its cause before you try "
            "again, or say what blocks you.",
            _("its last %d steps all failed") % len(errors),
        )
    return None
