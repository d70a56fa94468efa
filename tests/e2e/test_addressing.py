"""Which lines reach the model, and which stay Limnoria's."""

from harness import ScriptedIrcd, wait_for
from harness.talk import ask, configure, files_holding, idle, rows, texts

ALICE = "alice!a@host.test"


def requests_made(model):
    return [request.last_user.partition("\n> ")[2] for request in model.requests]


def test_prose_reaches_the_model_unchanged(bot, model):
    owner = bot.person("owner")
    prompts = [
        *("part of this is wrong", "quit being silly", 'why does "x[0] fail?', "help me decide"),
        *(
            "tell me about [ping]",
            "user list is empty, why",
            "list the planets",
            "config file for nginx?",
            "echoes? é漢😀",
        ),
    ]
    for prompt in prompts:
        ask(owner, model, prompt)
    assert requests_made(model) == prompts
    assert not [text for text in texts(owner) if "Error" in text]


def test_mentions_as_people_type_them(bot, model):
    owner = bot.person("owner")
    for line in (
        "\x02\x0304BOT\x0f, one",
        "ask @bot two",
        "\x01ACTION pokes @bot\x01",
        "@bot four",
    ):
        owner.say("#chan", line)
        owner.expect("OK")
        idle(owner)
    assert requests_made(model) == ["one", "ask @bot two", "/me pokes @bot", "four"]


def test_commands_stay_commands(bot, model):
    owner = bot.person("owner")
    for target, line, reply in [
        ("#chan", "bot: ping", "pong"),
        ("#chan", "@echo hi @bot", "^hi @bot"),
        ("#chan", "bot: echo two words", "^two words"),
        ("#chan", "bot: help ping", "Checks to see"),
        ("#chan", "bot: help copilot enable", "Switches the agent on"),
        ("#chan", "bot: list Copilot", "copilot abort"),
        ("#chan", "bot: copilot status", "State: idle"),
        ("bot", "whoami", "^owner"),
        ("bot", "config nick", "bot"),
        ("bot", "load Math", "succeeded"),
        ("#chan", "bot: config channel plugins.Copilot.maxLines 5", "succeeded"),
        ("#chan", "@copilot help", "Say bot: and a question.*@copilot more.*@help Copilot <name>"),
        ("#chan", "@help Copilot stop", "Ends your task"),
    ]:
        owner.say(target, line)
        owner.expect(reply)
    owner.join("#ops")
    owner.say("#chan", "bot: join #ops")
    owner.expect_raw("^:bot!.* JOIN :?#ops")
    assert model.requests == []


def test_no_command_becomes_ambiguous(start_bot):
    owner = start_bot(plugins=["Status"]).person("owner")
    for line, reply in [
        ("@status", "I am connected"),
        ("@more", "haven't asked"),
        ("@enable x", "wasn't disabled"),
    ]:
        owner.say("#chan", line)
        assert "available in" not in owner.expect(reply).text


def test_lines_that_only_look_like_mentions_cause_no_call(bot, model):
    alice, owner, troll = bot.person("alice"), bot.person("owner"), bot.person("troll")
    owner.say("bot", "admin ignore add troll!*@*")
    owner.expect("succeeded")
    alice.say("#chan", "robotics")
    alice.say("#chan", "bot_away: hi")
    alice.do("NOTICE #chan :bot: hi")
    alice.say("bot", "\x01VERSION\x01")
    troll.say("#chan", "bot: answer me")
    troll.say("#chan", "troll chatter")
    troll.say("bot", "answer me")
    owner.say("#chan", "@echo bot: an echo of my own")
    request = ask(alice, model, "hello")
    assert model.requests == [request]
    assert "troll" not in request.text


def test_a_bot_named_copilot(start_bot, model):
    op = start_bot(nick="copilot", enabled=False).person("alice", mode="+o")
    op.say("#chan", "copilot: enable")
    op.expect("An AI model now reads")
    op.say("#chan", "copilot: status")
    op.expect("State: idle")
    op.say("#chan", "@copilot clear up this confusion")
    op.expect("OK")
    assert requests_made(model) == ["clear up this confusion"]


def test_ask_takes_its_text_as_typed(bot, model):
    alice = bot.person("alice")
    alice.say("#chan", '@copilot ask why does "x[0] fail?')
    alice.expect("OK")
    assert requests_made(model) == ['why does "x[0] fail?']


def test_passwords_reach_neither_model_nor_disk(bot, model):
    alice = bot.person("alice")
    alice.say("bot", "identify alice hunter2")
    alice.expect("Error")
    alice.say("bot", "identfy alice hunter2")
    alice.expect("may hold a password")
    alice.say("#chan", "msg nickserv identify hunter2")
    assert "hunter2" not in ask(alice, model, "hi").text
    assert len(model.requests) == 1
    assert files_holding(bot.directory, "hunter2") == []


def test_it_is_off_until_a_real_op_enables_it(start_bot, model):
    bot = start_bot(enabled=False)
    op, bob = bot.person("alice", mode="+o"), bot.person("bob")
    bob.say("#chan", "said while off")
    bob.say("#chan", "bot: hello")
    bob.expect("not a valid command")
    bob.say("bot", "hello")
    bob.expect("not a valid command")
    bob.say("#chan", "@copilot enable")
    bob.expect("Only an op")
    assert bot.children() == []
    op.say("bot", "copilot enable #chan")
    assert "@copilot optout" in bob.expect("An AI model now reads").text
    assert "while off" not in ask(bob, model, "hi").text
    bob.say("#chan", "said while on")
    op.say("#chan", "@copilot disable")
    op.expect("now off")
    op.say("#chan", "@copilot enable")
    op.expect("An AI model")
    assert "while on" not in ask(bob, model, "hi").text


def test_the_setting_switches_it_like_the_commands(start_bot, model):
    owner = start_bot(enabled=False).person("owner")
    configure(owner, "enabled", True, "#chan")
    owner.expect("An AI model now reads")
    ask(owner, model, "hi")
    configure(owner, "allow", "nobody", "#chan")
    owner.say("#chan", "@copilot enable")
    owner.expect("locked me off")


def test_allow_and_anticapabilities(start_bot, model):
    bot = start_bot({"approvers": "dev"}, users={"member": [], "dev": [], "banned": ["-copilot"]})
    owner = bot.person("owner")
    ladder = [
        ("everyone", bot.person("stranger")),
        ("registered", bot.person("member")),
        ("voiced", bot.person("voice", mode="+v")),
        ("ops", bot.person("chanop", mode="+o")),
        ("approvers", bot.person("dev")),
    ]
    banned = bot.person("banned")
    banned.say("#chan", "bot: hi")
    banned.say("#chan", "banned chatter")
    banned.expect("banned: The bot's admins have turned me off for you")
    for (_level, below), (level, person) in zip(ladder, ladder[1:], strict=False):  # noqa: RUF007
        configure(owner, "allow", level, "#chan")
        below.say("#chan", "bot: hi")
        below.expect(f"{below.nick}: Here I only answer")
        assert "banned" not in ask(person, model, "hi").text
    assert len(model.requests) == 4


def test_who_may_ask_in_private(start_bot, ircd, model):
    bot = start_bot(users={"known": []})
    owner, member = ircd.person("owner"), bot.person("member")
    outsider, known = ircd.person("outsider"), ircd.person("known")
    for policy, admitted, refused in [
        ("members", [member, owner], [outsider, known]),
        ("registered", [known], [member]),
        ("everyone", [outsider], []),
        ("nobody", [], [owner, bot.person("other")]),
    ]:
        configure(owner, "directMessages", policy)
        for person in admitted:
            ask(person, model, "hello there", target="bot")
        for person in refused:
            person.say("bot", "hello there")
            person.expect("in private. Ask me in #chan")
    assert len(model.requests) == 4


def test_replayed_history_causes_no_call(start_bot, running, model):
    server = running(ScriptedIrcd())
    start_bot(servers=server)
    for kind in ("chathistory", "znc.in/playback"):
        server.send(
            f":irc.test BATCH +h {kind} #chan",
            f"@batch=h :{ALICE} PRIVMSG #chan :bot: old mention",
            f"@batch=h :{ALICE} PRIVMSG #chan :@copilot ask old command",
            f"@batch=h :{ALICE} PRIVMSG #chan :old chatter",
            ":irc.test BATCH -h",
        )
    server.send(
        "@time=2020-01-02T12:00:00.000Z :bot!limnoria@bot.test JOIN #chan",
        f"@time=2020-01-02T09:00:00.000Z :{ALICE} PRIVMSG #chan :bot: old, from a bouncer",
        f"@time=2020-01-02T12:00:01.000Z :{ALICE} PRIVMSG #chan :bot: new",
    )
    server.expect("OK")
    assert requests_made(model) == ["new"]
    assert "old" not in model.requests[0].last_user


def test_a_multiline_batch_is_one_prompt_and_an_answer_is_one_batch(start_bot, running, model):
    caps = ("batch", "message-tags", "draft/multiline=max-bytes=4096,max-lines=10")
    server = running(ScriptedIrcd(caps=caps))
    start_bot({"supybot.protocols.irc.experimentalExtensions": True}, servers=server)
    model.script("```\none\ntwo\nthree\n```")
    server.send(
        f"@msgid=m1 :{ALICE} BATCH +m draft/multiline #chan",
        f"@batch=m :{ALICE} PRIVMSG #chan :bot: quit being silly and fix",
        f"@batch=m :{ALICE} PRIVMSG #chan :def f(",
        f"@batch=m;draft/multiline-concat :{ALICE} PRIVMSG #chan :x):",
        f"@batch=m :{ALICE} PRIVMSG #chan :  pass",
        f":{ALICE} BATCH -m",
    )
    opening = server.expect(r"BATCH \+\S+ draft/multiline :?#chan")
    server.expect("BATCH :?-")
    assert opening.tags["+draft/reply"] == "m1"
    assert [line.tags["batch"] for line in server.heard[1:]] == [opening.params[0][1:]] * 3
    assert requests_made(model) == ["quit being silly and fix\n> def f(x):\n>   pass"]


def test_commands_with_passwords_work_in_private(start_bot, model):
    owner = start_bot(plugins=["Network"]).person("owner")
    for line in (
        "user set secure hunter2 True",
        "user set password hunter2 new",
        "connect test host:1 hunter2",
    ):
        owner.say("bot", line)
        assert owner.expect().command == "NOTICE"
    assert model.requests == []


def test_a_channel_is_told_once_however_it_was_enabled(start_bot, ircd):
    bot = start_bot({"enabled": True})
    owner = bot.person("owner", "#new")
    owner.say("bot", "join #new")
    owner.expect("An AI model now reads", target="#new")
    wait_for(lambda: len(rows(bot, "announced")) == 2)
    bot.restart()
    owner.say("#chan", "@ping")
    owner.sync()
    assert sum("An AI model" in text for text in texts(owner)) == 1


def test_a_channel_with_a_capital_beyond_ascii(start_bot, model):
    alice = start_bot(channels=("#Éire",), enabled=False).person("alice", mode="+o")
    alice.say("#Éire", "@copilot enable")
    alice.expect("An AI model")
    assert ask(alice, model, "hi", target="#Éire").last_user.endswith("> hi")


def test_a_bot_named_copilot_keeps_limnorias_more(start_bot):
    alice = start_bot(nick="copilot", enabled=False).person("alice")
    alice.say("#chan", "copilot: apropos e")
    alice.expect("Admin capability")
    alice.say("#chan", "copilot: more")
    assert "Error" not in alice.expect().text
