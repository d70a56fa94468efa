import pytest
from limnoria_copilot.knowledge.alike import grouped
from limnoria_copilot.knowledge.waiting import Waiting

ASKED = "alice which port does the daemon listen on?"
MEMBERS = {"alice", "bob", "carol", "lurker", "bot"}
ASIDE = ["bob carol: lunch", "carol bob: yes", "bob carol: now"]


def follow(*lines, waiting=None, at=0):
    """Each line is a nick and its text. Returns those that are left open."""
    waiting = waiting or Waiting()
    for line in lines:
        nick, text = line.split(" ", 1)
        waiting.hear(nick, text, at, MEMBERS.__contains__, own=nick == "bot")
        waiting.consider(nick, text, at, line)
    return [each.line for each in waiting.open]


@pytest.mark.parametrize(
    ("text", "is_open"),
    [
        ("which port does the daemon listen on?", True),
        ("hi all, how do i change the port", True),
        ("anyone know how to reset a password", True),
        ("how do you change the port?", True),
        ("守护进程监听哪个端口？", True),
        ("the daemon listens on a port", False),
        ("look at https://example.org/page?id=4 for the port", False),
        ("which port?", False),
        ("hey, is anyone here today?", False),
        ("are you using the daemon?", False),
        ("lurker: which port does the daemon listen on?", False),
        ("@lurker which port does the daemon listen on?", False),
        ("which port does the daemon listen on, lurker?", False),
    ],
)
def test_what_is_a_question_to_the_channel(text, is_open):
    assert bool(follow(f"alice {text}")) is is_open


@pytest.mark.parametrize(
    ("later", "is_open"),
    [
        (["alice anyone?"], True),
        (["bob hi all"], True),
        (["bob how can I rotate the logs weekly?"], True),
        (["bot bob: Logs rotate weekly.", "bot And the port is fixed."], True),
        ([*ASIDE, "carol what a day"], True),
        (["bob 7100"], False),
        (["bob !ports"], False),
        (["bob which version of the package do you run?"], False),
        ([*ASIDE, "carol I think Alice wants the wiki"], False),
        ([*ASIDE, "carol ports are in the config"], False),
        (["bot alice: 7100"], False),
        (["alice nvm"], False),
        (["alice oh, I figured it out"], False),
        (["alice bot: which port?"], False),
        (["alice lurker: you would know"], False),
    ],
)
def test_what_takes_it_up(later, is_open):
    assert (ASKED in follow(ASKED, *later)) is is_open


def test_a_question_within_a_talk_is_for_the_partner_until_that_has_ended():
    waiting = Waiting()
    assert not follow("alice it broke", "bob alice: check the port", ASKED, waiting=waiting)
    assert follow(ASKED, waiting=waiting, at=301) == [ASKED]


def test_the_open_questions_are_bounded():
    assert follow(ASKED, ASKED) == [ASKED]
    assert len(follow(*(f"alice how do I use the {n}tool?" for n in range(9)))) == 3
    assert len(follow(*(f"n{n}x how do I use {n}tool with {n}thing?" for n in range(300)))) == 100


def test_alike_questions_are_grouped_and_the_commonest_come_first():
    questions = ["log rotat", "daemon port", "daemon port chang", "daemon crash", "port daemon"]
    assert grouped(questions, lambda each: frozenset(each.split())) == [
        ["daemon port", "daemon port chang", "port daemon"],
        ["log rotat"],
        ["daemon crash"],
    ]


@pytest.mark.parametrize("nick", ["the_dude", "which1", "daemon_user"])
def test_a_nick_that_starts_with_an_ordinary_word_is_not_named_by_that(nick):
    assert follow(f"{nick} hi", ASKED) == [ASKED]
    assert not follow(f"{nick} hi", ASKED, "bob it is in the daemon's config")
