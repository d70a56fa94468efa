"""Using GitHub: which model answers, what it may cost, and why GitHub refuses."""

import datetime
import re

import pytest
from harness import Call, Fail, Hang, Model
from harness.github import TOKEN, refusals
from harness.talk import ask, configure, idle, status


@pytest.fixture
def start(start_on_github):
    return lambda settings=None, **options: start_on_github(
        settings, {"GH_TOKEN": TOKEN}, **options
    )


def test_chat_and_the_judge_are_cheap_and_coding_keeps_the_default(start, project, github, model):
    settings = {"workspace.#dev": project, "supervisor.enabled": True, "supervisor.interval": 1}
    owner = start(settings, channels=("#chan", "#dev")).person("owner")
    model.when("You are the supervisor", "OK")
    for channel in ("#dev", "#chan"):
        ask(owner, model, f"hello from {channel}", target=channel)
    coding, chat, judge = (
        model.wait(lambda request, text=text: text(request)).model
        for text in (
            lambda request: request.last_user.endswith("> hello from #dev"),
            lambda request: request.last_user.endswith("> hello from #chan"),
            lambda request: "You are the supervisor" in request.system,
        )
    )
    prices = {offer.id: offer.tier for offer in github.models}
    assert (prices[chat], judge) == ("low", chat)
    assert prices[coding] != "low"
    assert f"model: {chat} " in status(owner)
    assert f"model: {coding} " in status(owner, "#dev")


def test_strangers_share_a_days_part_of_what_is_left(start, github, model):
    github.credits_left, github.credits = 100, 6
    bot = start()
    alice, bob, owner = map(bot.person, ("alice", "bob", "owner"))
    ask(alice, model, "one")
    ask(bob, model, "two")
    bot.restart()
    github.credits_left = 88
    alice.say("#chan", "bot: three")
    alice.expect("used up my GitHub credits for today")
    ask(owner, model, "approvers go on")
    configure(owner, "limits.dailyCredits", 13)
    model.default = Call("irc_who")
    bob.say("#chan", "bot: four")
    bob.expect("bob: I have used up my GitHub credits")
    assert len(model.requests) == 4


def test_a_call_that_is_stopped_is_paid_for_at_the_listed_price(start, model):
    alice = start({"limits.dailyCredits": 0.0001}).person("alice")
    model.script(Hang())
    alice.say("#chan", "bot: one")
    model.wait()
    alice.say("#chan", "bot: stop")
    idle(alice)
    alice.say("#chan", "bot: two")
    alice.expect("used up my GitHub credits")


def test_each_refusal_has_its_true_cause(start, github, model):
    owner = start().person("owner")
    ask(owner, model, "hello")

    def hear(pattern):
        owner.say("#chan", "bot: again")
        line = owner.expect(pattern, timeout=20).text
        idle(owner)
        return line

    for limit, name, hours in (
        (refusals.weekly_limit, "weekly", 51),
        (refusals.session_limit, "few hours", 2),
    ):
        model.script(limit())
        when = re.search(r"resets on \w+ (.*) UTC", hear(name))[1]
        due = datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=hours)
        near = (due + datetime.timedelta(minutes=minutes) for minutes in (-1, 0, 1))
        assert when in [each.strftime("%d %b at %H:%M") for each in near]
    model.script(refusals.NO_QUOTA)
    hear(f"used up its quota. It resets on {github.reset:%a %d %b} at 00:00 UTC")
    for github.refusal, cause in (
        (refusals.NO_LICENCE, "no Copilot plan"),
        (refusals.CLI_FORBIDDEN, "A policy"),
        (refusals.EXPIRED, "token in GH_TOKEN .401.: it has expired"),
        (refusals.NO_PERMISSION, "lacks the Copilot Requests permission"),
    ):
        hear(cause)
    github.refusal = None
    configure(owner, "model", next(each.id for each in github.models if "opus" in each.id))
    model.script(*[refusals.MODEL_FORBIDDEN] * 2)
    hear("A policy")
    configure(owner, "model", model.requests[0].model)
    configure(owner, "reasoningEffort", "max")
    hear("no reasoning effort max")
    configure(owner, "reasoningEffort", '""')
    assert "hello" in ask(owner, model, "and now?").text


def test_github_and_another_provider_stand_in_for_each_other(start, running, model):
    other = running(Model())
    owner = start(channels=("#chan", "#other")).person("owner")
    for name, value in (("provider", "custom"), ("baseUrl", other.base_url), ("model", "spare")):
        configure(owner, f"fallback.{name}", value)
    ask(owner, model, "remember pineapple")
    model.script(refusals.weekly_limit())
    request = ask(owner, other, "what fruit?")
    assert "pineapple" in request.text
    assert TOKEN not in str(request.headers)

    for name, value in (
        ("provider", "custom"),
        ("provider.baseUrl", other.base_url),
        ("model", "local"),
        ("fallback.provider", "github"),
    ):
        configure(owner, name, value, "#other")
    ask(owner, other, "remember quince", target="#other")
    other.default = Fail(503)
    assert "quince" in ask(owner, model, "what fruit?", target="#other").text
