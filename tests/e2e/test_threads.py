"""Commands mean the right thread, when several are at work in a channel."""

from harness import Call, Gate, Hang, Say, wait_for
from harness.talk import ASKS, ask, idle, status

OPEN = Call("read_url", url="http://127.0.0.1:1/")


def test_stop_and_status_mean_ones_own_and_an_op_can_name_another(bot, model):
    alice, bob, carol, owner = map(bot.person, ("alice", "bob", "carol", "owner"))
    model.default = Hang()
    for number, person in enumerate((alice, bob, carol), 1):
        person.say("#chan", f"bot: job of {person.nick}")
        model.wait(number)
    bob.sync()
    assert status(bob).startswith('bob: State: working (thinking) on "job of bob"')
    bob.say("#chan", "bot: stop")
    bob.expect("bob: Stopped")
    wait_for(lambda: "for bob" not in status(bob))
    owner.say("#chan", "@copilot stop")
    owner.expect("at work for alice, carol")
    owner.say("#chan", "@copilot stop Alice")
    owner.expect("owner: Stopped")
    wait_for(lambda: [each.hung_up for each in model.requests] == [True, True, False])
    owner.say("#chan", "@copilot stop all")
    wait_for(lambda: model.requests[2].hung_up)


def test_steering_goes_to_ones_own_task(bot, model):
    alice, bob, gate = bot.person("alice"), bot.person("bob"), Gate()
    model.script([Say([gate]), Call("irc_who")])
    alice.say("#chan", "bot: paint it")
    gate.wait()
    assert "make it red" in ask_aside(bob, model, "make it red")
    alice.say("#chan", "bot: make it blue")
    alice.sync()
    model.script("Painted.")
    gate.open()
    alice.expect("alice: Painted")
    assert "> make it blue" in model.requests[-1].text
    assert "> make it red" not in model.requests[-1].text


def ask_aside(person, model, text):
    model.script("Aside.")
    person.say("#chan", f"bot: {text}")
    person.expect(f"{person.nick}: Aside")
    return model.requests[-1].last_user


def test_an_op_can_deny_but_not_approve(bot, model):
    alice, carol = bot.person("alice"), bot.person("carol", mode="+o")
    bot.person("owner")
    model.script(OPEN, "Left it.")
    alice.say("#chan", "bot: go")
    carol.expect(ASKS)
    carol.say("#chan", "@copilot approve")
    carol.expect("carol: .*approver")
    carol.say("#chan", "@copilot deny")
    alice.expect("Left it")
    assert "Denied" in model.requests[-1].tool_results[0]


def test_more_continues_ones_own_answer(start_bot, model):
    bot = start_bot({"maxLines": 1})
    alice, bob = bot.person("alice"), bot.person("bob")
    for person in (alice, bob):
        model.script(f"{'word ' * 90}\n\nThe end for {person.nick}.")
        person.say("#chan", "bot: go")
        person.expect(f"{person.nick}: word")
        idle(person)
    alice.say("#chan", "bot: more")
    assert alice.expect("The end for").text.endswith("alice.")


def test_an_opt_out_takes_ones_words_out_of_every_thread(bot, model):
    alice, bob = bot.person("alice"), bot.person("bob")
    ask(alice, model, "my cat is called pineapple")
    assert "pineapple" in ask(bob, model, "and mine is mango").text
    alice.say("#chan", "@copilot optout")
    alice.expect("sees nothing")
    assert "pineapple" not in ask(bob, model, "whose cat?").text
