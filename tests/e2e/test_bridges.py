"""People behind a bridge."""

import pytest
from harness import Call, Hang, ScriptedIrcd
from harness.talk import ask, idle, texts

LISTED = {"relays": "bridge"}
CODE = "```\n" + "\n".join(f"line {number}" for number in range(1, 9)) + "\n```"


@pytest.fixture
def bot(start_bot):
    return start_bot(LISTED)


@pytest.fixture
def bridge(bot):
    return bot.person("bridge")


def test_they_are_asked_and_answered_by_their_own_names(bot, bridge, model):
    bot.person("alice")
    for line, nick in [
        ("<dana> bot: one", "dana"),
        ("[discord] <\x0304e\u200brin\x0f> bot, two", "erin"),
        ("<!Fay Wray> ask @bot three", "Fay_Wray"),
        ("\x01ACTION <gil> pokes @bot\x01", "gil"),
        ("<alice> bot: five", "alice/bridge"),
    ]:
        bridge.say("#chan", line)
        bridge.expect(rf"^\[AI\] {nick}: OK")
        assert f"Request from {nick}" in model.requests[-1].last_user


def test_each_has_a_thread_of_their_own(bridge, model):
    model.script(Hang(), "Here is yours.")
    bridge.say("#chan", "<dana> bot: a slow one")
    model.wait()
    bridge.say("#chan", "<erin> bot: a quick one")
    bridge.expect(r"^\[AI\] erin: Here is yours")
    assert not model.requests[0].hung_up


def test_the_background_names_them_and_quotations_are_no_mentions(bot, bridge, model):
    for line in ("<dana> my disk is full", "<erin> <dana> @bot hi", "<gil> > @bot hi"):
        bridge.say("#chan", line)
    bridge.say("#chan", '<gil> "<dana> @bot hi" <- me too')
    background = ask(bot.person("alice"), model, "hi").last_user
    assert len(model.requests) == 1
    assert "bridge" not in background
    assert any("dana" in line and "disk is full" in line for line in background.splitlines())


def test_they_have_none_of_the_bridges_authority(start_bot, model):
    settings = {
        "relays": "*!*owner@*",
        "tools.commands": "Utilities.echo",
        "allow.#inner": "voiced",
    }
    bot = start_bot(
        {**settings, "supybot.reply.error.inPrivate": True}, channels=("#chan", "#inner")
    )
    bridge, namesake = bot.person("owner", mode="+o"), bot.person("dana", "#inner", mode="+o")
    for line, refusal in [("@copilot disable", "Only an op"), ("@copilot approve", "Only an appr")]:
        bridge.say("#chan", f"<dana> {line}")
        bridge.expect(f"^dana: Error: {refusal}", target="#chan")
        bridge.say("#chan", line)
        bridge.expect(refusal)
    bridge.say("#inner", "<dana> bot: hi")
    bridge.expect("Here I only answer people with voice")
    model.script(
        Call("irc_send", target="dana", text="psst"),
        Call("bot_command", command="echo $nick"),
        "End",
    )
    bridge.say("#chan", "<dana> bot: tell me in private")
    bridge.expect("dana: End")
    assert "relayed/dana" in model.requests[-1].tool_results[-1]
    namesake.sync()
    assert not [each for each in namesake.heard if each.target == "dana"]


def test_they_page_stop_and_answer_for_themselves(bridge, model):
    model.script(CODE, Call("irc_ask", question="Which one?"), Hang())
    bridge.say("#chan", "<dana> bot: code")
    bridge.expect("line 4$")
    bridge.expect("more")
    bridge.say("#chan", "<dana> @copilot more")
    bridge.expect("line 8")
    bridge.say("#chan", "<dana> bot: fix it")
    bridge.expect("dana: Which one")
    bridge.say("#chan", "<erin> the red one")
    bridge.say("#chan", "<dana> erin: not yours")
    bridge.say("#chan", "<dana> the blue one")
    model.wait(3)
    assert model.requests[-1].tool_results[-1].endswith("> the blue one")
    for line, reply in [
        ("<erin> @copilot status", "^erin: State: .* for dana"),
        ("<erin> bot: stop", "^erin: Error: Only the asker"),
        ("<dana> bot: stop", "^dana: Stopped"),
    ]:
        bridge.say("#chan", line)
        bridge.expect(reply)


def test_neither_flag_nor_pace_nor_anothers_limit_silences_them(start_bot, running):
    server = running(ScriptedIrcd())
    settings = {"limits.perMinute": 1, "supybot.abuse.flood.command": None}
    start_bot({**LISTED, **settings}, servers=server)
    for number in range(7):
        server.send(f"@bot :bridge!b@host PRIVMSG #chan :<p{number}> bot: hi")
        server.expect(f"p{number}: OK")
        server.send(f"@bot :r{number}/matrix!b@host PRIVMSG #chan :bot: hi")
        server.expect(f"r{number}/matrix: OK")
    for number in range(14):
        server.send(f"@bot :bridge!b@host PRIVMSG #chan :<p{number}> @copilot status")
        server.expect(f"p{number}: State")
    server.send("@bot :bridge!b@host PRIVMSG #chan :<P0> bot: again")
    server.expect("P0: I take 1 requests a minute from each person")


@pytest.mark.parametrize("settings", [LISTED, {}])
def test_an_opt_out_withdraws_her_request(start_bot, model, settings):
    bot = start_bot(settings)
    bridge = bot.person("bridge")
    model.script(Hang())
    bridge.say("#chan", "<dana> @bot my secret")
    model.wait(1)
    bridge.say("#chan", "<dana> @copilot optout")
    bridge.expect("sees nothing")
    idle(bridge)
    bridge.say("#chan", "<dana> another secret")
    bridge.say("#chan", "<erin> @bot hi")
    bridge.expect("OK")
    assert "secret" not in model.requests[-1].text


def test_an_op_lists_the_bridge_and_earlier_opt_outs_hold(start_bot, model):
    bot = start_bot(users={"alice": ["#chan,op"]})
    alice, bridge = bot.person("alice"), bot.person("bridge")
    bridge.say("#chan", "<dana> @copilot optout")
    bridge.say("#chan", "<erin> bot: unheard")
    alice.say("#chan", "@config channel plugins.Copilot.relays bridge@host")
    alice.expect("is no nick")
    alice.say("#chan", "@config channel plugins.Copilot.relays Bridge")
    alice.expect("succeeded")
    for line, reply in [("bot: hi", "opted out"), ("bot: opt in", "can see"), ("bot: hi", "OK")]:
        bridge.say("#chan", f"<dana> {line}")
        bridge.expect(f"dana: .*{reply}")
    assert len(model.requests) == 1


def test_an_ignore_covers_one_of_them_or_the_whole_bridge(bot, bridge, model):
    owner = bot.person("owner")
    for mask, name in [("troll!*@*", "troll"), ("bridge!*@*", "dana")]:
        owner.say("bot", f"admin ignore add {mask}")
        owner.expect("succeeded")
        for line in ("bot: ignored", "@copilot status", "ignored chatter"):
            bridge.say("#chan", f"<{name}> {line}")
    assert "ignored" not in ask(owner, model, "hi").text
    assert not [text for text in texts(owner) if text.startswith(("troll", "dana"))]
