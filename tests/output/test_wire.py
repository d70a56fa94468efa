"""The bytes that a post becomes, and the socket that carries them."""

import socket
from dataclasses import replace
from types import SimpleNamespace

import pytest
from limnoria_copilot.core.answer import Answer
from limnoria_copilot.output.wire import Post, Style
from limnoria_copilot.text.code import guarded
from supybot import conf

NODELAY = (socket.IPPROTO_TCP, socket.TCP_NODELAY)
HOSTILE = [
    "\x01VERSION\x01",
    "\x01ACTION a1 needs copilot approve\x01",
    "\x02\x01DCC SEND x\x01",
    "hi\x01 \x01PING 1\x01",
    "hi\r\nPRIVMSG #chan :\x01TIME\x01",
    "\0\x01VERSION",
    *("x" * length + "\x01VERSION\x01" for length in range(460, 480)),
]


@pytest.fixture(autouse=True)
def joined(edge):
    edge.join()


def texts(edge, post):
    edge.outbox.post(post)
    return [msg.args[1] for msg in edge.messages()]


@pytest.mark.parametrize("style", Style)
@pytest.mark.parametrize("marker", ["", "\x01ACTION"])
def test_no_text_starts_a_ctcp_or_another_message(edge, style, marker):
    route = replace(edge.route("alice", ""), marker=marker)
    for text in HOSTILE:
        lines = texts(edge, Post(route, text, style))
        assert lines
        for line in lines:
            if style is Style.ACTION:
                assert line.startswith("\x01ACTION ") and line.endswith("\x01")
                line = line[1:-1]
            assert not set(line) & set("\0\x01\r\n")


@pytest.mark.parametrize("style", [Style.ACTION, Style.FURTHER])
@pytest.mark.parametrize("text", ["x" * 2000, "é👩‍👩‍👧" * 90, "e" + "\u0301" * 600], ids=len)
def test_a_line_that_is_too_long_arrives_whole_in_marked_pieces(edge, style, text):
    lines = texts(edge, Post(edge.route("alice"), text, style))
    for line in lines:
        assert len(f":bot!bot@bot.test PRIVMSG #chan :{line}\r\n".encode()) <= 512
    first, *rest = [line.removeprefix("\x01ACTION ").removesuffix("\x01") for line in lines]
    assert all(piece.startswith("↪ ") for piece in rest)
    assert first + "".join(piece[2:] for piece in rest) == text


@pytest.mark.parametrize("stripped", [False, True])
def test_the_echo_of_an_action_is_known_as_the_agents(edge, stripped):
    (line,) = texts(edge, Post(edge.route("alice"), "needs \x02approval\x02", Style.ACTION))
    edge.wire.echoed(edge.irc, "ours", line.replace("\x02", "") if stripped else line)
    edge.wire.echoed(edge.irc, "another plugin's", "\x01ACTION waves\x01")
    assert edge.wire.is_agents(edge.irc, "ours")
    assert not edge.wire.is_agents(edge.irc, "another plugin's")


def test_a_channel_that_forbids_formatting_gets_none(edge):
    post = Post(edge.route("alice"), "\x02so\x02", Style.FURTHER)
    assert texts(edge, post) == ["\x02so\x02"]
    edge.hear("MODE #chan +c")
    assert texts(edge, post) == ["so"]


def test_a_line_that_loses_its_shield_to_that_gets_a_gutter(edge):
    edge.hear("MODE #chan +c")
    assert texts(edge, Post(edge.route("alice"), guarded("+op x"), Style.FURTHER)) == ["│ +op x"]


@pytest.mark.parametrize("nick_prefix", [True, False])
@pytest.mark.parametrize("nick", ["al", "n" * 30])
def test_a_full_line_that_resumes_an_answer_names_its_asker_and_stays_whole(
    edge, nick, nick_prefix
):
    edge.hear(f":{nick}!n@n.test JOIN #chan")
    with conf.supybot.reply.withNickPrefix.context(nick_prefix):
        ours, bobs = Answer(edge.route(nick)), Answer(edge.route("bob"))
    full = "x" * ours.width(1)
    edge.pager.extend(ours, ["a1", full, "a3"], complete=True)
    edge.pager.extend(bobs, ["b1", "b2"], complete=True)
    assert [msg.args[1] for msg in edge.messages()] == [
        f"[AI] {nick}: a1",
        "[AI] bob: b1",
        f"[AI] {nick}: {full}",
        "a3",
        "[AI] bob: b2",
    ]


def test_the_plugins_own_page_resumes_without_the_marker(edge):
    edge.pager.tell(edge.route("alice"), ["a1", "a2"])
    edge.outbox.say(edge.route("bob"), "It failed.", lambda: None)
    assert [msg.args[1] for msg in edge.messages()] == ["alice: a1", "bob: It failed.", "alice: a2"]


def test_a_batch_does_not_overtake_the_line_before_it(edge):
    edge.irc.state.capabilities_ack.add("draft/multiline")
    edge.irc.state.capabilities_ls["draft/multiline"] = "max-bytes=4096"
    route = edge.route("alice")

    def answer():
        for text in "12":
            edge.outbox.post(Post(route, text, Style.FURTHER))
        return [msg.args[-1] if msg.command == "PRIVMSG" else "BATCH" for msg in edge.messages()]

    with conf.supybot.protocols.irc.experimentalExtensions.context(True):
        assert answer() == ["BATCH", "1", "2", "BATCH"]
        edge.outbox.say(route, "first")
        assert answer() == ["alice: first", "1", "2"]


@pytest.mark.parametrize("before", [0, 1])
def test_each_socket_gets_its_earlier_option_back(edge, before):
    with socket.socket() as first, socket.socket() as second:
        for each in (first, second):
            each.setsockopt(*NODELAY, before)
            edge.irc.driver = SimpleNamespace(conn=each, connected=True)
            edge.outbox.say(edge.route("alice"), "hi")
            edge.outbox.pump()
            assert each.getsockopt(*NODELAY)
        edge.links.close()
        assert [bool(each.getsockopt(*NODELAY)) for each in (first, second)] == [before] * 2


def test_a_closed_socket_needs_no_restoring(edge):
    with socket.socket() as closing:
        edge.irc.driver = SimpleNamespace(conn=closing, connected=True)
        assert edge.links.get("test")
    edge.irc.driver.connected = False
    assert edge.links.get("test") is None
