"""Each event reaches the webhook and the alert channel."""

import pytest
from harness import Call, Fail, Hang, Say, Site, free_port
from harness.talk import ask, configure, files_holding, idle


@pytest.fixture
def site(running):
    return running(Site())


def test_the_events_of_a_short_task(start_bot, site, model):
    bot = start_bot(
        {"alertChannel": "#alerts", "limits.silence": 1},
        channels=("#chan", "#alerts"),
    )
    owner, keeper = bot.person("owner", "#chan"), bot.person("keeper", "#alerts")
    configure(owner, "webhook.url", f"{site.url}/hook-password")
    ask(owner, model, "chat")
    ask(owner, model, "work", Call("irc_ask", question="Which one?", timeout=0.01))
    model.script(Call("read_url", url="https://example.invalid/"), Fail(400), Hang())
    owner.say("#chan", "bot: fetch")
    owner.expect("needs @copilot approve")
    owner.say("#chan", "@copilot deny")
    owner.expect("refused the request")
    owner.say("#chan", "bot: wait")
    owner.expect("silent")
    configure(owner, "limits.totalDailyTokens", 1)
    owner.say("#chan", "bot: again")
    events = [f"agent_{name}" for name in ("question", "approval", "error", "timeout", "budget")]
    for event in events:
        keeper.expect(event)
        site.alert(event)
    assert [post["event"] for post in site.posts] == events
    assert "Which one?" in str(site.alert("agent_question"))
    bot.stop()
    assert files_holding(bot.directory, "hook-password") == []


@pytest.mark.parametrize("target", ["bot", "#chan"])
def test_a_dm_or_secret_channel_gives_none_of_its_text(start_bot, ircd, site, model, target):
    alice = start_bot({"webhook.url": site.url}).person("alice")
    ircd.mode("#chan", "+s")
    ask(
        alice,
        model,
        "go on",
        Call("irc_ask", question="The password?", timeout=0.01),
        target=target,
    )
    assert not [
        word for word in ("password", "#chan", "alice") if word in str(site.alert("agent_question"))
    ]


def test_only_the_chosen_events_are_posted(start_bot, site, model):
    alice = start_bot({"webhook.url": site.url, "webhook.events": "agent_error"}).person("alice")
    model.script(Call("irc_ask", question="Hm?", timeout=0.01), Fail(400))
    alice.say("#chan", "bot: go")
    site.alert("agent_error")
    assert len(site.posts) == 1


def test_a_dead_endpoint_stops_nothing_and_is_not_logged(start_bot, model):
    bot = start_bot({"webhook.url": f"http://127.0.0.1:{free_port()}/hook-password"})
    alice = bot.person("alice")
    model.script(Fail(400), Say("Fine."))
    alice.say("#chan", "bot: go")
    alice.expect("refused")
    idle(alice)
    alice.say("#chan", "bot: go")
    alice.expect("Fine")
    bot.stop()
    assert "hook-password" not in bot.log()
