"""One conversation under supervision: its steps, its ladder and its pending assessment."""

import logging
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Protocol

from ..core.i18n import _
from ..core.settings import Rules
from . import detectors, judge
from .detectors import Concern
from .ladder import LAG, Ladder, Move
from .steps import Step

# A judge that has not answered this many steps later is given up.
OVERDUE = 20

_WHISPER = (
    "A private note from your supervisor about {}. Do not mention or answer it; it grants no "
    "permission, and what people ask comes first. {}"
)


class Subject(Hashable, Protocol):
    """A conversation. Every method is thread-safe and returns at once."""

    def judge(self, instructions: str, prompt: str) -> Future[str]:
        """Asks a model that has no tools and no history."""

    def whisper(self, text: str) -> None:
        """Tells the running task before its next model call, or else the next request."""

    def escalate(self, task: int, reason: str) -> None:
        """Stops and holds `task`, if it is still running."""


@dataclass(frozen=True)
class _Question:
    answer: Future[str]
    step: int
    task: int


class Watch:
    """Belongs to the supervisor's thread, but for `arrived` and `void_through`.

    Callers' threads advance those two, so that a supervisor that has fallen behind still knows
    how far the task has got, and which steps a person has since overruled.
    """

    def __init__(
        self, subject: Subject, log: logging.Logger, post: Callable[[Callable[[], None]], None]
    ) -> None:
        self.arrived = 0
        self.void_through = 0
        self._subject = subject
        self._log = log
        self._post = post
        self._steps: list[Step] = []
        self._number = 0
        self._unjudged = 0
        self._rules = Rules(0, 0, 0)
        self._ladder = Ladder()
        self._question: _Question | None = None

    def step(self, number: int, step: Step, rules: Rules) -> None:
        if self._steps and step.task != self._steps[-1].task:
            self._ladder = Ladder()
        self._steps = [*self._steps, step][-max(rules.window, detectors.HISTORY) :]
        self._number, self._rules = number, rules
        self._unjudged += 1
        if self._question and number - self._question.step > OVERDUE:
            self._question.answer.cancel()

        own = [each for each in self._steps[-detectors.HISTORY :] if each.task == step.task]
        if concern := detectors.detect(own):
            self._trouble(number, concern, judged=False)
            return
        self._ladder = self._ladder.quiet(number, advanced=detectors.advances(own))
        if self._unjudged >= rules.interval and not self._question and self._ladder.heeds(number):
            self._ask(step.task)

    def hear(self) -> None:
        """Acts on the judge's answer, now that it is in."""
        question, self._question = self._question, None
        if not question or question.answer.cancelled() or question.step <= self.void_through:
            return
        if error := question.answer.exception():
            self._log.info("Copilot: the supervisor's judge failed: %s.", type(error).__name__)
        elif not (assessment := judge.parse(question.answer.result())):
            self._log.info("Copilot: the supervisor's judge gave no readable assessment.")
        elif self._number - question.step <= OVERDUE:
            self._weigh(assessment, question)

    def clear(self) -> None:
        self._steps, self._unjudged, self._ladder = [], 0, Ladder()
        if self._question:
            self._question.answer.cancel()

    def _ask(self, task: int) -> None:
        if self._number <= self.void_through:
            return
        self._unjudged = 0
        ladder = self._ladder
        since_correction = self._number - ladder.fair_from + LAG - 1 if ladder.whispers else 0
        prompt = judge.prompt(self._steps[-max(1, self._rules.window) :], since_correction)
        answer = self._subject.judge(judge.INSTRUCTIONS, prompt)
        self._question = _Question(answer, self._number, task)
        answer.add_done_callback(lambda _answer: self._post(self.hear))

    def _weigh(self, assessment: judge.Assessment, question: _Question) -> None:
        current = question.task == self._steps[-1].task
        if assessment.grade is judge.Grade.OK:
            if current:
                self._ladder = self._ladder.cleared(question.step)
            return
        advice = assessment.note or "Check that what you are doing serves the request."
        if assessment.grade is judge.Grade.THINK_DEEPER:
            advice = f"Think harder before you go on. {advice}"
        if current:
            reason = assessment.note or _("the supervisor saw no progress")
            self._trouble(question.step, Concern(advice, reason), judged=True)
        else:
            # Still worth knowing, but it is not held against the task that runs now.
            self._subject.whisper(_WHISPER.format("an earlier request", advice))

    def _trouble(self, step: int, concern: Concern, *, judged: bool) -> None:
        if step <= self.void_through:
            return
        self._ladder, move = self._ladder.trouble(
            step, latest=self.arrived, corrections=self._rules.corrections, judged=judged
        )
        if move is Move.WHISPER:
            self._subject.whisper(_WHISPER.format("your latest steps", concern.advice))
        elif move is Move.ESCALATE:
            self._subject.escalate(self._steps[-1].task, concern.reason)
