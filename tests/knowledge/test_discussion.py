"""Which lines go with a request."""

from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from limnoria_copilot.core.request import Line
from limnoria_copilot.knowledge.clues import TIES, Clues
from limnoria_copilot.knowledge.discussion import choose
from limnoria_copilot.knowledge.weights import BY_CLUE
from limnoria_copilot.text.quoting import transcript

QUESTION = "my printer only gives blank pages since the upgrade, what can I do?"


@dataclass
class Said:
    nick: str
    text: str
    is_request: bool = False
    at: float = 0.0
    number: int = 0


def trouble(nick="alice"):
    return [
        Said(nick, QUESTION),
        Said("bob", f"{nick}: which driver is it?"),
        Said(nick, "bob: gutenprint"),
        Said("bob", f"{nick}: try the other one"),
    ]


def chatter(count):
    return [Said(f"fan{n % 6}", f"fan{(n + 3) % 6}: what a goal, number {n}") for n in range(count)]


def read(said):
    return Line(said.number, said.at, said.nick, said.text, ("key",))


def background(talk, asker="alice", request="any idea?", count=20, read=read, pause=1):
    for number, said in enumerate(talk):
        said.number, said.at = number, number * pause
    return choose(talk, asker, request, count, read)


def texts(lines):
    return [line.text for line in lines]


def chosen(*arguments, **options):
    return texts(background(*arguments, **options).lines)


def test_the_weights_are_those_of_the_clues():
    assert tuple(BY_CLUE) == Clues._fields
    assert {len(row) for row in BY_CLUE.values()} == {len(TIES)}


def test_the_askers_discussion_comes_with_the_latest_lines():
    talk = chatter(100) + trouble() + chatter(40)
    lines, omitted = background(talk)
    assert texts(lines) == texts(trouble() + talk[-16:])
    assert [line.after_gap for line in lines] == [False] * 4 + [True] + [False] * 15
    assert omitted == 124


def test_a_helper_gets_the_question_that_they_answered():
    assert QUESTION in chosen(chatter(100) + trouble() + chatter(30), "bob")


@pytest.mark.parametrize(
    ("nick", "typed"),
    [
        ("alice", "Help ALICE"),
        ("Alice", "help @alice, please"),
        ("alice", "what is alice's problem?"),
        ("alice", "what is alice’s problem?"),
        ("alice", "help <\x0304alice\x0f>"),
        ("alice", "help a\u200blice"),
        ("alice", "help alcie"),
        ("alice", "help allice"),
        ("alice", "请帮助alice。"),
        ("alice_", "help alice"),
        ("alice", "help alice_"),
        ("alice|work", "help alice"),
        ("Alice[m]", "help alice{M}"),
        ("alice/matrix", "help alice"),
        ("alice1984", "help alice"),
        ("AliceInChains", "help alice"),
        ("Alice Liddell", "help alice liddell"),
        ("Алиса", "помоги АЛИСА"),
        ("小明", "请帮助小明"),
        ("al", "help Al"),
    ],
)
def test_naming_someone_brings_their_discussion(nick, typed):
    assert chosen(trouble(nick) + chatter(250), "carol", typed)[:4] == texts(trouble(nick))


@pytest.mark.parametrize("since", [297, 298, 400, 15_000])
def test_naming_someone_reaches_far_into_the_buffer(since):
    talk = chatter(5000) + trouble() + chatter(since)
    assert chosen(talk, "fan1", "help Alice")[:4] == texts(trouble())


def test_numbered_guests_are_told_apart():
    talk = [*trouble("guest1"), *chatter(100), Said("guest2", "how do I leave?"), *chatter(100)]
    lines = chosen(talk, "carol", "help guest1")
    assert QUESTION in lines
    assert "how do I leave?" not in lines


def test_a_nick_that_is_an_everyday_word_names_nobody_beside_a_real_one():
    pleas = [Said("fan1", f"please help me with {number}") for number in range(8)]
    talk = [Said("help", "how do I change my nick?"), *pleas, *trouble(), *chatter(100)]
    assert chosen(talk, "carol", "help alice")[:4] == texts(trouble())


@pytest.mark.parametrize(
    ("talk", "pause"), [(trouble(), 1), (chatter(60), 1), (trouble() + chatter(30), 600), ([], 1)]
)
def test_a_quiet_channel_or_a_newcomer_gets_the_latest_lines(talk, pause):
    lines, omitted = background(talk, pause=pause)
    assert texts(lines) == texts(talk[-20:])
    assert not any(line.after_gap for line in lines)
    assert omitted == len(talk[:-20])


def test_naming_someone_works_in_a_quiet_channel_too():
    assert QUESTION in chosen(trouble() + chatter(30), "carol", "help alice", pause=600)


def test_a_request_is_left_out_but_shows_who_talks_with_whom():
    asked = Said("carol", "bot: what should alice do?", is_request=True)
    before, after = [*chatter(50), Said("alice", QUESTION)], chatter(25)
    assert QUESTION not in chosen(before + after, "carol")
    lines = chosen([*before, asked, *after], "carol")
    assert QUESTION in lines
    assert asked.text not in lines


def test_lines_that_may_not_be_read_leave_no_trace():
    talk = [Said("alice", "one"), Said("troll", "alice: boo"), Said("bob", "two")]
    talk += [Said("troll", "boo") for _ in range(300)]
    lines, omitted = background(
        talk, read=lambda said: None if said.nick == "troll" else read(said)
    )
    assert [(line.text, line.after_gap) for line in lines] == [("one", False), ("two", False)]
    assert omitted == 0


def test_only_the_chosen_lines_are_judged():
    judged = []
    background(trouble() + chatter(2000), read=lambda said: judged.append(said) or read(said))
    assert len(judged) == 20


LINES = st.builds(
    Said,
    st.sampled_from(["alice", "Bob", "_", "[]", "小明", "\u200b", "a b"]),
    st.one_of(
        st.text(), st.sampled_from(["bob: hi", "alice?", "語" * 1000, "a\n" * 500, "\ud800", "_"])
    ),
    st.booleans(),
)


@given(st.lists(LINES, max_size=60), LINES, st.integers(0, 20))
def test_any_talk_gives_a_bounded_choice_in_order_with_the_very_latest(talk, asking, count):
    lines, omitted = background(talk, asking.nick, asking.text, count)
    numbers = [line.number for line in lines]
    eligible = [said.number for said in talk if not said.is_request]
    assert numbers == sorted(set(numbers) & set(eligible))
    assert len(lines) <= count
    assert len(lines) + omitted == len(eligible)
    assert numbers[-1:] == (eligible[-1:] if count else [])
    assert len(transcript(lines).encode(errors="replace")) <= 2500 + len("| ...\n") * count
