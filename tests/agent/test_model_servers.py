"""What real model servers do, played to the real runtime."""

import json
from itertools import pairwise

import pytest
from harness import Call, Fail, Gate, Hang, Say

TEXT_CALL = Say('<tool_call>{"name": "irc_who", "arguments": {}}</tool_call>', rate=2000)
REASONED = Say("The user asks for a sum. I should add.\n</think>\n\nIt is four.", rate=2000)


def out_of_turn(request):
    roles = [turn.role for turn in request.messages]
    return any(before in ("user", "tool") and after == "user" for before, after in pairwise(roles))


@pytest.fixture
def strict(model):
    model.when(out_of_turn, Fail(400, "Conversation roles must alternate user/assistant/..."))
    return model


async def test_roles_alternate_after_a_failure(rig, strict):
    await rig.ask("remember pineapple")
    strict.script(*[Fail(503)] * 3)
    assert "fault of its own" in (await rig.ask("what is a quince?"))[0]
    assert await rig.ask("try again") == ["OK."]
    assert not any(map(out_of_turn, strict.requests))
    assert "pineapple" in strict.requests[-1].text
    assert "what is a quince?" in strict.requests[-1].last_user


@pytest.mark.parametrize("steps", [[], [Call("irc_channels")]], ids=["at once", "after a tool"])
async def test_roles_alternate_after_a_stop(rig, strict, steps):
    await rig.ask("remember pineapple")
    strict.script(*steps, Hang())
    request = rig.submit("go")
    await rig.until(lambda: len(strict.requests) == 2 + len(steps))
    rig.stop(request)
    assert await rig.ask("next") == ["OK."]
    assert "pineapple" in strict.requests[-1].text


async def test_failures_after_a_compaction_leave_one_summary(rig, model):
    await rig.ask("remember pineapple")
    model.script("They discussed fruit.")
    rig.agent.compact(rig.request(""))
    await rig.hear("now a summary")
    for _round in range(4):
        model.script(Fail(404))
        await rig.ask("hello?")
    await rig.ask("and now?")
    await rig.ask("and then?")
    assert model.requests[-1].text.count("They discussed fruit.") == 1


@pytest.mark.parametrize(
    "reply",
    [
        Fail(400, "scripted does not support tools"),
        Fail(500, "tools param requires --jinja flag"),
        TEXT_CALL,
    ],
    ids=["named", "llama.cpp", "as text"],
)
async def test_a_model_that_cannot_use_tools_is_asked_without_and_that_is_kept(rig, model, reply):
    model.when(lambda request: request.tool_names, reply)
    assert await rig.ask("who is here?") == await rig.ask("and now?") == ["OK."]
    assert [bool(request.tool_names) for request in model.requests] == [True, False, False]
    assert model.requests[-1].text.count("who is here?") == 1
    assert "tool_call" not in model.requests[-1].text


async def test_a_server_that_keeps_refusing_without_a_reason_is_tried_without_tools(rig, model):
    model.when(lambda request: request.tool_names, Fail(422, "Bad request"))
    assert "refused the request" in (await rig.ask("one"))[0]
    assert await rig.ask("two") == ["OK."]


async def test_a_refusal_with_another_cause_costs_no_tools(rig, model):
    model.script(Fail(400), Fail(400), Fail(400))
    for _round in range(2):
        assert "refused the request" in (await rig.ask("one"))[0]
    await rig.ask("two")
    assert model.requests[-1].tool_names


async def test_one_slip_by_a_model_that_calls_tools_costs_no_tools(rig, model):
    model.script(Call("irc_channels"), "One.", TEXT_CALL, "Two.")
    assert await rig.ask("one") + await rig.ask("two") == ["One.", "Two."]
    await rig.ask("three")
    assert model.requests[-1].tool_names


async def test_the_owner_has_the_last_word_on_tools(rig, model):
    await rig.ask("one", access=rig.access_to(model, tools=False))
    assert not model.requests[0].tool_names
    model.script(TEXT_CALL)
    (line,) = await rig.ask("two", access=rig.access_to(model, tools=True))
    assert "provider.tools" in line


async def test_reasoning_with_only_its_end_marked_is_never_posted(rig, model):
    gate = Gate()
    model.script(
        REASONED, Say(["Hm. It is so. ", "</think>", "It is five, for sure. ", gate, "Yes."])
    )
    assert await rig.ask("one") == ["It is four."]
    assert rig.store.models.traits(rig.access.source, "scripted").opens_in_reasoning
    rig.submit("two")
    assert await rig.hear("") == "It is five, for sure."
    gate.open()


async def test_only_a_models_first_answer_is_held(rig, model):
    gate = Gate()
    model.script("Plain.", Say(["It is five, for sure. ", gate, "Yes."]))
    await rig.ask("one")
    rig.submit("two")
    await rig.hear("It is five")
    gate.open()


@pytest.mark.parametrize(
    ("replies", "line"),
    [
        (
            [Say(text, finish="length") for text in ("One two", " three", " four")],
            "One two three four (…cut off at the model's output limit)",
        ),
        ([Say("One tw", finish="length"), "o three."], "One two three."),
        (
            [Say("One two", finish="length"), Fail(400, "exceeds the context size")],
            "One two (…cut off at the model's output limit)",
        ),
        (
            [Say("One two", finish="content_filter")],
            "One two (…cut off by the provider's content filter)",
        ),
        ([Say("", finish="content_filter")], "The provider's content filter blocked that."),
        (["ann: bot: It is four."], "It is four."),
    ],
)
async def test_one_answer_that_says_if_it_was_cut(rig, model, replies, line):
    model.script(*replies)
    assert await rig.ask("go", access=rig.access_to(model, opens_in_reasoning=False)) == [line]


async def test_answers_without_a_finish_reason_are_posted_and_remembered(rig, strict):
    strict.script(*(Say(text, finish=None) for text in ("Quince.", "Plum.", "Fig.")))
    for question, answer in (("one", "Quince."), ("two", "Plum."), ("three", "Fig.")):
        assert await rig.ask(question) == [answer]
    assert [strict.requests[-1].text.count(word) for word in ("Quince", "Plum")] == [1, 1]


async def test_an_overflow_is_answered_from_the_end_of_the_history(rig, model):
    model.script("lorem ipsum " * 600, "The fruit is quince.")
    await rig.ask("talk")
    await rig.ask("which fruit?")
    error = "request (3000 tokens) exceeds the available context size (2048 tokens)"
    model.when(lambda request: request.size > 8000, Fail(400, error))
    assert (await rig.ask("again?"))[1:] == ["OK."]
    assert "quince" in model.requests[-1].text
    assert rig.store.models.traits(rig.access.source, "scripted").window == 2048


async def test_an_end_that_overflows_too_is_left_out(rig, model):
    await rig.ask("my number is " + "7" * 900)
    model.when(lambda request: "777" in request.text, Fail(400, "maximum context length is 1024"))
    assert (await rig.ask("again?"))[1:] == ["OK."]
    assert await rig.ask("and again?") == ["OK."]


async def test_a_request_that_is_too_long_itself_costs_no_history(rig, model):
    await rig.ask("remember pineapple")
    model.when("xxxx", Fail(400, "maximum context length is 2048 tokens"))
    assert "too long for the model" in (await rig.ask("x" * 9000))[0]
    assert await rig.ask("what fruit?") == ["OK."]
    assert "pineapple" in model.requests[-1].text


def has_image(request):
    return "image_url" in json.dumps(request.body)


@pytest.mark.parametrize("sees", [True, False])
async def test_an_image_is_sent_or_the_asker_is_told(rig, model, picture, sees):
    if not sees:
        model.when(has_image, Fail(500, "image input is not supported"))
    options = {"settings": {"allow_hosts": frozenset({"127.0.0.1"})}}
    told = [] if sees else ["This model can't see that image."]
    for _round in range(2):
        model.script(Call("read_url", url=picture))
        assert await rig.ask(f"what is {picture}", **options) == [*told, "OK."]
    assert sum(map(has_image, model.requests)) == (3 if sees else 1)


@pytest.mark.parametrize("markup", ["---", "```", "```\n```"])
async def test_markup_alone_is_an_empty_answer(rig, model, markup):
    model.default = markup
    assert "empty answer" in (await rig.ask("hello?"))[-1]
