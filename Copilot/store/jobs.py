"""The jobs that are neither merged nor discarded. They outlast `clear`, as they are work."""

import json
import time
from dataclasses import astuple, fields, replace
from typing import Any

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.job import Job, Stage
from ..core.request import ConversationId
from . import columns
from .database import Database

_REPLACE = f"REPLACE INTO jobs VALUES ({', '.join('?' * len(fields(Job)))})"


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._jobs = {row[0]: _job(row) for row in database.read("SELECT * FROM jobs ORDER BY id")}
        # Their askers are yet to hear what became of them when the plugin last stopped.
        self._unreported = [job for job in self.all() if not job.told]
        for job in self._unreported:
            if job.is_running:
                self.change(job.id, stage=Stage.HELD)

    def get(self, id_: int) -> Job | None:
        return self._jobs.get(id_)

    def all(self) -> list[Job]:
        return list(self._jobs.copy().values())

    def of(self, conversation: ConversationId) -> list[Job]:
        return [job for job in self.all() if job.conversation == conversation]

    def take_unreported(self, network: str) -> list[Job]:
        taken = [job for job in self._unreported if job.conversation.network == network]
        self._unreported = [job for job in self._unreported if job not in taken]
        return list(filter(None, (self.get(job.id) for job in taken)))

    def add(self, job: Job) -> Job:
        """Gives it an id that no job has had."""
        with self._database.lock:
            last = self._database.read("SELECT seq FROM sqlite_sequence WHERE name = 'jobs'")
            job = replace(job, id=last[0][0] + 1 if last else 1)
            if not self._database.write(_REPLACE, *_row(job)):
                raise Trouble(_("I can't save a job to my database. The owner can check the disk."))
            self._jobs[job.id] = job
        return job

    def change(self, id_: int, **changes: Any) -> None:
        """Nothing, if it is gone."""
        with self._database.lock:
            if id_ in self._jobs:
                self._jobs[id_] = job = replace(self._jobs[id_], **{"at": time.time(), **changes})
                self._database.record(("jobs", id_), _REPLACE, *_row(job))

    def follow(self, network: str, old: str, new: str) -> None:
        """So that a restart reports to the nick that the asker has by then."""
        for job in self.all():
            if (job.conversation.network, job.hostmask) == (network, old):
                self.change(job.id, hostmask=new, at=job.at)

    def tell(self, id_: int, shown: str = "") -> None:
        """A line about its end, perhaps with a commit, has arrived. It may be running again."""
        with self._database.lock:
            if (job := self.get(id_)) and not job.is_running:
                self.change(id_, told=True, shown=shown or job.shown)

    def remove(self, id_: int) -> None:
        with self._database.lock:
            self._jobs.pop(id_, None)
            self._database.record(("jobs", id_), "DELETE FROM jobs WHERE id = ?", id_)


def _row(job: Job) -> tuple[object, ...]:
    return (
        *(job.id, job.conversation.key, job.target, job.hostmask, json.dumps(job.askers)),
        *(json.dumps(job.asked), job.workspace, columns.dump(job.audience), *astuple(job)[8:]),
    )


def _job(row: Any) -> Job:
    id_, place, target, hostmask, askers, asked, workspace, audience, stage, *rest = row
    return Job(
        *(id_, ConversationId.of(place), target, hostmask, tuple(json.loads(askers))),
        *(tuple(json.loads(asked)), workspace, columns.audience(audience), Stage(stage)),
        *rest,
    )
