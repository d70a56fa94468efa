from collections import Counter
from types import SimpleNamespace

import pytest
from limnoria_copilot.core.request import ConversationId, Person, Seat
from limnoria_copilot.intake.identity import keys_of
from limnoria_copilot.policy import budget
from limnoria_copilot.policy.pacing import Loop, LoopGuard, Rate, Window

HERE = ConversationId("net", "#chan")


def rounds(guard, speakers, gap, *, flagged=False, start=0):
    """Each speaker asks `gap` seconds after the last reply."""
    verdicts, now = [], start
    for speaker in speakers:
        verdicts.append(guard.asked(HERE, speaker, now, flagged=flagged))
        guard.answered(HERE, now + 1)
        now += 1 + gap
    return verdicts


def test_a_window_slides():
    window = Window()
    admitted = [window.admit("alice", 2, now) for now in (0, 10, 20, 59, 60, 61, 70)]
    assert admitted == [True, True, False, False, True, False, True]


def test_a_flagged_bot_gets_three_rounds_however_slow():
    assert rounds(LoopGuard(), "aaaaa", 30, flagged=True) == [Loop.NONE] * 3 + [
        Loop.FOUND,
        Loop.GOES_ON,
    ]


def test_flagged_bots_that_take_turns_are_one_loop():
    assert rounds(LoopGuard(), "abab", 30, flagged=True)[-1] is Loop.FOUND


def test_five_quick_rounds_are_a_loop_and_slow_ones_are_not():
    assert rounds(LoopGuard(), "a" * 6, 1.9) == [Loop.NONE] * 5 + [Loop.FOUND]
    assert set(rounds(LoopGuard(), "a" * 20, 2.1)) == {Loop.NONE}


def test_someone_else_or_a_long_quiet_ends_the_silence():
    guard = LoopGuard()
    rounds(guard, "a" * 6, 1)
    guard.spoke(HERE, "a")
    assert guard.asked(HERE, "a", 20, flagged=False) is Loop.GOES_ON
    guard.spoke(HERE, "b")
    assert rounds(guard, "a" * 6, 1, start=30) == [Loop.NONE] * 5 + [Loop.FOUND]
    assert guard.asked(HERE, "a", 400, flagged=False) is Loop.NONE


def person(hostmask, account="", connection="", **options):
    scope = f"mask:{connection or hostmask}"
    *sure, shared = keys_of("net", hostmask, account)
    nick, _, userhost = hostmask.partition("!")
    keys = (*sure, f"net {scope}", shared)
    return Person(nick, hostmask, Seat(nick, userhost, scope), keys, **options)


@pytest.fixture(params=["requests", "tokens"])
def refusal(request):
    """Has someone use one person's whole allowance, or returns why they may not."""
    rate, spent = Rate(), Counter()
    limits = SimpleNamespace(person_tokens=100, conversation_tokens=0, total_tokens=0)

    def spend(who):
        refused = budget.exhausted(spent.__getitem__, HERE, who, limits)
        spent.update(dict.fromkeys(() if refused else budget.accounts(HERE, who), 100))
        return refused

    return spend if request.param == "tokens" else lambda who: rate.refusal(who, 1, 0)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (person("ann!a@home"), person("other!a@home", "ann")),
        (person("ann!a@home", "ann"), person("other!a@home")),
        (person("ann!a@home", "ann"), person("phone!p@away", "Ann")),
        (person("ann!a@home"), person("Ann!new@home")),
        (person("ann!a@home", connection="1"), person("ann!a@cloak", connection="1")),
        (person("ann!a@2001:db8::1"), person("ann!a@2001:db8::2")),
    ],
    ids=["login", "logout", "account", "ident", "cloak", "ipv6"],
)
def test_a_limit_binds_under_each_key(refusal, before, after):
    assert not refusal(before)
    assert refusal(after)
    assert not refusal(person("bob!b@home"))


@pytest.mark.parametrize("form", ["n{0}!i{0}@host", "n{0}/matrix!bridge@host"])
def test_a_host_gets_five_peoples_worth_and_approvers_are_not_among_them(refusal, form):
    assert not refusal(person("dev!dev@host", approver=True))
    assert [bool(refusal(person(form.format(n)))) for n in range(6)] == [False] * 5 + [True]
    assert "host" in refusal(person(form.format(7)))
    assert not refusal(person("lead!i0@host", approver=True))
    assert not refusal(person("n0!i0@elsewhere"))


def test_a_refused_request_is_not_counted():
    rate, ann = Rate(), person("ann!a@host")
    assert [bool(rate.refusal(ann, 1, now)) for now in (0, *[59] * 9)] == [False] + [True] * 9
    assert not rate.refusal(person("bob!b@host"), 1, 59)
    assert not rate.refusal(ann, 1, 60)
