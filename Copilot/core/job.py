"""A coding task in a private copy of the workspace, as it is stored."""

import re
import time
import unicodedata
from dataclasses import dataclass, field
from enum import StrEnum

from .audience import Audience
from .request import ConversationId, ThreadId

KEPT_SECONDS = 14 * 86400
_FILLERS = "a an and are as can could for in is it of on please that the this to you"
_BRANCH_WORDS = 4
_LONGEST_BRANCH = 50


class Stage(StrEnum):
    PREPARING = "preparing"
    WORKING = "working"
    CHECKING = "checking"
    # It was stopped or cut off, or it failed. It can go on.
    HELD = "held"
    DONE = "done"


@dataclass(frozen=True)
class Job:
    id: int
    conversation: ConversationId
    target: str
    hostmask: str
    # The own keys of its asker, and then of those who have revised it.
    askers: tuple[str, ...]
    # What they asked for, in order.
    asked: tuple[str, ...]
    workspace: str
    audience: Audience
    stage: Stage = Stage.PREPARING
    # The name of its copy, once it has one, and the workspace's commit that the copy is of.
    copy: str = ""
    base: str = ""
    # Whether the model has finished with the last thing that was asked.
    worked: bool = False
    # Its whole change, as one commit on `base`. Empty while there is none.
    commit: str = ""
    # What the check made of that commit, in words, and the end of its output if it failed.
    verdict: str = ""
    failure: str = ""
    # Whether its files are to be put back to that commit, as a check or a move has begun since.
    unsettled: bool = False
    # The commits that people were last shown, and that the remote was last given.
    shown: str = ""
    pushed: str = ""
    # Whether its asker knows that it is no longer running.
    told: bool = False
    at: float = field(default_factory=time.time)
    # What git said of its conflicts with the workspace, until it is revised after its next result.
    conflicts: str = ""

    @property
    def nick(self) -> str:
        return self.hostmask.partition("!")[0]

    @property
    def is_running(self) -> bool:
        return self.stage not in (Stage.HELD, Stage.DONE)

    @property
    def expires(self) -> float:
        return self.at + KEPT_SECONDS

    @property
    def thread(self) -> ThreadId:
        return self.conversation.thread_of_job(self.id)

    @property
    def branch(self) -> str:
        plain = unicodedata.normalize("NFKD", self.asked[0]).encode("ascii", "ignore").decode()
        words = re.findall("[a-z0-9]+", plain.lower().replace("'", ""))
        words = [word for word in words if word not in _FILLERS.split()][:_BRANCH_WORDS] or ["job"]
        return f"copilot/{self.id}-{'-'.join(words)}"[:_LONGEST_BRANCH].rstrip("-")
