"""What people type when they have not read the manual."""

import re

from harness import Call, Gate, Hang, Say, ScriptedIrcd
from harness.talk import ASKS, ask, configure, idle, settled, texts

STOCK_GUARDS = {"supybot.abuse.flood.command": None, "supybot.abuse.flood.command.invalid": None}
LONG = "```\n" + "\n".join(f"line {number}" for number in range(1, 401)) + "\n```"
PASTE = ["Traceback:", '  File "a.py", line 1', "    f(x)", "KeyError: 'x'"]
QUOTED = "\n> ".join(["> why this crash?", *PASTE])


def test_following_the_hints_is_never_punished(start_bot, model):
    alice = start_bot(STOCK_GUARDS).person("alice")
    model.script(LONG, Hang())
    alice.say("#chan", "bot: count")
    for page in range(1, 21):
        alice.expect(rf"line {4 * page}$")
        alice.expect("more")
        alice.say("#chan", "@copilot more")
    alice.say("#chan", "bot: think")
    model.wait(2)
    for _ in range(40):
        alice.say("#chan", "@copilot approve")
    alice.say("#chan", "@copilot stop")
    alice.expect("Stopped")
    alice.say("#chan", "@ping")
    alice.expect("pong")
    assert sum("Only an approver" in text for text in texts(alice)) == 12


def test_more_cannot_flood(start_bot, running, model):
    server = running(ScriptedIrcd(members=["alice"]))
    start_bot(STOCK_GUARDS, servers=server, throttle=0.1)
    model.script(LONG)
    server.send(":alice!a@host PRIVMSG #chan :bot: count")
    server.expect(r"line 4\b")
    server.send(*[":alice!a@host PRIVMSG #chan :@copilot more"] * 50)
    server.send(*[f":n{n}!n@host{n} PRIVMSG #chan :@copilot more" for n in range(50)])
    server.send(":alice!a@host PRIVMSG #chan :bot: enough")
    server.expect("OK")
    assert len(server.heard) < 30


def test_a_paste_at_once_is_one_request(bot, model):
    alice = bot.person("alice")
    for target, question in [("#chan", "bot: why this crash?"), ("bot", "why this crash?")]:
        alice.send("\r\n".join(f"PRIVMSG {target} :{line}" for line in [question, *PASTE]))
        alice.expect("OK")
        idle(alice, target)
        assert model.requests[-1].last_user.endswith(QUOTED)
    assert sum("OK" in text for text in texts(alice)) == 2
    settled(bot)


def test_a_paste_may_look_like_commands_or_a_bridges_lines(bot, model):
    alice = bot.person("alice")
    lines = ["[Errno 13] what is this:", "[ERROR] denied", "@dataclass", "@@ -1,3 +1,4 @@", "end"]
    for target, name in [("#chan", "bot: "), ("bot", "")]:
        first, *rest = lines
        alice.send("\r\n".join(f"PRIVMSG {target} :{line}" for line in [name + first, *rest]))
        alice.say(target, "@ping")
        alice.expect("pong")
        alice.expect("OK")
        assert model.requests[-1].last_user.endswith("\n> ".join(lines))
    assert len(texts(alice)) == 4 + sum("AI agent" in text for text in texts(alice))


def test_a_bridges_people_do_not_paste_into_each_others_requests(bot, model):
    bridge = bot.person("bridge")
    bridge.send("PRIVMSG bot :[discord] <dana> see:\r\nPRIVMSG bot :[discord] <eve> other")
    assert "<eve>" not in model.wait(1).last_user


def test_a_slow_paste_restarts_a_request_that_has_said_nothing(bot, model):
    alice, bob = bot.person("alice"), bot.person("bob")
    ask(alice, model, "warm up")
    model.script(Hang(), "A missing key.")
    alice.say("#chan", "bot: why this crash?")
    model.wait(2)
    for line in [*PASTE[:2], "bob: not for the bot", *PASTE[2:]]:
        alice.say("#chan", line)
        bob.say("#chan", "chatter")
    alice.expect("A missing key")
    last = model.requests[-1]
    assert last.last_user.endswith(QUOTED)
    assert (last.text.count("why this crash"), len(model.requests)) == (1, 3)
    assert "cut short" not in last.text
    alice.say("#chan", "thanks")
    idle(alice)
    assert len(model.requests) == 3
    settled(bot)


def test_a_paste_steers_a_task_that_has_acted(bot, model):
    alice, gate = bot.person("alice"), Gate()
    ask(alice, model, "warm up")
    model.script(Call("irc_who"), [Say([gate]), Call("irc_channels")], "Seen.")
    alice.say("#chan", "bot: why this crash?")
    model.wait(3)
    alice.say("#chan", "KeyError: 'x'")
    alice.sync()
    gate.open()
    alice.expect("Seen")
    assert "> KeyError" in model.requests[-1].text
    assert model.requests[-1].text.count("why this crash") == 1


def test_a_pasted_password_is_left_out(bot, model):
    alice = bot.person("alice")
    alice.send("PRIVMSG #chan :bot: see this:\r\nPRIVMSG #chan :password=hunter2x")
    alice.expect("may hold a password")
    alice.expect("OK")
    assert "hunter2" not in model.requests[-1].text


def test_a_batch_whose_last_line_names_the_bot(start_bot, running, model):
    server = running(ScriptedIrcd(caps=("batch", "message-tags", "draft/multiline=max-bytes=4096")))
    start_bot({"supybot.protocols.irc.experimentalExtensions": True}, servers=server)
    lines = [f"@batch=m :a!a@host PRIVMSG #chan :{line}" for line in [*PASTE, "bot: why?"]]
    server.send(":a!a@host BATCH +m draft/multiline #chan", *lines, ":a!a@host BATCH -m")
    server.expect("OK")
    (request,) = model.requests
    assert request.last_user.endswith("\n> ".join([*PASTE, "why?"]))


def test_a_plain_line_answers_the_agents_question(bot, model):
    alice, bob = bot.person("alice"), bot.person("bob")
    model.script(Call("irc_ask", question="Which one?"), "Done.")
    alice.say("#chan", "bot: fix it")
    alice.expect("Which one")
    bob.say("#chan", "the red one")
    for line in ("bob: hush", "!weather", "@ping", "blue, I think"):
        alice.say("#chan", line)
    alice.expect("Done")
    assert model.requests[-1].tool_results[0].endswith("> blue, I think")


def test_a_matrix_reply_to_the_bot_is_a_request(bot, model):
    dana = bot.person("dana[m]")
    dana.say("#chan", '"<alice> @bot is it so?" <- I wonder too')
    dana.say("#chan", '"<bot> It is so..." <- why?')
    dana.expect("OK")
    (request,) = model.requests
    assert request.last_user.endswith('> why? (in reply to bot: "It is so...")')


def test_yes_and_no_decide_as_approve_and_deny_do(start_bot, model, project):
    owner = start_bot({"workspace.#chan": project}).person("owner")
    writes = [Call("create", path=str(project / name), file_text="x") for name in "ab"]
    model.script(Call("irc_ask", question="Sure?"), *writes, "Done.")
    owner.say("#chan", "bot: write")
    owner.expect("Sure")
    owner.say("#chan", "bot: yes")
    owner.expect(ASKS)
    assert model.requests[-1].tool_results[0].endswith("> yes")
    owner.say("#chan", "bot: Yes!")
    second = re.search(ASKS, owner.expect(ASKS).text)[1]
    owner.say("#chan", "bot: no")
    owner.expect(f"waiting until just now.*{second}")
    owner.say("#chan", f"bot: deny {second}")
    owner.expect("Done")
    assert [(project / name).exists() for name in "ab"] == [True, False]


def test_slips_and_sentences(start_bot, model):
    owner = start_bot(plugins=["Seen"]).person("owner")
    owner.say("bot", "copilot docter")
    owner.expect("Did you mean copilot doctor")
    owner.say("bot", "copilot usage #chan")
    owner.expect("Today in #chan")
    assert model.requests == []
    ask(owner, model, "seen this error before?")
    owner.say("bot", "nick robot")
    owner.expect_raw("^:bot!.* NICK :?robot")


def test_a_stranger_is_told_once_where_to_ask(start_bot, ircd, model):
    start_bot(channels=("#chan", "#hidden"))
    ircd.mode("#hidden", "+s")
    stranger = ircd.person("stranger")
    for line in ("hi, how do I [sort] this?", "hello?", "are you there"):
        stranger.say("bot", line)
    stranger.sync()
    assert texts(stranger) == ["I don't take your questions in private. Ask me in #chan."]
    assert model.requests == []


def test_the_owner_is_told_of_settings_that_mislead(bot, project):
    owner = bot.person("owner")
    never, locked = "I never run these.*: Misc.tell, Owner$", "workspace is set for every channel"
    configure(owner, "tools.commands", "Misc.ping Misc.tell Owner")
    owner.expect(never)
    configure(owner, "workspace", project, "#chan")
    owner.sync()
    assert not [text for text in texts(owner) if locked in text]
    configure(owner, "workspace", project)
    owner.expect(locked)
    owner.say("bot", "copilot doctor")
    owner.expect(never)
    owner.expect(locked)


def test_an_approvers_yes_to_their_own_talk_approves_nothing_for_another(bot, model):
    owner, alice = bot.person("owner"), bot.person("alice")
    model.script(Call("read_url", url="http://127.0.0.1:1/"), "Want an example?", "An example.")
    alice.say("#chan", "bot: go")
    waiting = re.search(ASKS, owner.expect(ASKS).text)[1]
    owner.say("#chan", "bot: what is a closure?")
    owner.expect("Want an example")
    owner.say("#chan", "bot: yes")
    owner.expect("owner: An example")
    owner.say("#chan", f"bot: deny {waiting}")
    owner.expect(f"Denied {waiting}")


def test_a_yes_approves_for_another_unless_several_are_waiting(bot, model):
    owner, ids = bot.person("owner"), []
    for nick in ("alice", "bob"):
        model.script(Call("read_url", url="http://127.0.0.1:1/"))
        bot.person(nick).say("#chan", "bot: go")
        ids.append(re.search(ASKS, owner.expect(ASKS).text)[1])
    owner.say("#chan", "bot: yes")
    owner.expect(f"Several are waiting.*{', '.join(ids)}")
