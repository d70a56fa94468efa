"""The lines behind `more`, from one run of the plugin to the next."""

from dataclasses import replace

import pytest
from harness.talk import files_holding
from limnoria_copilot.core.answer import Answer


@pytest.fixture(autouse=True)
def joined(edge):
    edge.join()


def answer(edge, nick, count, target="#chan"):
    route = replace(edge.route(nick, target), max_lines=2)
    lines = [f"to-{nick}-{number}" for number in range(1, count + 1)]
    edge.pager.extend(Answer(route), lines, complete=True)
    edge.sent()


def more(edge, nick, target="#chan"):
    route = edge.route(nick, target)
    if found := edge.pager.continuable(route):
        edge.pager.more(found, route)
    return edge.sent()


def restart(edge):
    edge = edge.restarted()
    edge.pager.restore(edge.irc)
    return edge


def test_each_person_goes_on_where_they_were(edge):
    answer(edge, "alice", 5)
    answer(edge, "bob", 3)
    edge = restart(edge)
    assert more(edge, "alice") == [
        "#chan [AI] alice: to-alice-3",
        "#chan to-alice-4 (more: @copilot more)",
    ]
    edge = restart(edge)
    assert more(edge, "alice") == ["#chan [AI] alice: to-alice-5"]
    assert more(edge, "bob") == ["#chan [AI] bob: to-bob-3"]
    assert more(edge, "bob") == []


def test_a_later_answer_still_hides_an_earlier_one(edge):
    answer(edge, "alice", 3)
    answer(edge, "bob", 1)
    edge = restart(edge)
    assert more(edge, "bob") == []
    answer(edge, "alice", 1)
    assert more(edge, "alice") == []


def test_a_nick_alone_does_not_make_it_ones_own(edge):
    answer(edge, "alice", 3)
    answer(edge, "bob", 1)
    edge = restart(edge)
    edge.hear(":alice!a@alice.test QUIT :Bye", ":alice!x@stranger.test JOIN #chan")
    assert more(edge, "alice") == []


@pytest.mark.parametrize("target", ["", "@#chan"])
def test_lines_stay_in_their_conversation(edge, target):
    answer(edge, "alice", 3, target)
    edge = restart(edge)
    assert more(edge, "alice") == more(edge, "bob", "") == []
    assert "to-alice-3" in more(edge, "alice", target)[0]


def test_only_what_more_can_reach_is_on_disk_and_only_between_runs(edge):
    answer(edge, "bob", 3)
    answer(edge, "bob", 1)
    answer(edge, "alice", 3)
    assert not files_holding(edge.directory, "to-")
    edge = edge.restarted()
    assert files_holding(edge.directory, "to-alice-3")
    assert not files_holding(edge.directory, "to-alice-2")
    assert not files_holding(edge.directory, "to-bob")
    edge.pager.restore(edge.irc)
    assert not files_holding(edge.directory, "to-")


def test_lines_that_nobody_came_back_for_go_after_a_day(edge):
    answer(edge, "alice", 3)
    edge = edge.restarted()
    edge.store.database.write("UPDATE remainders SET saved = saved - 86401")
    assert not files_holding(edge.restarted().directory, "to-alice")


def test_erasing_covers_the_disk_and_dropping_what_was_restored(edge):
    for target in ("#chan", "@#chan", ""):
        answer(edge, "alice", 3, target)
    edge = edge.restarted()
    edge.store.remainders.erase(edge.route("alice").conversation)
    edge.pager.restore(edge.irc)
    edge.pager.drop(lambda route: route.conversation.scope == "@")
    edge = restart(edge)
    assert more(edge, "alice") == more(edge, "alice", "@#chan") == []
    assert more(edge, "alice", "") == ["alice [AI] to-alice-3"]


def test_ones_own_answer_outlasts_many_of_other_peoples(edge):
    answer(edge, "alice", 3)
    for number in range(200):
        answer(edge, "bob", 1 + number % 5)
    assert more(edge, "alice")[0].endswith("to-alice-3")


def test_a_stop_uncovers_nobody_elses_answer(edge):
    answer(edge, "alice", 3)
    answer(edge, "bob", 1)
    edge.pager.drop(lambda route: route.seat.nick == "bob")
    assert not more(edge, "bob")
