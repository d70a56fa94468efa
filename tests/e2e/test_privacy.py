"""Opting out."""

import itertools

import pytest
from harness import Call, Gate, Say, ScriptedIrcd
from harness.talk import ask

ALICE, CLOAKED = "alice!a@home", "alice!a@cloak"


@pytest.fixture
def server(running):
    return running(ScriptedIrcd(members=("alice", "bob", "bridge")))


@pytest.fixture
def seen(start_bot, server, model):
    """Starts a bot on `server`. Gives all that the model reads when bob asks it something."""
    start_bot(servers=server)
    numbers = itertools.count()

    def ask_bob():
        model.script(Call("irc_read"), token := f"done-{next(numbers)}")
        server.send(":bob!b@work PRIVMSG #chan :bot: look")
        server.expect(token)
        return model.requests[-1].text

    return ask_bob


def test_an_opt_out_holds_across_nicks_and_restarts(start_bot, model):
    bot = start_bot({"tools.commands": "Seen"}, plugins=["Seen"])
    alice, bob = bot.person("alice"), bot.person("bob")
    alice.say("#chan", "private thought one")
    alice.say("#chan", "@copilot optout")
    alice.expect("sees nothing")
    alice.say("#chan", "private thought two")
    alice.rename("alice2")
    alice.say("#chan", "private thought three")
    looks = [
        Call("irc_read"),
        *(Call("bot_command", command=f"seen {who}") for who in ("alice", "ALICE2", "al*2")),
    ]
    assert all("opted out" in result for result in ask(bob, model, "look", looks).tool_results[1:])
    bot.kill()
    bot.start()
    alice.say("#chan", "private thought four")
    alice.say("#chan", "bot: private thought five")
    alice.expect("alice2: You have opted out.*copilot optin")
    alice.say("bot", "private thought six")
    alice.expect("You have opted out", target="alice2")
    alice.say("#chan", "@copilot optin")
    alice.say("#chan", "a public thought")
    assert "a public thought" in ask(bob, model, "again", Call("irc_read")).text
    assert not [request for request in model.requests if "private thought" in request.text]


def test_an_opt_out_reaches_requests_that_already_wait(bot, model):
    alice, bob, carol, gate = bot.person("alice"), bot.person("bob"), bot.person("carol"), Gate()
    model.script(Say([gate, "First."]), "Second.")
    bob.say("#chan", "bot: slow")
    gate.wait()
    alice.say("#chan", "private thought")
    alice.say("#chan", "bot: private question")
    carol.say("#chan", "bot: next")
    alice.say("#chan", "@copilot optout")
    alice.expect("sees nothing")
    gate.open()
    carol.expect("carol: Second")
    assert "private" not in model.requests[-1].last_user
    assert len(model.requests) == 2


def test_no_backlog_collects_nothing(start_bot, model):
    alice = start_bot({"backlogLines": 0}).person("alice")
    alice.say("#chan", "chatter")
    request = ask(alice, model, "hi")
    assert "chatter" not in request.text
    assert "irc_read" not in request.tool_names
    assert (
        "chatter"
        not in ask(alice, model, "peek", Call("irc_read", channel="#chan"), target="bot").text
    )


def test_on_a_shared_gateway_others_opt_in_only_for_themselves(bot, model):
    alice, carol = bot.person("alice", ident="web"), bot.person("carol", ident="web")
    alice.say("#chan", "@copilot optout")
    alice.expect("sees nothing")
    carol.say("#chan", "@copilot optin")
    carol.expect("until you disconnect.*log in to services or register")
    alice.say("#chan", "private thought one")
    alice.quit()
    alice = bot.person("alice", ident="web")
    alice.say("#chan", "private thought two")
    carol.say("#chan", "a public thought")
    text = ask(carol, model, "look", Call("irc_read")).text
    assert "a public thought" in text
    assert "private thought" not in text
    alice.say("bot", "user register alice hunter2")
    alice.say("#chan", "@copilot optin")
    alice.expect("From now on the model can see")
    alice.quit()
    ask(bot.person("alice", ident="web"), model, "am I in?")


def test_an_opt_out_follows_every_kind_of_new_host(server, seen):
    changes = [
        [":{old} CHGHOST a {host}"],
        [":{old} QUIT :Changing host", ":{new} JOIN #chan"],
        [":{old} PART #chan", ":{new} JOIN #chan"],
        [":{old} QUIT :Ping timeout", ":{new} JOIN #chan"],
        [":{old} ACCOUNT alice", "@account=alice :phone!p@away PRIVMSG #chan :private thought"],
    ]
    server.send(f":{ALICE} PRIVMSG #chan :@copilot optout")
    server.expect("sees nothing")
    old = ALICE
    for number, lines in enumerate(changes):
        new = old if "ACCOUNT" in lines[0] else f"alice!a@cloak{number}"
        server.send(*(line.format(old=old, new=new, host=f"cloak{number}") for line in lines))
        server.send(f":{new} PRIVMSG #chan :private thought {number}")
        old = new
    server.send(f":{old} QUIT :Bye", ":alice!other@place JOIN #chan")
    server.send(":alice!other@place PRIVMSG #chan :a public thought")
    text = seen()
    assert "a public thought" in text
    assert "private thought" not in text


@pytest.mark.parametrize(
    "lines",
    [
        [f":{ALICE} CHGHOST a cloak"],
        [f":{ALICE} QUIT :Changing host", f":{CLOAKED} JOIN #chan"],
        [f":{ALICE} CHGHOST a cloak", f":{CLOAKED} QUIT :*.net *.split", f":{CLOAKED} JOIN #chan"],
    ],
    ids=["chghost", "rejoin", "netsplit"],
)
def test_the_same_connection_keeps_its_history_and_undoes_its_opt_out(server, seen, model, lines):
    model.script("Noted.", "That one.")
    server.send(f":{ALICE} PRIVMSG bot :remember pineapple")
    server.expect("Noted")
    server.send(f":{ALICE} PRIVMSG bot :opt out", *lines)
    # A replayed line shows where she was, not where she is.
    server.send("BATCH +h chathistory #chan", f"@batch=h :{ALICE} PRIVMSG #chan :bot: ping")
    server.send("BATCH -h", f":{CLOAKED} PRIVMSG bot :what fruit?")
    server.expect("You have opted out")
    server.send(f":{CLOAKED} PRIVMSG bot :opt in", f":{CLOAKED} PRIVMSG bot :what fruit?")
    server.expect("From now on the model can see")
    server.expect("That one")
    assert "pineapple" in model.requests[-1].text


def test_someone_behind_a_bridge_can_opt_out(server, seen):
    def relay(*lines, bridge="bridge!b@bridge"):
        server.send(*(f":{bridge} PRIVMSG #chan :{line}" for line in lines))

    forms = {
        "dana": "<dana> @copilot optout",
        "erin": "[discord] <\x0304e\u200brin\x0f> @copilot optout",
        "fay": "<fay> bot: opt out",
    }
    for name, line in forms.items():
        relay(f"<{name}> private thought", line)
        server.expect(f"sees nothing that {name} says through bridge")
        relay(f"[discord] <{name.title()}> private thought", f"\x01ACTION <{name}> private\x01")
    relay("<dana> @bot a private question")
    server.expect("You have opted out")
    relay("<dana> @copilot optin", bridge="mallory!m@elsewhere")
    relay("<gil> @copilot optin", "<gil> a public thought", "[dana] <b> is private")
    relay("<dana> private thought", bridge="bridge!b@moved")
    relay("<fay> bot: opt in", "<fay> back again")
    text = seen()
    assert "a public thought" in text
    assert "back again" in text
    assert not [
        word for word in ("private thought", "private question", "> private") if word in text
    ]
    assert "is private" not in text
