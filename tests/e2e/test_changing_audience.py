"""Words keep their audience while a channel opens or closes around them."""

import re

import pytest
from harness import Call, Gate, Say, Site, wait_for
from harness.talk import ASKS, ask, idle, status, texts

LINK = Call("read_url", url="http://127.0.0.1:1/")


def post(target):
    return Call("irc_send", target=target, message="pineapple")


def leaked(person):
    return [text for text in texts(person) if "pineapple" in text]


def test_private_words_go_to_no_channel_that_their_person_did_not_name(bot, model):
    alice, bob = bot.person("alice"), bot.person("bob")
    request = ask(alice, model, "my secret is pineapple", post("#chan"), target="bot")
    assert "must first name" in request.tool_results[0]
    assert not leaked(bob)


def test_a_channel_that_opens_ends_the_tasks_that_began_while_it_was_closed(bot, ircd, model):
    alice, gate = bot.person("alice"), Gate()
    ircd.mode("#chan", "+i")
    model.script(Say([gate, "pineapple"]))
    alice.say("#chan", "bot: the word is pineapple")
    gate.wait()
    ircd.mode("#chan", "-i")
    mallory = bot.person("mallory")
    mallory.sync()
    gate.open()
    idle(mallory)
    assert not leaked(mallory)
    alice.expect("no longer closed")


def test_a_channel_that_opens_drops_its_plan_and_its_held_task(start_bot, ircd, model):
    bot = start_bot({"limits.steps": 1})
    owner = bot.person("owner")
    ircd.mode("#chan", "+i")
    model.script(Call("irc_who"), "1. Buy a pineapple.")
    owner.say("#chan", "bot: find the pineapple")
    owner.expect("limit of 1 steps")
    owner.say("#chan", "@copilot plan lunch")
    owner.expect("can start this plan")
    ircd.mode("#chan", "-i")
    assert "State: idle | model" in status(owner)


def test_a_channel_that_opened_while_the_plugin_was_away_has_no_more(start_bot, ircd, model):
    bot = start_bot({"maxLines": 1})
    owner = bot.person("owner")
    ircd.mode("#chan", "+i")
    model.script("```\nthe first line\npineapple\n```")
    owner.say("#chan", "bot: go")
    owner.expect("more")
    bot.stop()
    ircd.mode("#chan", "-i")
    bot.start()
    mallory = bot.person("mallory")
    mallory.say("#chan", "@copilot more")
    assert "no more" in mallory.expect("no more|pineapple").text


def test_a_channel_that_opened_during_a_reconnect_forgets_its_lines(bot, ircd, model):
    alice = bot.person("alice")
    ircd.mode("#chan", "+s")
    alice.say("#chan", "the word is pineapple")
    alice.sync()
    ircd.oper.do("KILL bot :Dropped\r\nMODE #chan -s")
    bot.wait_joined()
    assert "pineapple" not in ask(bot.person("mallory"), model, "what word?").text


@pytest.mark.parametrize("way", ["steering", "answer", "denial"])
def test_words_that_reach_a_task_after_its_channel_closed_stay_there(start_bot, ircd, model, way):
    bot = start_bot(channels=("#chan", "#open"))
    owner, bob, gate = bot.person("owner"), bot.person("bob", "#open"), Gate()
    first, waiting, words = {
        "steering": (
            [Say([gate, "Hm."]), Call("irc_send", target="#chan", message="So.")],
            "",
            "bot: it is pineapple",
        ),
        "answer": (Call("irc_ask", question="Which?"), "Which", "bot: it is pineapple"),
        "denial": (LINK, ASKS, "@copilot deny it is pineapple"),
    }[way]
    model.script(first)
    model.when("it is pineapple", post("#open"), "Done.")
    owner.say("#chan", "bot: go")
    owner.expect(waiting) if waiting else gate.wait()
    ircd.mode("#chan", "+s")
    owner.say("#chan", words)
    owner.sync()
    gate.open()
    owner.expect("Done")
    assert "Nothing leaves" in model.requests[-1].tool_results[-1]
    assert not leaked(bob)


def test_the_judge_forgets_what_a_channel_said_while_it_was_closed(start_bot, ircd, model):
    bot = start_bot({"supervisor.enabled": True, "supervisor.interval": 2})
    alice = bot.person("alice")
    model.when(lambda request: not request.tool_names, "No verdict.")
    ircd.mode("#chan", "+i")
    ask(alice, model, "the word is pineapple")
    ircd.mode("#chan", "-i")
    ask(alice, model, "first")
    ask(alice, model, "second")
    assert "pineapple" not in model.wait(lambda request: not request.tool_names).text


def test_status_quotes_no_request_to_someone_who_cannot_read_it(start_bot, ircd, model):
    bot, gate = start_bot(plugins=["Reply"]), Gate()
    alice, mallory = bot.person("alice"), ircd.person("mallory")
    ircd.mode("#chan", "+s-n")
    model.script(Say([gate, "Done."]))
    alice.say("#chan", "bot: the word is pineapple")
    gate.wait()
    mallory.say("#chan", "@reply private [copilot status]")
    alice.sync()
    mallory.sync()
    assert not leaked(mallory)


def test_a_bare_approve_does_not_cover_an_action_that_has_just_replaced_another(
    start_bot, running, model
):
    site = running(Site())
    bot = start_bot({"web.allowHosts": "127.0.0.1"})
    owner, alice, mallory = map(bot.person, ("owner", "alice", "mallory"))
    model.script(*(Call("read_url", url=f"{site.url}/{name}") for name in ("fine", "unseen")))
    alice.say("#chan", "bot: go")
    owner.expect(f"{ASKS}.*/fine")
    alice.say("#chan", "@copilot stop")
    mallory.say("#chan", "bot: go")
    id_ = re.search(ASKS, owner.expect(f"{ASKS}.*/unseen").text)[1]
    owner.say("#chan", "@copilot approve")
    owner.expect("Give the id")
    assert site.fetched == []
    owner.say("#chan", f"@copilot approve {id_}")
    wait_for(lambda: site.fetched == ["/unseen"])
