"""What the agent's thread publishes, so that the main thread can answer without waiting on it."""

import threading
import time
from dataclasses import dataclass, field

from .audience import ANYONE, Audience
from .request import ConversationId, Request, ThreadId


@dataclass(frozen=True)
class Pending:
    """An action or a plan that waits for an approver."""

    id: str
    detail: str
    # Shown whole only in private.
    sensitive: bool = False
    # The talk has moved on, so a bare "approve" may be meant for something else.
    needs_id: bool = False
    # The keys of those for whom approving it would be approving their own.
    askers: tuple[str, ...] = ()
    # Until its line has gone out, an "approve" can only have been meant for something else.
    shown: threading.Event = field(default_factory=threading.Event)
    # The other threads that have been at work meanwhile. A "yes" there may answer their own talk.
    overtaken_by: set[ThreadId] = field(default_factory=set, compare=False)


@dataclass(frozen=True, kw_only=True)
class Plan(Pending):
    """`detail` is the model's proposal, for what `author` asked in `words`."""

    author: str
    words: str
    # The id of the last request for another version.
    revision: int = 0


@dataclass(frozen=True)
class Decision:
    allowed: bool
    # A bot user's name, or what decided in their stead.
    decider: str
    reason: str = ""
    whole_task: bool = False
    # Who may see the reason.
    audience: Audience = ANYONE


@dataclass(frozen=True)
class Status:
    running: Request | None = None
    since: float = 0.0
    activity: str = ""
    queued: tuple[Request, ...] = ()
    awaits_answer: bool = False
    pending: Pending | None = None

    @property
    def requests(self) -> tuple[Request, ...]:
        return (self.running, *self.queued) if self.running else self.queued


IDLE = Status()


class Board:
    """The status of every thread that is not idle. Each entry is replaced in one step."""

    def __init__(self) -> None:
        self._statuses: dict[ThreadId, Status] = {}
        # By network and channel: the model that was set, and the one that last answered for it.
        self.models: dict[tuple[str, str], tuple[str, str]] = {}
        # When an action or plan last stopped waiting there, for whatever reason.
        self.settled: dict[ConversationId, float] = {}

    def __getitem__(self, thread: ThreadId) -> Status:
        return self._statuses.get(thread, IDLE)

    def __setitem__(self, thread: ThreadId, status: Status) -> None:
        if self[thread].pending not in (None, status.pending):
            self.settled[thread.conversation] = time.monotonic()
        if status.running or self[thread].running:
            for pending in self.pending(thread.conversation):
                if pending not in (self[thread].pending, status.pending):
                    pending.overtaken_by.add(thread)
        if status == IDLE:
            self._statuses.pop(thread, None)
        else:
            self._statuses[thread] = status

    def any_busy(self) -> bool:
        return bool(self._statuses)

    def busy(self, conversation: ConversationId | None = None) -> list[Status]:
        """In one conversation, or in all."""
        return [
            status
            for thread, status in self._statuses.copy().items()
            if conversation in (None, thread.conversation)
        ]

    def pending(self, conversation: ConversationId) -> list[Pending]:
        return [status.pending for status in self.busy(conversation) if status.pending]
