"""A task, and the parts of it that people or its thread deal with."""

from collections.abc import Collection
from dataclasses import dataclass

from ..core.status import Status
from .approvals import Approvals
from .meter import Meter
from .progress import Progress
from .speaker import Speaker
from .steering import Steering
from .task import Task


@dataclass(frozen=True)
class Running:
    task: Task
    steering: Steering
    approvals: Approvals
    progress: Progress
    speaker: Speaker
    meter: Meter
    afterwards: Collection[str]

    def status(self) -> Status:
        return Status(
            running=self.task.request,
            since=self.task.life.since,
            activity=self.progress.activity,
            awaits_answer=self.steering.awaits_answer,
            pending=self.approvals.pending,
        )
