"""Where the bot is not heard: what it learns, whom it tells, and how it finds out again."""

from types import SimpleNamespace

import pytest
from limnoria_copilot.core.request import ThreadId
from limnoria_copilot.core.status import Status
from limnoria_copilot.output.mutes import Muted

TOLD = "I can't speak in #chan, so I can't answer you there. An op can give me voice."
RETRY = "My lines here were being refused. If you can read this, please ask again."
CANNOT_SEND = "404 bot #chan :Cannot send to channel"


def admits(edge, route):
    try:
        edge.mutes.admit(route)
    except Muted:
        return False
    return True


def bounce(edge, route, numeric=CANNOT_SEND):
    edge.outbox.say(route, "an answer")
    edge.sent()
    edge.hear(numeric)


@pytest.mark.parametrize(
    ("target", "numeric", "blocked"),
    [
        ("#chan", "404 bot #CHAN :Cannot send to channel", True),
        ("#chan", "415 bot #chan :Cannot send message to channel (+R)", True),
        ("#chan", "477 bot #chan :You need to be identified", True),
        ("@#chan", CANNOT_SEND, True),
        ("@#chan", "482 bot #chan :You're not a channel operator", True),
        ("@#chan", "489 bot @#chan :You're neither voiced nor channel operator", True),
        ("", "477 bot alice :You need to be identified", True),
        ("", "486 bot alice :You must log in to message this user", True),
        ("", "486 bot :Cannot send to user (+b) -- You must identify to message alice", True),
        ("", "493 bot :You must share a common channel with alice", True),
        ("", "531 bot alice :You cannot send messages to this user", True),
        ("", "716 bot Alice :is in +g mode (server-side ignore).", True),
        ("#chan", "482 bot #chan :You're not a channel operator", False),
        ("#chan", "477 bot #other :Cannot join channel (+r)", False),
        ("#chan", "716 bot alice :is in +g mode", False),
        ("", "716 bot bob :is in +g mode", False),
        ("", "404 bot", False),
    ],
)
def test_numerics(edge, target, numeric, blocked):
    edge.join()
    route = edge.route("alice", target)
    bounce(edge, route, numeric)
    assert edge.mutes.is_blocked(route) is blocked
    assert not edge.mutes.is_blocked(edge.route("bob", ""))


def test_the_refusal_of_another_plugins_line_blocks_nothing(edge):
    edge.join()
    edge.hear(CANNOT_SEND)
    assert admits(edge, edge.route("alice"))


def test_a_refusal_drops_what_waits_and_tells_its_askers_and_the_owner(edge):
    edge.join()
    alice, bob = edge.route("alice"), edge.route("bob")
    edge.pager.tell(alice, "123456789")
    edge.sent()
    edge.outbox.say(bob, "unsent")
    edge.hear(CANNOT_SEND, CANNOT_SEND)
    assert edge.sent() == [f"alice {TOLD}", f"bob {TOLD}"]
    assert not edge.pager.continuable(alice)
    assert [alert.channel for alert in edge.alerts] == ["#chan"]


@pytest.mark.parametrize("mode", ["+m", "+b bot!*@*", "+q bot!*@*"])
def test_a_mode_stops_the_work_at_once_and_nothing_else(edge, mode):
    edge.join("solanum")
    edge.quiets.follow(edge.irc, "#chan")
    edge.quiets.fetch()
    edge.hear("729 bot #chan q :End of Channel Quiet List")
    edge.sent()
    edge.hear("MODE #chan +m", "MODE #chan -m")
    assert not edge.alerts
    alice, bob = edge.route("alice"), edge.route("bob")
    for route, queued in ((alice, (bob,)), (edge.route("bob", ""), ())):
        running = SimpleNamespace(route=route, conversation=route.conversation, asker=route)
        edge.board[ThreadId(route.conversation)] = Status(
            running, queued=tuple(SimpleNamespace(asker=each) for each in queued)
        )
    edge.hear("MODE #chan +t")
    assert not edge.blocked
    edge.hear(f"MODE #chan {mode}")
    assert edge.blocked == [{alice.conversation}]
    assert edge.sent() == [f"alice {TOLD}", f"bob {TOLD}"]


def test_requests_are_refused_without_a_flood(edge):
    edge.join()
    edge.hear("MODE #chan +m")
    sent = []
    for edge.now in range(0, 610, 10):
        assert not admits(edge, edge.route("alice"))
        sent += edge.sent()
        edge.hear(CANNOT_SEND)
        edge.pong()
    assert sent.count(f"alice {TOLD}") == 2
    assert sent.count(f"#chan alice: {RETRY}") == len(sent) - 2 == 21
    assert len(edge.alerts) == 1


@pytest.mark.parametrize(
    ("change", "lifted"), [("+v bot", True), ("-b j:#x", True), ("-t", True), ("+v bob", False)]
)
def test_a_change_of_modes_lifts_what_was_learned(edge, change, lifted):
    edge.join()
    edge.hear("MODE #chan +tb j:#x")
    route = edge.route("alice")
    assert admits(edge, route)
    bounce(edge, route)
    edge.hear(f"MODE #chan {change}")
    assert admits(edge, route) is lifted


def test_a_private_block_ends_when_a_line_gets_through(edge):
    edge.join()
    route = edge.route("alice", "")
    for alerts in (1, 2):
        bounce(edge, route, "716 bot alice :is in +g mode")
        assert edge.sent() == []
        assert not admits(edge, route)
        assert edge.sent() == [f"alice {RETRY}"]
        edge.pong()
        assert admits(edge, route)
        assert len(edge.alerts) == alerts


def test_a_pong_for_an_earlier_line_does_not_lift_a_block(edge):
    edge.join()
    route = edge.route("alice", "")
    edge.outbox.say(route, "a probe", probe=True)
    bounce(edge, route, "716 bot alice :is in +g mode")
    edge.pong()
    assert edge.mutes.is_blocked(route)


def test_the_server_overrules_a_ban_that_has_an_exception(edge):
    edge.join()
    edge.hear("MODE #chan +be *!*@* bot!*@*")
    route = edge.route("alice")
    assert not admits(edge, route)
    edge.sent()
    edge.pong()
    edge.hear("MODE #chan +b other!*@*")
    assert admits(edge, route)
    bounce(edge, route)
    assert not admits(edge, route)


def test_a_line_that_only_the_ops_would_see_proves_nothing(edge):
    edge.join("solanum")
    edge.hear("MODE #chan +mz")
    route = edge.route("alice")
    assert not admits(edge, route)
    assert edge.sent() == [f"alice {TOLD}"]
    edge.outbox.say(route, "an alert", probe=True)
    edge.sent()
    edge.pong()
    assert not admits(edge, route)
    edge.hear("MODE #chan +v bot")
    assert admits(edge, route)
