"""Whose line goes next."""

import threading

import pytest
from harness.scripted_link import Rig, route, seat
from hypothesis import given, settings
from hypothesis import strategies as st
from limnoria_copilot.core.answer import Answer
from limnoria_copilot.output.pager import Pager
from limnoria_copilot.output.wire import Post, Style

ANN, BOB, CAT = (route(who=seat(nick)) for nick in ("ann", "bob", "cat"))


def test_first_lines_go_first_and_then_one_page_after_another(paced):
    paced.answer(ANN, "a1 a2 a3")
    paced.answer(BOB, "b1 b2 b3")
    paced.answer(route("#b"), "x1")
    paced.answer(route("", seat("dan")), "p1")
    assert paced.run(7) == "a1 x1 p1 b1 >a2 a3 >b2 b3"


def test_a_page_goes_on_after_a_first_line_has_interrupted_it(paced):
    paced.answer(ANN, "a1 a2 a3 a4")
    paced.run(1)
    paced.answer(BOB, "b1 b2")
    assert paced.run(4) == "a1 a2 b1 >a3 a4 >b2"


@pytest.mark.parametrize("channels", [1, 10, 50])
def test_a_burst_of_any_size_gets_all_its_first_lines_first(paced, channels):
    for number in range(50):
        paced.answer(route(f"#{number % channels}", seat(f"p{number}")), "first later later")
    assert paced.run(49).split() == ["first"] * 50


def test_an_approval_line_and_a_last_word_are_first_lines(paced):
    paced.answer(ANN, "a1 a2")
    paced.outbox.post(Post(BOB, "approve?", Style.ACTION, threading.Event()))
    paced.outbox.say(CAT, "failed", lambda: None)
    assert paced.run(4) == "a1 approve? failed >a2"


def test_an_urgent_line_takes_its_askers_earlier_lines_along(paced):
    paced.answer(BOB, "b1 b2")
    paced.answer(ANN, "a1 a2")
    paced.outbox.say(ANN, "approve?", shown=threading.Event())
    paced.answer(CAT, "c1")
    assert paced.run(6) == "b1 a1 c1 >a2 approve? >b2"


def test_notices_wait_for_answers(paced):
    paced.outbox.say(CAT, "refused")
    paced.outbox.post(Post(route("#b"), "working", Style.ACTION))
    paced.answer(ANN, "a1 a2")
    assert paced.run(3) == "a1 a2 working refused"


def test_a_steady_stream_of_askers_starves_nobody(paced):
    paced.answer(ANN, "a1 a2 a3 a4")
    paced.now += 0.5
    paced.outbox.say(BOB, "refused")
    for number in range(50):
        paced.answer(route(who=seat(f"p{number}")), "new")
        sent = paced.run(1)
    assert "new new new >a2 a3 a4 new new new refused new" in sent


def test_a_long_backlog_does_not_delay_a_lone_first_line(paced):
    for number in range(20):
        paced.answer(route(who=seat(f"p{number}")), "first later later later")
    paced.run(20)
    for _ in range(7):
        before = len(paced.run(7).split())
        paced.answer(ANN, "new")
        assert paced.run(1).split()[before:] == ["new"]


@pytest.mark.parametrize(
    ("then", "lines"),
    [
        (lambda pager, answer: pager.extend(answer, ["a3"], complete=True), ">a3 >b2"),
        (lambda pager, answer: pager.extend(answer, [], complete=True), "b2"),
        (lambda pager, answer: pager.drop(lambda each: each is ANN), "b2"),
        (lambda pager, answer: None, ""),
    ],
    ids=["goes on", "ends", "is stopped", "stalls"],
)
def test_a_page_that_is_still_being_written_is_briefly_waited_for(rig, then, lines):
    pager, answer = Pager(rig.outbox, None), Answer(ANN)
    pager.extend(answer, ["a1", "a2"], complete=False)
    rig.run()
    rig.answer(BOB, "b1 b2")
    assert rig.run(1) == "a1 a2 b1"
    then(pager, answer)
    assert rig.run() == f"a1 a2 b1 {lines}".strip()
    assert rig.run(1).endswith("b2")


def test_unloading_waits_for_no_page(rig):
    Pager(rig.outbox, None).extend(Answer(ANN), ["a1", "a2"], complete=False)
    rig.answer(BOB, "b1 b2")
    rig.outbox.close(connected=True)
    assert rig.link.lines[-1] == ">b2"


@pytest.mark.parametrize(
    ("then", "lines"),
    [
        (lambda rig: None, "third"),
        (lambda rig: rig.answer(ANN, "a1"), "a1"),
        (lambda rig: rig.receipt(ANN), ""),
        (lambda rig: rig.outbox.say(ANN, "second", passing=True), "second"),
        (lambda rig: rig.outbox.say(ANN, "refused"), "third refused"),
        (lambda rig: rig.answer(BOB, "b1"), "b1 third"),
    ],
)
def test_a_passing_line_is_dropped_once_it_is_stale(rig, then, lines):
    rig.outbox.say(ANN, "third", passing=True)
    then(rig)
    assert rig.run() == lines


def test_a_passing_line_neither_follows_a_waiting_answer_nor_is_sent_twice(rig):
    rig.outbox.say(BOB, "working", passing=True)
    rig.answer(ANN, "a1")
    rig.outbox.say(ANN, "working", passing=True)
    assert rig.run() == "a1 working"
    rig.receipt(BOB)
    rig.reconnect()
    assert rig.run() == "a1"
    assert rig.receipts == ["done"]


STEPS = st.tuples(st.sampled_from([ANN, BOB, CAT, route("#b")]), st.sampled_from(Style))


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(STEPS, st.sampled_from([0, 0, 1, 40])), max_size=60))
def test_every_line_goes_once_in_its_askers_order_and_can_be_told_apart(steps):
    rig, posts = Rig(), []
    rig.link.interval = 1.0
    for (where, style), pause in steps:
        posts.append(Post(where, str(len(posts)), style))
        rig.outbox.post(posts[-1])
        rig.now += pause
        rig.run()
    lines = rig.run(2 * len(steps)).split()
    sent = [posts[int(line.lstrip(">"))] for line in lines]
    for where in (ANN, BOB, CAT, route("#b")):
        assert [post for post in sent if post.route == where] == [
            post for post in posts if post.route == where
        ]
    previous = None
    for line, post in zip(lines, sent, strict=True):
        if post.route.target == "#a":
            if post.style is Style.FURTHER:
                assert line.startswith(">") is (previous not in (None, post.route))
            previous = post.route
