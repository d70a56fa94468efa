"""Every limit, and its refusal."""

import re

import pytest
from harness import Call, Gate, Hang, Say, wait_for
from harness.talk import ask, idle, texts


def spend(person, model, usage, target="#chan"):
    model.script(Say("Spent.", usage=usage))
    person.say(target, "bot: go")
    person.expect(f"{person.nick}: Spent" if target == "#chan" else r"\] Spent")
    idle(person, target)


def own_tokens(person):
    person.say("#chan", "@copilot usage")
    return int(
        re.search(r"You today: ([\d,]+)", person.expect("You today").text)[1].replace(",", "")
    )


def test_a_flood_gets_one_refusal_and_a_new_nick_resets_nothing(start_bot, model):
    alice = start_bot({"limits.perMinute": 2}).person("alice")
    ask(alice, model, "one")
    ask(alice, model, "two")
    alice.rename("alice2")
    for _number in range(30):
        alice.say("#chan", "bot: again")
    alice.sync()
    assert sum("2 requests a minute" in text for text in texts(alice)) == 1
    assert len(model.requests) == 2


def test_a_crowd_cannot_make_it_flood(start_bot):
    bot = start_bot({"allow": "ops"})
    crowd = [bot.person(f"drone{number}") for number in range(12)]
    for drone in crowd:
        drone.say("#chan", "bot: hi")
    crowd[0].sync()
    assert len(crowd[0].heard) == 5


def test_budgets_bind_in_turn_and_survive_a_restart(start_bot, model):
    bot = start_bot(
        {
            "limits.personDailyTokens": 1000,
            "limits.dailyTokens": 2000,
            "limits.totalDailyTokens": 5000,
        }
    )
    alice, bob, carol, owner = map(bot.person, ("alice", "bob", "carol", "owner"))
    spend(alice, model, (1800, 100, 1000))
    assert own_tokens(alice) == 1000
    bot.kill()
    bot.start()
    alice.rename("alice2")
    alice.say("#chan", "bot: more please")
    alice.expect("You have used up today's tokens")
    spend(bob, model, (900, 100, 0))
    carol.say("#chan", "bot: me?")
    carol.expect("This channel has used up")
    spend(carol, model, (10, 0, 0), "bot")
    spend(owner, model, (3000, 0, 0))
    owner.say("#chan", "bot: me?")
    owner.expect("owner: The bot has used up")
    owner.say("#chan", "@copilot usage")
    report = owner.expect("You today").text
    assert "this channel: 5,000 of 2,000 tokens, 14 days ▁▁▁▁▁▁▁▁▁▁▁▁▁█" in report
    assert "the whole bot: 5,010 of 5,000" in report


def test_a_budget_ends_a_running_task(start_bot, model):
    alice = start_bot({"limits.personDailyTokens": 1000}).person("alice")
    model.default = [Say(usage=(400, 0, 0)), Call("irc_who")]
    alice.say("#chan", "bot: go")
    alice.expect("used up")
    assert own_tokens(alice) in range(1200, 3000)
    assert len(model.requests) <= 4


def test_calls_count_without_reported_usage(start_bot, model):
    alice = start_bot().person("alice", mode="+o")
    spend(alice, model, False)
    answered = own_tokens(alice)
    assert answered == pytest.approx(model.requests[0].size / 4, rel=0.5)
    model.script(Hang())
    alice.say("#chan", "bot: go")
    model.wait(2)
    alice.say("#chan", "bot: stop")
    idle(alice)
    stopped = own_tokens(alice)
    assert stopped > 1.8 * answered
    model.script(Say("A summary.", usage=False))
    alice.say("#chan", "@copilot compact")
    alice.expect("now a summary")
    assert own_tokens(alice) > stopped


def test_the_step_limit_holds_the_task(start_bot, model):
    alice = start_bot({"limits.steps": 3}).person("alice")
    model.default = Call("irc_who")
    alice.say("#chan", "bot: go")
    alice.expect("limit of 3 steps. Say @copilot resume")
    assert len(model.requests) == 3


def test_steady_events_outlast_the_silence_limit_but_not_the_time_limit(start_bot, model):
    alice = start_bot({"limits.silence": 1, "limits.seconds": 3}).person("alice")
    model.script(Say("word " * 16 + "END", rate=10), Say("word " * 100, rate=10))
    alice.say("#chan", "bot: go")
    alice.expect("END")
    alice.say("#chan", "bot: again")
    alice.expect("limit of 3 seconds")


def test_waiting_for_a_person_counts_toward_neither(start_bot, model):
    alice = start_bot({"limits.silence": 1, "limits.seconds": 2}).person("alice")
    request = ask(alice, model, "go", Call("irc_ask", question="Sure?", timeout=2.5))
    assert "Timed out" in request.tool_results[0]


def test_a_silent_model_is_given_up_and_the_next_request_works(start_bot, model):
    alice = start_bot({"limits.silence": 1}).person("alice")
    model.script(Hang())
    alice.say("#chan", "bot: go")
    alice.expect("silent for 1 seconds")
    ask(alice, model, "again")
    assert model.requests[0].hung_up


def test_the_queue_is_bounded(start_bot, model):
    bot, gate = start_bot({"limits.queue": 1, "limits.concurrent": 1}), Gate()
    alice, bob, carol = map(bot.person, ("alice", "bob", "carol"))
    model.script(Say([gate, "First."]), "Second.")
    for person in (alice, bob, carol):
        person.say("#chan", "bot: hi")
    carol.expect("carol: Too many requests")
    gate.open()
    carol.expect("bob: Second")
    assert len(model.requests) == 2


def test_only_so_many_tasks_run_at_once(start_bot, model):
    bot, gate = start_bot({"limits.concurrent": 2}, channels=("#a", "#b", "#c")), Gate()
    alice = bot.person("alice")
    model.default = Say([gate, "Done."])
    for channel in bot.channels:
        alice.say(channel, "bot: hi")
    model.wait(2)
    alice.sync()
    assert len(model.requests) == 2
    gate.open()
    wait_for(lambda: len(alice.heard) == 3)


def test_a_bot_that_answers_every_reply_is_left_alone(bot, model):
    other, alice = bot.person("otherbot"), bot.person("alice")
    for _round in range(5):
        other.say("#chan", "bot: and you?")
        other.expect("otherbot: OK")
    other.say("#chan", "bot: and you?")
    assert "otherbot" not in other.expect("two bots").text
    other.say("#chan", "bot: and you?")
    other.sync()
    assert len(model.requests) == 5
    alice.say("#chan", "what a racket")
    ask(other, model, "and now?")


def test_an_oversize_request_is_refused(start_bot, model):
    owner = start_bot(plugins=["String"]).person("owner")
    owner.say("#chan", "@echo [copilot ask [re s/./" + "x" * 200 + "/g " + "y" * 100 + "]]")
    owner.expect("over 16000 characters")
    assert model.requests == []
