"""Being muted, quiet lists, and what unloading keeps and restores."""

import pytest
from harness import Call, Hang, ScriptedIrcd, wait_for
from harness.scripted_ircd import ISUPPORT
from harness.talk import ask, rows, texts

OPTION = "irc.getRealIrc().driver.conn.getsockopt(6, 1)"


def test_moderation_stops_the_work_and_refuses_more_until_it_is_lifted(start_bot, ircd, model):
    bot = start_bot({"alertChannel": "#alerts"}, channels=("#chan", "#alerts"), enabled=["#chan"])
    alice, bob = bot.person("alice"), bot.person("bob", mode="+v")
    model.script(Hang())
    alice.say("#chan", "bot: think hard")
    wait_for(lambda: model.requests)
    ircd.mode("#chan", "+m-o bot")
    alice.expect("can't speak in #chan", target="alice")
    wait_for(lambda: model.requests[0].hung_up)
    for _ in range(3):
        bob.say("#chan", "bot: hello?")
    bob.expect("can't speak in #chan", target="bob")
    bob.sync()
    assert [message.target for message in bob.heard] == ["#alerts", "bob"]
    assert len(model.requests) == 1
    ircd.mode("#chan", "+v bot")
    ask(bob, model, "and now?")


def test_a_muted_bot_makes_its_announcement_once_it_has_a_voice(start_bot, ircd):
    bot = start_bot(enabled=False)
    op = bot.person("alice", mode="+o")
    ircd.mode("#chan", "+m-o bot")
    op.say("#chan", "@copilot enable")
    bot.wait_log("I am muted")
    bot.restart()
    ircd.mode("#chan", "+v bot")
    op.expect("An AI model now reads")
    op.sync()
    bot.restart()
    op.sync()
    assert sum("An AI model" in text for text in texts(op)) == 1


def test_a_plans_steps_each_get_a_line_if_there_is_room(start_bot, model):
    alice = start_bot({"maxLines": 8}).person("alice")
    steps = [f"{number}. Do the next thing that has to be done." for number in range(1, 8)]
    model.script("\n".join(["This is how I would do it:", *steps]))
    alice.say("#chan", "bot: how?")
    alice.expect(r"7\. ")
    assert texts(alice)[-7:] == steps


def test_a_mute_that_the_bot_cannot_foresee_costs_one_answer(bot, ircd, model):
    alice = bot.person("alice")
    ircd.oper.join("#chan")
    ircd.mode("#chan", "+M")
    model.script("Unseen.")
    ircd.oper.say("#chan", "bot: hi")
    ircd.oper.expect("can't speak in #chan")
    ircd.oper.say("#chan", "bot: hello?")
    ircd.oper.sync()
    assert len(model.requests) == 1
    ircd.mode("#chan", "-M")
    ask(alice, model, "and now?")


def test_a_mute_with_an_exception_does_not_silence_the_bot(start_bot, inspircd, model):
    alice = start_bot(servers=inspircd).person("alice", mode="+v")
    inspircd.mode("#chan", "+be-o m:*!*@* m:bot!*@* bot")
    alice.say("#chan", "bot: hi")
    alice.expect("please ask again", target="#chan")
    alice.sync()
    assert not model.requests
    ask(alice, model, "hi")


@pytest.mark.parametrize(("server", "mode"), [("inspircd", "g"), ("ircd", "b")])
def test_private_lines_that_bounce(start_bot, request, model, server, mode):
    bot = start_bot(servers=request.getfixturevalue(server))
    owner, bob = bot.person("owner"), bot.person("bob")
    owner.do(f"MODE owner +{mode}")
    owner.say("bot", "hello there")
    bot.wait_log("The server refuses my lines")
    owner.do(f"MODE owner -{mode}")
    owner.say("bot", "are you there?")
    owner.expect("please ask again")
    assert len(model.requests) == 1
    bob.sync()
    ask(owner, model, "and now?", target="bot")
    assert "refused" not in " ".join(texts(bob))


def test_someone_quieted_cannot_have_the_agent_post_there(start_bot, running, model):
    server = running(
        ScriptedIrcd(isupport=(*ISUPPORT, "CHANMODES=eIbq,k,flj,imnpstz"), quiets=["alice!*@*"])
    )
    start_bot(
        {"directMessages": "everyone"},
        servers=server,
        channels=("#chan", "#off"),
        enabled=["#chan"],
    )
    server.expect(r"^MODE #chan :?\+q")
    server.send(":alice!a@host.test JOIN #chan")
    for step in ("refused", "posted"):
        model.script(Call("irc_send", target="#chan", message=f"To be {step}."), f"Was {step}.")
        server.send(":alice!a@host.test PRIVMSG bot :post this in #chan")
        server.expect(f"Was {step}")
        server.send(":op!o@op.test MODE #chan -q alice!*@*")
    assert "the asker may speak" in model.requests[1].tool_results[0]
    (posted,) = [message.text for message in server.heard if "To be" in message.text]
    assert "posted" in posted
    assert not [message for message in server.messages if message.params == ["#off", "+q"]]


def test_more_survives_a_reload_an_unload_and_a_restart(start_bot, model):
    bot = start_bot({"maxLines": 1})
    alice, owner = bot.person("alice"), bot.person("owner")

    def command(*lines):
        for line in lines:
            owner.say("bot", line)
            owner.expect("succeeded")

    model.script("```\nrow1\nrow2\nrow3\nrow4\nrow5\n```")
    alice.say("#chan", "bot: rows")
    alice.expect("row1")
    for row, interrupt in (
        ("row2", lambda: command("reload Copilot")),
        ("row3", lambda: command("unload Copilot", "load Copilot")),
        ("row4", bot.restart),
    ):
        interrupt()
        alice.say("#chan", "@copilot more")
        alice.expect(row)
    assert not rows(bot, "remainders")


def test_unloading_restores_the_sockets_option(start_bot, model):
    owner = start_bot(plugins=["Debug"]).person("owner")

    def option():
        owner.say("bot", f'debug eval "{OPTION}"')
        return owner.expect("^[01]$").text

    ask(owner, model, "hi")
    assert option() == "1"
    owner.say("bot", "unload Copilot")
    owner.expect("succeeded")
    assert option() == "0"
