"""A second model answers while the first cannot."""

from dataclasses import replace

import pytest
from harness import Call, Cut, Fail, Hang, Model


@pytest.fixture
def second(running):
    return running(Model("From the second."))


@pytest.fixture
def ask(rig, second):
    fallback = replace(rig.access_to(second), group="fallback")
    return lambda text, **options: rig.ask(text, fallback=fallback, **options)


@pytest.mark.parametrize(
    "fault",
    [Fail(503), Fail(429, "Slow down", {"Retry-After": "30"}), Fail(402), Cut("Half"), "gone"],
    ids=["503", "429", "402", "cut", "gone"],
)
async def test_it_answers_at_the_first_failure_with_the_history(rig, ask, model, second, fault):
    await ask("remember pineapple")
    model.default = fault
    if fault == "gone":
        model.stop()
    assert await ask("what fruit?") == ["From the second."]
    assert len(model.requests) == (1 if fault == "gone" else 2)
    assert [second.requests[0].text.count(word) for word in ("pineapple", "what fruit")] == [1, 1]


async def test_the_first_rests_and_is_tried_again_with_one_alert(rig, ask, model):
    model.default = Fail(503)
    for rest, calls in ((0, 1), (59, 1), (1, 2), (119, 2)):
        rig.clock.advance(rest)
        assert await ask("hello") == ["From the second."]
        assert len(model.requests) == calls
    model.default = "From the first."
    rig.clock.advance(1)
    assert await ask("hello") == ["From the first."]
    assert "From the second." in model.requests[-1].text
    ((event, summary),) = rig.irc.alerts
    assert (event, "(503)" in summary, "fallback" in summary) == ("agent_error", True, True)


async def test_a_silent_model_is_down_too(rig, model, second):
    model.default = Hang()
    rig.submit("hello", fallback=rig.access_to(second))
    await rig.until(lambda: model.requests)
    await rig.until(lambda: rig.clock.advance(60) or second.requests or rig.irc.alerts)
    await rig.hear("From the second")


async def test_no_tool_runs_twice(ask, model, second):
    model.script(Call("irc_channels"), Fail(503))
    assert await ask("where are you?") == ["From the second."]
    assert second.requests[0].tool_results == ["#chan (2 members)"]
    assert second.requests[0].text.count("where are you?") == 1


async def test_it_does_not_take_over_halfway_in_a_session_that_it_cannot_have(
    rig, ask, model, second
):
    access = replace(rig.access, effort="high")
    model.script(Call("irc_channels"), Fail(503))
    (line,) = await ask("where are you?", access=access)
    assert "failed halfway" in line and not second.requests
    assert await ask("where are you?", access=access) == ["From the second."]


async def test_once_text_is_out_the_first_model_finishes_it(rig, ask, model, second):
    model.script(
        Cut(["This is the first sentence. ", "And"]), "This is the first sentence. And more."
    )
    lines = await ask("go", access=rig.access_to(model, opens_in_reasoning=False))
    assert lines == ["This is the first sentence.", "And more."]
    assert not second.requests


@pytest.mark.parametrize("status", [401, 404])
async def test_a_wrong_setting_is_reported_and_not_hidden(ask, model, second, status):
    model.default = Fail(status)
    assert f"({status})" in (await ask("hello"))[0]
    assert not second.requests


async def test_the_first_is_woken_if_the_second_fails_too(ask, model, second):
    model.script(Fail(503))
    await ask("one")
    second.default = Fail(503)
    assert await ask("two") == ["OK."]


async def test_the_fallbacks_failure_names_its_own_setting(ask, model, second):
    model.default, second.default = Fail(503), Fail(401)
    assert "fallback.apiKey" in (await ask("hello"))[0]


async def test_the_fallback_is_on_the_same_budget(rig, ask, model):
    model.default = Fail(503)
    await ask("one")
    assert rig.store.usage.spent("total") > 300
    assert "used up" in (await ask("two", limits={"total_tokens": 300}))[0]


async def test_another_model_takes_over_a_prompt_that_was_left_unanswered(rig, model):
    await rig.ask("remember pineapple")
    model.script(Fail(404))
    await rig.ask("hello")
    rig.clock.advance(3600)
    await rig.until(lambda: not rig.open_sessions())
    await rig.ask("again", access=replace(rig.access, model="other"))
    assert model.requests[-1].model == "other"
    assert [turn.role for turn in model.requests[-1].messages].count("user") == 2
