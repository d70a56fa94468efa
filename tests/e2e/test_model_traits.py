"""What a model can do is found once, kept, shown by doctor and open to the owner's word."""

import pytest
from harness import API_KEY, Call, Fail, Model, Say, Site, wait_for
from harness.talk import ask, configure, texts

AUTO = {"provider.opensInReasoning": None}


def doctor(owner, channel=""):
    start = len(texts(owner))
    owner.say("bot", f"copilot doctor {channel}")
    owner.expect("Done: ", timeout=30)
    return "\n".join(texts(owner)[start:])


def test_doctor_sends_what_a_question_sends_and_its_findings_last(start_bot, model):
    bot = start_bot(AUTO)
    owner = bot.person("owner")
    model.when(lambda request: request.tool_names, Fail(422, "Bad request"))
    model.default = "The user asks. Easy.</think>Four."
    report = doctor(owner)
    assert "ok plugin: version 0." in report
    assert "scripted answered (without tools, images untried, window unknown, opens in" in report
    examined = model.requests[-1]
    bot.restart()
    model.script(Say(["First I must think it over. ", "Yes.", "</think>Five."]))
    owner.say("bot", "what is next?")
    assert owner.expect(r"\[AI\]").text == "[AI] Five."
    asked = model.requests[-1]
    assert (asked.system, asked.body.keys()) == (examined.system, examined.body.keys())
    assert len(model.requests) == 3
    configure(owner, "provider.tools", "true")
    assert "FIX completion" in doctor(owner)


@pytest.mark.parametrize(
    ("settings", "reply", "problem"),
    [
        ({}, "<think>Only thoughts.</think>", "empty answer"),
        ({"provider.tools": False, "workspace": "/usr/share"}, "Four.", "gets no tools"),
        ({"fallback.provider": "custom"}, "Four.", "plugins.Copilot.fallback.baseUrl"),
        ({"fallback.model": "x", "fallback.baseUrl": "127.0.0.1:1"}, "Four.", "fallback: I can't"),
    ],
)
def test_doctor_finds_what_cannot_answer(start_bot, model, settings, reply, problem):
    model.default = reply
    report = doctor(start_bot(settings).person("owner"))
    assert [line for line in report.splitlines() if line.startswith("FIX") and problem in line]


def test_ollamas_own_window_is_used(start_bot, model):
    model.pages["/api/ps"] = {"models": [{"name": "scripted:latest", "context_length": 4096}]}
    model.pages["/api/show"] = {"capabilities": ["completion", "tools"]}
    model.pages["/api/generate"] = {"done": True}
    owner = start_bot({"provider": "ollama"}).person("owner")
    model.when("under 300 words", "They spoke Latin.")
    ask(owner, model, "talk", ["lorem ipsum dolor " * 560, Call("irc_who")])
    assert "They spoke Latin." in ask(owner, model, "next").text
    assert "with tools, no images, a window of 4,096 tokens" in doctor(owner)


def test_the_fallback_gets_only_the_conversations_and_the_key_that_are_its_own(
    start_bot, running, model
):
    second, local, site = running(Model("From the second.")), running(Model()), running(Site())
    bot = start_bot({"webhook.url": site.url}, channels=("#chan", "#local"))
    owner = bot.person("owner")
    configure(owner, "fallback.baseUrl", second.base_url)
    configure(owner, "fallback.model", "spare")
    configure(owner, "provider.baseUrl", local.base_url, "#local")
    configure(owner, "provider.apiKey", '""', "#local")
    model.default = local.default = Fail(503)
    owner.say("#local", "bot: hello")
    owner.expect("fault of its own", timeout=20)
    assert not second.requests
    assert API_KEY not in str(ask(owner, second, "hello").headers)
    owner.say("#chan", "@copilot model")
    owner.expect("The model is spare")
    configure(owner, "fallback.apiKey", "sk-the-second")
    assert ask(owner, second, "hello").headers["authorization"] == "Bearer sk-the-second"
    wait_for(lambda: [post for post in site.posts if "fallback" in post["summary"]])


def test_a_fallback_at_the_same_provider_needs_only_a_model(start_bot, model):
    owner = start_bot({"fallback.model": "spare"}).person("owner")
    model.when(lambda request: request.model == "scripted", Fail(429))
    request = ask(owner, model, "hello")
    assert (request.model, request.headers["authorization"]) == ("spare", f"Bearer {API_KEY}")
