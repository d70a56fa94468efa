from limnoria_copilot.core.request import ConversationId
from limnoria_copilot.policy.pacing import Loop, LoopGuard, Window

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
