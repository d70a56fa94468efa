import itertools
import logging
import queue
import threading
from concurrent.futures import Future

import pytest
from limnoria_copilot.core.settings import Rules
from limnoria_copilot.supervision.steps import Call, Step
from limnoria_copilot.supervision.supervisor import Supervisor
from limnoria_copilot.supervision.watch import OVERDUE

NO_JUDGE = Rules(interval=1000, window=20, corrections=2)
JUDGED = Rules(interval=2, window=20, corrections=2)
serial = itertools.count()


def same(task=1):
    return Step("do it", "", (Call("view", "{}", "same", True),), task)


def new(task=1):
    return Step("do it", "", (Call("view", "{}", f"new {next(serial)}", True),), task)


class Gate:
    """A subject that holds the supervisor's thread, once it has done all that was queued."""

    def __init__(self, supervisor):
        self.supervisor = supervisor
        self.reached, self.opened = threading.Event(), threading.Event()

    def judge(self, instructions, prompt):
        self.reached.set()
        assert self.opened.wait(10)
        return Future()

    def __enter__(self):
        self.supervisor.observe(self, new(), Rules(1, 1, 0))
        assert self.reached.wait(10)

    def __exit__(self, *error):
        self.opened.set()


class Conversation:
    def __init__(self, supervisor):
        self.supervisor = supervisor
        self.questions, self.prompts, self.whispers, self.escalations = [], [], [], []

    def judge(self, instructions, prompt):
        assert "supervisor" in instructions
        self.prompts.append(prompt)
        self.questions.append(Future())
        return self.questions[-1]

    def whisper(self, text):
        self.whispers.append(text)

    def escalate(self, task, reason):
        self.escalations.append((task, reason))

    def settle(self):
        with Gate(self.supervisor):
            return "w" * len(self.whispers) + "E" * len(self.escalations)

    def take(self, rules, *steps):
        """Returns a w for each whisper so far, and an E for each escalation."""
        for step in steps:
            self.supervisor.observe(self, step, rules)
            self.settle()
        return self.settle()

    def assessment(self, answer):
        self.questions[-1].set_result(answer)
        return self.settle()

    def round(self, answer, task=1):
        self.take(JUDGED, new(task), new(task))
        return self.assessment(answer)


@pytest.fixture
def errors():
    return queue.SimpleQueue()


@pytest.fixture
def supervisor(errors):
    log = logging.Logger("supervisor", logging.ERROR)
    handler = logging.Handler()
    handler.emit = errors.put
    log.addHandler(handler)
    supervisor = Supervisor(log)
    yield supervisor
    supervisor.close()
    assert errors.empty()


@pytest.fixture
def chat(supervisor):
    return Conversation(supervisor)


@pytest.mark.parametrize(
    ("corrections", "history"),
    [
        (0, ["", "", "E", "E", "E", "E", "E", "E", "E"]),
        (1, ["", "", "w", "w", "wE", "wE", "wE", "wE", "wE"]),
        (2, ["", "", "w", "w", "ww", "ww", "wwE", "wwE", "wwE"]),
    ],
)
def test_a_loop_is_stopped_once_and_only_after_each_whisper_was_seen(chat, corrections, history):
    assert [chat.take(Rules(1000, 20, corrections), same(7)) for _ in history] == history
    assert chat.escalations == [(7, "it kept making the same view call, with the same result")]


def test_steps_taken_while_the_supervisor_was_behind_do_not_count_as_ignoring_it(chat, supervisor):
    with Gate(supervisor):
        for _ in range(15):
            supervisor.observe(chat, same(), NO_JUDGE)
    assert chat.settle() == "w"
    assert [chat.take(NO_JUDGE, same()) for _ in range(4)] == ["w", "ww", "ww", "wwE"]


def test_progress_resets_the_ladder(chat):
    assert chat.take(NO_JUDGE, *[same()] * 5, new(), new(), new()) == "ww"
    assert chat.take(NO_JUDGE, *[same()] * 5) == "wwww"


def test_one_new_call_between_loops_is_not_progress(chat):
    assert chat.take(NO_JUDGE, *[same()] * 5, new(), *[same()] * 3) == "wwE"


def test_each_task_has_its_own_ladder_and_loops(chat):
    assert chat.take(NO_JUDGE, *[same(1)] * 6, same(2), same(3), same(4)) == "ww"
    assert chat.take(NO_JUDGE, *[same(5)] * 3) == "www"


def test_a_late_ok_does_not_excuse_a_loop(chat):
    chat.take(JUDGED, *[same()] * 5)
    chat.assessment("OK")
    assert chat.take(JUDGED, same(), same()) == "wwE"


@pytest.mark.parametrize("word", ["CORRECTION", "THINK_DEEPER", "ESCALATION"])
def test_the_judge_cannot_skip_a_rung(chat, word):
    assert [chat.round(f"{word}: off course") for _ in range(3)] == ["w", "ww", "wwE"]
    assert all(whisper.endswith("off course") for whisper in chat.whispers)
    assert chat.escalations == [(1, "off course")]


def test_the_judge_is_told_which_steps_followed_the_whisper(chat):
    chat.round("CORRECTION: off course")
    chat.take(JUDGED, new(), new())
    assert [line[:2] for line in chat.prompts[-1].splitlines()[-3:]] == ["3.", "CO", "4."]


def test_an_ok_resets_the_ladder(chat):
    answers = ["CORRECTION", "CORRECTION", "OK", "ESCALATION"]
    assert [chat.round(answer) for answer in answers] == ["w", "ww", "ww", "www"]


def test_a_failed_cancelled_or_unreadable_assessment_changes_nothing(chat):
    chat.round("CORRECTION")
    chat.round("CORRECTION")
    assert chat.round("no idea") == "ww"
    for end in (Future.cancel, lambda question: question.set_exception(OSError())):
        chat.take(JUDGED, new(), new())
        end(chat.questions[-1])
    assert chat.round("CORRECTION") == "wwE"


def test_an_assessment_on_steps_from_before_a_whisper_is_not_a_second_strike(chat):
    assert chat.take(JUDGED, *[same()] * 3) == "w"
    assert chat.assessment("ESCALATION: looping") == "w"


def test_an_assessment_on_an_earlier_task_is_not_held_against_the_next(chat):
    chat.round("CORRECTION")
    chat.round("CORRECTION")
    chat.take(JUDGED, new(1), new(1), new(2))
    assert chat.assessment("ESCALATION: stuck") == "www"
    assert "an earlier request" in chat.whispers[-1]
    assert [chat.round("CORRECTION", task=2) for _ in range(2)] == ["wwww", "wwwww"]


def test_the_interval_counts_across_tasks_and_the_window_bounds_the_prompt(chat):
    chat.take(Rules(5, 3, 2), *(Step(f"q{n}", "a", (), n) for n in range(5)))
    (prompt,) = chat.prompts
    assert [f"q{n}" in prompt for n in range(5)] == [False, False, True, True, True]


def test_a_slow_judge_is_asked_once_and_in_the_end_given_up(chat):
    chat.take(JUDGED, *(new() for _ in range(2 + OVERDUE)))
    assert len(chat.questions) == 1
    chat.take(JUDGED, new(), new())
    assert [question.cancelled() for question in chat.questions] == [True, False]


@pytest.mark.parametrize("steer", [Supervisor.reset, Supervisor.forget])
def test_steering_overrules_steps_that_are_still_queued(chat, supervisor, steer):
    chat.take(NO_JUDGE, *[same()] * 6)
    with Gate(supervisor):
        supervisor.observe(chat, same(), NO_JUDGE)
        steer(supervisor, chat)
    assert chat.take(NO_JUDGE, same(), same()) == "ww"
    assert chat.take(NO_JUDGE, same()) == "www"


def test_a_reset_voids_an_assessment_that_cannot_be_cancelled(chat, supervisor):
    chat.take(JUDGED, new(), new())
    chat.questions[0].set_running_or_notify_cancel()
    supervisor.reset(chat)
    chat.take(JUDGED, new(), new())
    assert len(chat.questions) == 1
    assert chat.assessment("CORRECTION") == ""


def test_one_conversations_fault_is_logged_and_spares_the_others(chat, supervisor, errors):
    broken = Conversation(supervisor)
    broken.judge = None
    broken.take(JUDGED, new(), new())
    assert errors.get_nowait().exc_info[0] is TypeError
    assert chat.take(NO_JUDGE, *[same()] * 3) == "w"


def test_the_thread_lives_from_first_use_to_close(chat, supervisor):
    before = set(threading.enumerate())
    chat.take(JUDGED, new(), new())
    (thread,) = set(threading.enumerate()) - before
    supervisor.close()
    supervisor.observe(chat, new(), JUDGED)
    assert thread.daemon
    assert set(threading.enumerate()) <= before
    assert chat.questions[0].cancelled()
