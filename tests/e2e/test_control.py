"""Steering and stopping a task, and its signs of life."""

import pytest
from harness import Call, Gate, Hang, Say, wait_for
from harness.talk import ask, idle, status, texts


def test_the_asker_steers_and_others_queue(bot, model):
    alice, bob, gate = bot.person("alice"), bot.person("bob"), Gate()
    model.script([Say([gate]), Call("irc_who")], "Blue it is.", "Your turn, bob.")
    alice.say("#chan", "bot: paint it")
    gate.wait()
    alice.say("#chan", "bot: make it blue")
    bob.say("#chan", "bot: me next")
    bob.sync()
    gate.open()
    bob.expect("Your turn")
    assert model.requests[1].last_user.endswith("> make it blue")
    assert "me next" not in model.requests[1].text
    assert len(model.requests) == 3


def test_a_typed_line_does_not_steer_a_task_that_nobody_typed(bot, model):
    alice, gate = bot.person("alice"), Gate()
    model.script([Say([gate]), Call("irc_who")], "First.", "Second.")
    alice.say("#chan", "@echo [copilot ask a trigger's words]")
    gate.wait()
    alice.say("#chan", "bot: my own words")
    wait_for(lambda: "1 in the queue" in status(alice))
    gate.open()
    alice.expect("Second")
    assert "my own words" not in model.requests[1].last_user


def test_words_too_late_to_steer_are_answered_next(bot, model):
    alice, gate = bot.person("alice"), Gate()
    model.script(Say([gate, "Red."]), "Blue then.")
    alice.say("#chan", "bot: paint it")
    gate.wait()
    alice.say("#chan", "bot: make it blue")
    alice.sync()
    gate.open()
    alice.expect("Blue then")
    assert texts(alice) == ["[AI] alice: Red.", "[AI] alice: Blue then."]


@pytest.mark.parametrize("how", ["bot: stop", "@copilot stop", "@copilot disable", "kick", "part"])
def test_stopping_ends_the_call_and_drops_unsent_lines(start_bot, model, how):
    bot = start_bot({"maxLines": 20}, throttle=0.3)
    alice, op = bot.person("alice"), bot.person("owner", mode="+o")
    model.script(Hang("```\n" + "".join(f"row {n}\n" for n in range(15))))
    alice.say("#chan", "bot: go")
    alice.expect("row 0")
    if how == "kick":
        op.do("KICK #chan bot")
    else:
        op.say("#chan", "@part" if how == "part" else how)
    wait_for(lambda: model.requests[0].hung_up)
    if how in ("kick", "part"):
        op.say("bot", "join #chan")
        wait_for(lambda: sum(m.command == "JOIN" and m.nick == "bot" for m in op.messages))
    elif "disable" in how:
        op.say("#chan", "@copilot enable")
    request = ask(alice, model, "something new")
    assert "cut short" in request.last_user
    assert sum("row" in text for text in texts(alice)) < 6


def test_only_the_asker_or_an_op_stops(bot, model):
    alice, bob = bot.person("alice"), bot.person("bob")
    model.script(Call("irc_ask", question="Sure?"))
    alice.say("#chan", "bot: go")
    alice.expect("Sure")
    bob.say("#chan", "bot: stop")
    bob.expect("Only the asker or an op")
    alice.rename("alice2")
    alice.say("#chan", "bot: stop")
    alice.expect("Stopped")
    idle(alice)
    assert ask(bob, model, "stop").last_user.endswith("> stop")
    assert len(model.requests) == 2


def test_a_talkative_task_does_not_flood_or_hide_its_answer(bot, model):
    alice = bot.person("alice")
    ask(alice, model, "go", *([f"Remark {n}.", Call("irc_read", limit=n + 1)] for n in range(8)))
    assert [text[-9:] for text in texts(alice) if "Remark" in text] == ["Remark 0.", "Remark 1."]


def test_stopping_drops_what_a_tool_was_sending_elsewhere(start_bot, model):
    alice = start_bot(throttle=0.3).person("alice")
    model.script([Call("irc_send", target="alice", message=f"note {n}") for n in range(5)], Hang())
    alice.say("#chan", "bot: go")
    model.wait(2)
    alice.say("#chan", "bot: stop")
    ask(alice, model, "something new", target="bot")
    assert sum("note" in text for text in texts(alice)) < 5


def test_a_remark_is_not_taken_for_the_answer(bot, model):
    alice = bot.person("alice")
    model.script(["Let me check that.", Call("irc_who")])
    model.default = Say()
    alice.say("#chan", "bot: go")
    alice.expect("empty answer")
