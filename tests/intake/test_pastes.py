from types import SimpleNamespace

import pytest
from limnoria_copilot.core.request import ConversationId, Request
from limnoria_copilot.intake.pastes import GAP_SECONDS, Pastes, wait_for

ANN = ("net", "#chan", "ann!a@host")


class Rig:
    def __init__(self):
        self.now, self.amended = 0.0, []
        self.route = SimpleNamespace(seat=object(), conversation=ConversationId("net", "#chan"))
        self.request = Request("why?", None, self.route, None, None)
        self.pastes = Pastes(self, lambda: self.now)
        self.pastes.begin(ANN, self.request)

    def amend(self, request, addition):
        self.amended.append((request, addition))

    def say(self, line, after=0.0):
        self.now += after
        return self.pastes.goes_on(ANN) and self.pastes.add(ANN, line)


@pytest.mark.parametrize("gap", [0, 0.01, 0.5, 1, 2])
def test_at_any_pace_the_request_grows_and_waits_for_the_next_line(gap):
    rig = Rig()
    assert all(rig.say(line, gap) for line in "abcd")
    request, addition = rig.amended[-1]
    assert (request.id, request.text, addition.text) == (rig.request.id, "why?\na\nb\nc\nd", "d")
    assert addition.id != request.id
    assert gap < request.wait <= GAP_SECONDS


def test_a_pause_ends_it_and_leaves_nothing_open():
    rig = Rig()
    assert not rig.say("later", GAP_SECONDS + 0.1)
    assert not rig.pastes.open


def test_only_its_own_answer_ends_it():
    rig = Rig()
    rig.pastes.answered(SimpleNamespace(**vars(rig.route)))
    assert rig.say("a")
    rig.pastes.answered(rig.route)
    assert not rig.say("thanks")


@pytest.mark.parametrize(("line", "taken"), [("x", 100), ("x" * 399, 39)])
def test_it_is_bounded(line, taken):
    rig = Rig()
    assert sum(rig.say(line) for _ in range(500)) == taken


def test_only_a_request_that_announces_a_paste_waits():
    assert (wait_for("why this crash?"), wait_for("see this:")) == (0, GAP_SECONDS)


def test_a_command_right_behind_a_mere_question_is_not_taken_for_code():
    rig = Rig()
    assert not rig.pastes.is_certain(ANN)
    assert rig.say("import x") and rig.pastes.is_certain(ANN)
