"""Lines in, state out: the outbox on a scripted connection and clock."""

import socket
import threading
from types import SimpleNamespace

import pytest
from harness.scripted_link import route, seat
from limnoria_copilot.output.link import _SocketLink
from limnoria_copilot.output.outbox import Outbox
from limnoria_copilot.output.wire import Style


def test_an_idle_outbox_asks_for_no_connection():
    outbox = Outbox(pytest.fail, pytest.fail, lambda: 0.0)
    outbox.say(route(), "")
    outbox.pump()
    assert not outbox.is_busy()


def test_a_line_is_handed_over_only_when_it_can_leave(paced):
    paced.post(route(), "1 2 3")
    assert paced.run() == "1"
    paced.now = 0.75
    assert paced.run() == "1"
    assert paced.wakes == [1.0, 0.25]
    assert paced.run(2) == "1 2 3"


def test_addresses_take_turns(paced):
    paced.post(route("#a"), "a1 a2 a3")
    paced.post(route("#b"), "b1")
    paced.post(route("", seat("ann")), "p1 p2")
    assert paced.run(5) == "a1 b1 p1 a2 p2 a3"


def test_a_queue_belongs_to_where_its_lines_go(paced):
    ann = seat("ann")
    paced.post(route("#a"), "a1")
    paced.post(route("#A", ann), "a2")
    paced.post(route("#a", scope="@"), "ops")
    paced.post(route("", ann, "one"), "p1")
    paced.post(route("", ann, "other"), "p2")
    paced.post(route("", seat("phone"), "one"), "phone")
    assert paced.run(5) == "a1 ops p1 phone >a2 p2"


def test_a_channel_that_is_out_of_reach_holds_up_neither_lines_nor_receipts(paced):
    paced.link.unreachable = {"#away"}
    paced.post(route("#away"), "later")
    paced.post(route(), "now")
    paced.receipt(route())
    assert paced.run() == "now"
    paced.pong()
    assert paced.receipts == ["done"]
    paced.link.unreachable = set()
    assert paced.run(1) == "now later"


def test_a_receipt_waits_for_the_pong_after_the_last_line(rig):
    rig.post(route(), "1")
    rig.rest()
    rig.post(route(), "2")
    rig.rest()
    rig.receipt(route())
    for token in ("1700000000", "copilot-", "copilot-1", rig.link.pings[0].token):
        rig.outbox.pong("net", token)
    assert not rig.receipts
    rig.pong()
    assert rig.receipts == ["done"]
    assert not rig.outbox.is_busy()


def test_a_receipt_does_not_wait_for_anyone_elses_lines(rig):
    ann, bob = route(who=seat("ann")), route(who=seat("bob"))
    rig.post(ann, "ann")
    rig.rest()
    rig.post(bob, "bob")
    rig.run()
    rig.receipt(ann)
    rig.pong(0)
    assert rig.receipts == ["done"]
    rig.receipt(ann, "at once")
    assert rig.receipts == ["done", "at once"]


def test_a_receipt_may_post(rig):
    rig.outbox.say(route(), "first", lambda: rig.outbox.say(route("#b"), "second"))
    rig.run()
    rig.pong()
    assert rig.run() == "first second"


def test_a_server_that_never_answers_is_trusted_in_the_end(rig):
    rig.post(route(), "1")
    rig.receipt(route())
    rig.run(299)
    assert not rig.receipts
    assert rig.run(1) == "1"
    assert rig.receipts == ["done"]


def pings(rig):
    return [(ping.after, ping.jumps) for ping in rig.link.pings]


def test_fifteen_lines_share_a_ping_which_takes_a_turn_only_among_lines(paced):
    paced.post(route(), "x " * 17)
    assert paced.run(16).count("x") == 16
    paced.run(30)
    assert pings(paced) == [(15, False), (17, True)]


@pytest.mark.parametrize(("throttle", "seconds"), [(0, 0.25), (0.1, 3), (1, 30), (2, 30)])
def test_a_line_waits_for_others_to_share_its_ping(rig, throttle, seconds):
    rig.link.interval = throttle
    rig.post(route(), "1")
    rig.run()
    assert rig.wakes == [seconds]
    rig.now = seconds / 2
    rig.post(route(), "2")
    rig.run()
    assert not pings(rig)
    rig.now = seconds
    rig.run()
    assert pings(rig) == [(2, True)]


def test_a_ping_never_takes_a_first_lines_turn(paced):
    for number in range(20):
        paced.answer(route(who=seat(f"p{number}")), "first later")
    assert paced.run(19).split() == ["first"] * 20
    assert not pings(paced)
    paced.run(1)
    assert pings(paced) == [(20, False)]


@pytest.mark.parametrize("options", [{"probe": True}, {"shown": threading.Event()}])
def test_a_probe_and_an_approval_line_are_confirmed_at_the_next_turn(paced, options):
    paced.outbox.say(route(), "heard?", **options)
    paced.run(1)
    assert pings(paced) == [(1, True)]


def test_a_bounce_brings_the_ping_forward(paced):
    paced.post(route("", seat("ann")), "1 2")
    paced.run(1)
    paced.outbox.bounced("net", "ann")
    paced.run(1)
    assert pings(paced) == [(2, True)]


def test_a_ping_does_not_overtake_its_own_line(rig):
    rig.link.backed_up = True
    rig.outbox.say(route(), "1", probe=True)
    rig.run()
    assert pings(rig) == [(1, False)]


def test_a_refusal_is_not_about_a_line_from_long_before(paced):
    ann, bob = route(who=seat("ann")), route(who=seat("bob"))
    paced.post(ann, "heard")
    paced.run(10)
    paced.post(bob, "refused")
    paced.run()
    assert paced.outbox.refused("net", "#a".__eq__) == [bob]


@pytest.mark.parametrize("seen_down", [True, False])
def test_a_dropped_connection_repeats_only_what_was_not_confirmed(rig, seen_down):
    rig.post(route(), "1")
    rig.run()
    rig.pong()
    rig.post(route(), "2 3")
    rig.rest()
    rig.post(route(), "4")
    rig.receipt(route())
    old = rig.link.pings[-1].token
    if seen_down:
        rig.link = None
        rig.run(400)
    rig.reconnect()
    assert rig.run() == "2 3 4"
    rig.outbox.pong("net", old)
    assert not rig.receipts
    rig.pong()
    assert rig.receipts == ["done"]


def test_a_line_counts_as_shown_only_while_it_may_have_arrived(rig):
    shown = threading.Event()
    rig.outbox.say(route(), "approve?", shown=shown)
    assert not shown.is_set()
    rig.run()
    assert shown.is_set()
    rig.link = None
    rig.run()
    assert not shown.is_set()
    rig.reconnect()
    rig.run()
    assert shown.is_set()
    assert rig.outbox.refused("net", "#a".__eq__) == [route()]
    assert not shown.is_set()


def test_bounced_lines_go_again_in_order_and_the_receipt_waits_for_them(rig):
    ann = route("", seat("ann"))
    rig.post(ann, "1 2 3")
    rig.receipt(ann)
    rig.run()
    ann.seat.nick = "anna"
    rig.post(ann, "4")
    for _ in "23":
        rig.outbox.bounced("net", "Ann")
        assert rig.run() == "1 2 3"
    rig.pong()
    assert rig.run() == "1 2 3 2 3 4"
    assert not rig.receipts
    rig.pong()
    assert rig.receipts == ["done"]


def test_a_bounce_is_not_taken_for_that_of_a_line_after_the_next_pong(rig):
    ann = route("", seat("ann"))
    for texts in ("1 2", "3"):
        rig.post(ann, texts)
        rig.rest()
    rig.outbox.bounced("net", "ann")
    rig.pong(0)
    rig.run()
    rig.outbox.bounced("net", "ann")
    assert rig.run() == "1 2 3 2 3"


@pytest.mark.parametrize("name", ["#a", "@#a", "stranger"])
def test_no_such_nick_concerns_only_private_lines(rig, name):
    rig.post(route(), "1")
    rig.post(route(scope="@"), "2")
    rig.run()
    rig.outbox.bounced("net", name)
    assert rig.run() == "1 2"
    assert not rig.link.lost


def test_lines_for_someone_who_has_left_are_dropped(paced):
    ann = route("", seat("ann"))
    paced.post(ann, "1 2")
    paced.receipt(ann)
    paced.run()
    paced.outbox.bounced("net", "ann")
    assert paced.link.lost == ["ann"]
    ann.seat.gone = True
    assert paced.run(2) == "1"
    assert paced.receipts == ["done"]
    assert not paced.outbox.is_busy()


def test_lines_expire_after_an_hour(rig):
    rig.link = None
    rig.post(route(), "old")
    rig.receipt(route())
    rig.now = 3000
    rig.post(route(), "new")
    rig.run(601)
    assert rig.receipts == ["done"]
    rig.reconnect()
    assert rig.run() == "new"


@pytest.mark.parametrize(
    ("limits", "messages"),
    [
        ((1, 0), "o f1 f2 f3 other note f4"),
        ((20, 4096), "o+f1+f2+f3 other note f4"),
        ((3, 4096), "o+f1+f2 f3 other note f4"),
        ((20, 14), "o+f1 f2+f3 other note f4"),
    ],
)
def test_a_batch_holds_one_answer_within_the_servers_limits(rig, limits, messages):
    rig.link.limits = limits
    answer = route()
    rig.post(answer, "o", Style.OPENING)
    rig.post(answer, "f1 f2 f3")
    rig.post(route(), "other")
    rig.post(answer, "note", Style.NOTICE)
    rig.post(answer, "f4")
    assert rig.run() == messages


def test_stop_drops_one_persons_lines_for_good(paced):
    ann, bob = route(who=seat("ann")), route(who=seat("bob"))
    paced.post(ann, "a1 a2")
    paced.receipt(ann)
    paced.post(bob, "b1")
    paced.run()
    assert paced.outbox.has_lines(ann.conversation, ann)
    paced.outbox.drop(lambda each: each is ann)
    assert paced.receipts == ["done"]
    assert not paced.outbox.has_lines(ann.conversation, ann)
    assert paced.outbox.has_lines(ann.conversation)
    assert not paced.outbox.has_lines(route("#b").conversation)
    paced.reconnect()
    assert paced.run() == ">b1"


def test_unloading_hands_over_all_that_can_be_sent(paced):
    paced.link.unreachable = {"#away"}
    for each in (route(), route("#away")):
        paced.post(each, "1 2")
        paced.receipt(each, each.target)
    paced.outbox.close(connected=True)
    assert paced.link.lines == ["1", "2"]
    assert paced.receipts == ["#a"]


def test_unloading_vouches_for_nothing_on_a_connection_that_is_gone(paced):
    paced.post(ann := route(), "1")
    paced.receipt(ann, "lost")
    paced.link.hung_up = True
    paced.outbox.close(connected=True)
    assert not paced.receipts


def test_a_link_knows_that_the_server_has_hung_up_before_its_last_words_are_read():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        link = _SocketLink(SimpleNamespace(driver=SimpleNamespace(conn=ours)), None, None)
        theirs.send(b"ERROR :Killed")
        assert not link.is_hung_up()
        theirs.close()
        assert link.is_hung_up()


@pytest.mark.parametrize(("backed_up", "receipts"), [(False, ["#a"]), (True, [])])
def test_exiting_vouches_only_for_lines_that_have_left(paced, backed_up, receipts):
    for each in (route(), route("#b")):
        paced.post(each, "1")
        paced.receipt(each, each.target)
    paced.run()
    paced.link.backed_up = backed_up
    paced.outbox.close(connected=False)
    assert paced.receipts == receipts
