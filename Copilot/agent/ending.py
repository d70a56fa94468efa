"""How a task can end."""

from dataclasses import dataclass
from enum import Enum, auto

from ..core.alert import Event
from ..core.failures import Cause
from ..core.i18n import _


class Outcome(Enum):
    ANSWERED = auto()
    STOPPED = auto()
    # Its request has grown, and is put again.
    AMENDED = auto()
    FAILED = auto()
    # It can be resumed.
    HELD = auto()


@dataclass(frozen=True)
class Ending:
    """`message` is in the plugin's own words, and `detail` may be a model's."""

    outcome: Outcome
    message: str = ""
    event: Event | None = None
    detail: str = ""
    cause: Cause | None = None


def interrupted(cause: str, event: Event | None = None) -> Ending:
    return Ending(Outcome.HELD, _("%s, which cut this task off.") % cause, event)
