"""What the agent's thread publishes, so that the main thread can answer without waiting on it."""

import threading
from dataclasses import dataclass, field

from .request import ConversationId, Person, Request


@dataclass(frozen=True)
class Pending:
    """An action or a plan that waits for an approver."""

    id: str
    summary: str
    detail: str
    # Shown whole only in private.
    sensitive: bool = False
    is_plan: bool = False
    # The talk has moved on, so a bare "approve" may be meant for something else.
    needs_id: bool = False
    # Until its line has gone out, an "approve" can only have been meant for something else.
    shown: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class Decision:
    allowed: bool
    # A bot user's name, or what decided in their stead.
    decider: str
    reason: str = ""
    whole_task: bool = False


@dataclass(frozen=True)
class Status:
    running: Request | None = None
    since: float = 0.0
    activity: str = ""
    queued: tuple[Person, ...] = ()
    awaits_answer: bool = False
    pending: Pending | None = None


IDLE = Status()


class Board:
    """The status of every conversation that is not idle. Each entry is replaced in one step."""

    def __init__(self) -> None:
        self._statuses: dict[ConversationId, Status] = {}

    def __getitem__(self, conversation: ConversationId) -> Status:
        return self._statuses.get(conversation, IDLE)

    def __setitem__(self, conversation: ConversationId, status: Status) -> None:
        if status == IDLE:
            self._statuses.pop(conversation, None)
        else:
            self._statuses[conversation] = status

    def any_busy(self) -> bool:
        return bool(self._statuses)

    def busy(self) -> list[Status]:
        return list(self._statuses.copy().values())
