"""Approvers who take jobs through to a merge or a discard, going only by what the bot says."""

import itertools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from harness.team import git

from .plan import NETWORKS, Place
from .spans import RESTARTS

PLACE = Place(NETWORKS[0], "#dev")
# They take turns, which keeps each within the limits.
APPROVERS = [f"a{number}" for number in range(12)]
_AT_ONCE = 3
_RETRY_SECONDS = 2
_GONE = r"is merged or discarded|no such job|no jobs here"


@dataclass(eq=False)
class Errand:
    token: str
    fate: str
    number: str = ""
    # The command to give at `at`; or, once `by` has given it, the one that awaits its reply.
    command: str = ""
    at: float = 0
    by: str = ""
    decided: bool = False
    end: str = ""


class Team:
    def __init__(self, shape, crowd, repository, spans):
        self.outcomes = Counter()
        self.problems = defaultdict(list)
        self._shape = shape
        self._repository = repository
        self._spans = spans
        self._errands = []
        nicks = APPROVERS if shape.jobs else ()
        people = [crowd.connect(PLACE.network, nick, [PLACE.name]) for nick in nicks]
        self._turns = itertools.cycle(people)

    @property
    def open(self):
        return [errand for errand in self._errands if not errand.end]

    def act(self, now, progress):
        count = len(self._errands)
        if count < self._shape.jobs * progress and len(self.open) < _AT_ONCE:
            fate = "discard" if count % 3 == 2 else "merge"
            self._errands.append(Errand(f"j{count}", fate, command=f"delegate add j{count}"))
        for errand in self.open:
            if errand.command and not errand.by and now >= errand.at:
                self._give(errand, now)
            elif errand.by and self._was_cut_off(errand, now):
                self.outcomes["commands cut off by a restart"] += 1
                self._again(errand, now)
            elif errand.at and now - errand.at > self._shape.patience:
                self.problems["job stuck"].append(repr(errand))
                errand.end = "stuck"

    def hear(self, line):
        found = re.search(r"\b[Jj]ob (\d+)", line.text)
        number = found[1] if found else None
        named = re.findall(r"\ba\d+\b", line.text)
        errand = next((each for each in self._errands if each.number == number), None)
        errand = errand or next((each for each in self.open if each.by in named), None)
        if errand and not errand.end:
            errand.number = errand.number or number or ""
            self._follow(errand, line)

    def settle(self, stored):
        """`stored` has the jobs that the plugin still knows."""
        subjects = Counter(git(self._repository, "log", "--format=%s").splitlines())
        for errand in self._errands:
            self.outcomes[errand.end] += 1
            commits = subjects[f"Add {errand.token}"]
            exists = (self._repository / f"{errand.token}.txt").exists()
            if commits > 1:
                self.problems["job merged twice"].append(repr(errand))
            elif not commits == exists == (errand.end == "merged"):
                self.problems["job whose end git does not bear out"].append(repr(errand))
        for job in stored:
            self.problems["job left behind"].append(job)
        if status := git(self._repository, "status", "--porcelain"):
            self.problems["workspace left dirty"].append(status)
        git(self._repository, "fsck", "--strict")

    def _give(self, errand, now):
        person = next(self._turns)
        errand.by, errand.at = person.nick, now
        errand.decided |= errand.command.startswith(errand.fate)
        person.say(PLACE.name, f"@copilot {errand.command}")
        if errand.command.startswith("merge"):
            # Someone else has the same idea.
            next(self._turns).say(PLACE.name, f"@copilot {errand.command}")

    def _was_cut_off(self, errand, now):
        spans = self._spans.during(errand.at, now, RESTARTS)
        return spans and now > spans[-1].end + _RETRY_SECONDS

    def _again(self, errand, now):
        errand.by, errand.at = "", now + _RETRY_SECONDS

    def _follow(self, errand, line):
        def says(pattern):
            return re.search(pattern, line.text)

        def then(command):
            errand.command, errand.by, errand.at = command, "", line.time

        if says("has started on|goes on"):
            then("")
        elif says(r"finished job|I restarted as job"):
            then(f"{errand.fate} {errand.number}")
        elif says("is held|cut off job"):
            self.outcomes["times held and resumed"] += 1
            self._needs_fault(errand, line)
            then(f"resume {errand.number}")
            errand.at += _RETRY_SECONDS / 2
        elif says("changed nothing"):
            self._needs_fault(errand, line)
            then(f"revise {errand.number} try again")
        elif says(r"is merged into|is in main already"):
            errand.end = "merged"
        elif says("is discarded"):
            errand.end = "discarded"
        elif says(_GONE) and errand.decided:
            errand.end = "merged" if errand.fate == "merge" else "discarded"
        elif says(_GONE):
            self.problems["job lost"].append(line)
            errand.end = "lost"
        elif errand.by and not says(r"has changed since|I'll wait for it|\[AI\]"):
            self._needs_fault(errand, line)
            self._again(errand, line.time)

    def _needs_fault(self, errand, line):
        if not self._spans.during(errand.at - _RETRY_SECONDS, line.time):
            self.problems["job in trouble without a fault"].append(line)
