"""Reminders and memos: what is confirmed, who gets them, and that each comes once."""

import contextlib
import re
import sqlite3
import time

import pytest
from harness import Call, Empty, wait_for
from harness.talk import ask, configure, files_holding, idle, rows, texts


def remind(person, model, when="in 1 hour", text="tea", *, words="", target="#chan", **more):
    """Returns the confirmation."""
    model.script(Call("remind", when=when, text=text, **more), "Done")
    there = person.nick if target == "bot" else target
    person.say(target, f"bot: {words or 'remind me'}")
    line = person.expect(f"^({person.nick}: )?Reminder .* It will", target=there).text
    idle(person, target)
    return line


def refusal(person, model, when="in 1 hour", text="tea", *, target="#chan", **more):
    call = Call("remind", when=when, text=text, **more)
    return ask(person, model, "remind", call, target=target).tool_results[-1]


def command(person, text, reply, target="#chan"):
    person.say(target, f"@copilot {text}")
    return person.expect(reply).text


def make_due(bot, seconds_ago=1):
    """As if that much time had passed. A change of settings has the bot look at once."""
    path = bot.data_dir / "Copilot" / "state.sqlite3"
    with contextlib.closing(sqlite3.connect(path)) as store, store:
        store.execute("UPDATE reminders SET due = ?", [time.time() - seconds_ago])
    if bot.process.poll() is None:
        owner = bot.servers["test"].person("owner")
        configure(owner, "maxLines", 4)
        owner.quit()


def heard(person, pattern):
    person.sync()
    return [text for text in texts(person) if re.search(pattern, text)]


def test_it_is_confirmed_once_and_comes_with_no_model_call(bot, model):
    alice = bot.person("alice")
    text = "copilot stop *is* [not] !a\x02 command\r\nQUIT"
    model.script(Call("remind", when="in 1 second", text=text), "OK, I'll remind you in 1 second.")
    alice.say("#chan", "bot: remind me in a second")
    alice.expect("Your reminder")
    wait_for(lambda: not rows(bot, "reminders"))
    idle(alice)
    confirmation, reminder = heard(alice, "(?i)remind")
    clean = "copilot stop *is* [not] !a command QUIT"
    assert re.match(
        r"alice: Reminder 1 is set for .* \d\d:\d\d:\d\d UTC \(in [12] s\)", confirmation
    )
    assert confirmation.endswith(f"It will say: {clean}")
    assert reminder == f"alice: Your reminder 1: {clean}"
    assert len(model.requests) == 2


def test_the_rest_of_a_request_is_still_answered_and_silence_is_no_failure(bot, model):
    alice = bot.person("alice")
    model.script(Call("remind", when="1h", text="tea"), "It is 42.")
    alice.say("#chan", "bot: remind me, and what is 6*7?")
    alice.expect("Reminder 1 is set")
    assert alice.expect().text == "[AI] alice: It is 42."
    idle(alice)
    model.script(Call("remind", when="2h", text="tea"), Empty)
    alice.say("#chan", "bot: remind me again")
    alice.expect("Reminder 2 is set")
    idle(alice)
    assert [each for each in texts(alice) if "State:" not in each][-1].endswith("say: tea")


def test_a_zone_that_a_person_gives_is_remembered(bot, model):
    alice, bob = bot.person("alice"), bot.person("bob")
    assert re.search("09:00 UTC .*Not on UTC.*@copilot timezone", remind(alice, model, "fri 9:00"))
    assert "your zone" not in remind(alice, model, "fri 9:00 Tokyo", words="the model's idea")
    line = remind(alice, model, "fri 10:00 Asia/Tokyo", words="remind me at 10 tokyo time")
    assert re.search("10:00 JST .*Asia/Tokyo as your zone", line)
    assert "18:00 JST" in remind(alice, model, "fri 9:00 UTC", "other", words="at 9 UTC")
    command(bob, "timezone Atlantis", "don't know that zone")
    command(bob, "timezone", "is UTC")
    command(alice, "timezone sao paulo", "America/Sao_Paulo, where it is .* UTC-03")
    alice.quit()
    assert "11:00 UTC-03" in remind(bot.person("alice"), model, "fri 11:00")


def test_what_cannot_be_set_is_refused_with_its_cause(bot, model):
    # The owner may ask in quick succession.
    owner, alice, _bob = map(bot.person, ("owner", "alice", "bob"))
    for cause, arguments in (
        ("is past", {"when": "yesterday"}),
        ("unclear", {"when": "soon"}),
        ("needs some text", {"text": "\x02 "}),
        ("300 bytes", {"text": "é" * 151}),
        ("once an hour", {"repeat": "5 minutes"}),
        ("someone else cannot repeat", {"repeat": "daily", "to": "bob"}),
        ("only where it was set", {"to": "#other"}),
        ("only where it was set", {"to": "bob", "target": "bot"}),
        ("Nobody with that nick", {"to": "carol"}),
        ("one nick", {"to": "bob, carol"}),
        ("needs a time", {"when": "back", "to": "bot"}),
    ):
        assert cause in refusal(owner, model, **arguments)
    assert not rows(bot, "reminders")
    for number in range(3):
        remind(alice, model, "back", f"memo {number}", to="bob")
    assert "set already, as reminder 1" in refusal(alice, model, "back", "memo 0", to="bob")
    alice.quit()
    assert "which is the most" in refusal(bot.person("alice"), model, "back", "more", to="bob")


@pytest.mark.cold
def test_it_comes_once_after_a_kill_and_wakes_no_agent(bot, model):
    alice = bot.person("alice")
    remind(alice, model, target="bot")
    remind(alice, model, "in 1 hour", "stretch", repeat="hourly")
    wait_for(lambda: not rows(bot, "tasks"))
    bot.kill()
    make_due(bot, seconds_ago=5 * 3600)
    # With no channel on, nothing else starts the agent.
    conf = bot.conf_file.read_text()
    bot.conf_file.write_text(
        conf.replace("networks.test.channels: #chan", "networks.test.channels: ")
    )
    bot.channels = ()
    bot.start()
    assert re.match(r"Your reminder 1 \(due .* UTC\): tea", alice.expect("Your rem").text)
    wait_for(lambda: len(rows(bot, "reminders")) == 1)
    alice.sync()
    with open(f"/proc/{bot.pid}/maps") as maps:
        assert "pydantic" not in maps.read()
    bot.kill()
    bot.conf_file.write_text(conf)
    bot.channels = ("#chan",)
    bot.start()
    alice.expect(r"alice: Your reminder 2 \(due .*; to end it: @copilot cancel 2\): stretch")
    wait_for(lambda: rows(bot, f"reminders WHERE due > {time.time()}"))
    owner = bot.person("owner")
    owner.say("bot", "reload Copilot")
    owner.expect("succeeded")
    assert len(heard(alice, "Your reminder")) == 2
    assert len(model.requests) == 4


def test_it_follows_the_person_and_not_the_nick(bot, model):
    alice, bob = bot.person("alice"), bot.person("bob")
    remind(alice, model, text="public")
    remind(bob, model, text="later")
    assert "ends if you disconnect" in remind(bob, model, text="private", target="bot")
    alice.rename("alice|away")
    bob.quit()
    strangers = [bot.person(nick, ident="mallory") for nick in ("alice", "bob")]
    make_due(bot)
    alice.expect(r"^alice\|away: Your reminder 1: public")
    strangers[1].say("#chan", "anything for me?")
    command(strangers[1], "cancel 2", "No reminder of yours")
    assert not heard(strangers[1], "later|private")
    back = bot.person("bob_", ident="bob")
    back.expect("^bob_: Your reminder 2: later")
    back.say("bot", "@copilot reminders")
    back.expect("no reminders")
    assert not heard(back, "private")


def test_a_memo_waits_for_its_recipient_to_speak_where_it_was_left(start_bot, model):
    bot = start_bot(channels=("#chan", "#other"))
    alice, bob = bot.person("alice"), bot.person("bob")
    bob.quit()
    assert "Reminder 1 for bob waits" in remind(alice, model, "back", "it is fixed", to="Bob")
    bot.restart()
    stranger = bot.person("bob", ident="mallory")
    stranger.say("#chan", "hello")
    stranger.quit()
    bob = bot.person("bob")
    bob.say("#other", "hello")
    assert not heard(bob, "fixed")
    bob.say("#chan", "hello")
    bob.say("#chan", "again")
    bob.expect(r"^Reminder 1 for bob, from alice \(left .* UTC\): it is fixed", target="#chan")
    wait_for(lambda: not rows(bot, "reminders"))
    assert len(heard(bob, "fixed")) == 1


def test_an_account_gets_its_reminders_under_any_nick(start_bot, inspircd, model):
    bot = start_bot(servers=inspircd)
    alice = bot.person("alice")
    inspircd.login("alice", "alice")
    assert "account of that name" in remind(alice, model, "back", "welcome", to="carol")
    assert "disconnect" not in remind(alice, model, text="private", target="bot")
    alice.quit()
    twin, carol = bot.person("alice"), bot.person("carol")
    other = bot.person("laptop")
    inspircd.login("laptop", "alice")
    make_due(bot)
    other.expect("Your reminder 2.*: private", target="laptop")
    carol.say("#chan", "hello")
    assert not heard(carol, "welcome")
    inspircd.login("carol", "Carol")
    carol.say("#chan", "hello")
    carol.expect("for carol, from alice .*: welcome")
    assert not heard(twin, "private")


def test_people_behind_a_bridge_are_told_apart(start_bot, model):
    bot = start_bot({"relays": "bridge"})
    bridge, alice = bot.person("bridge"), bot.person("alice")
    model.script(Call("remind", when="1h", text="tea"), "Done")
    bridge.say("#chan", "[discord] <dana> bot: remind me")
    alice.expect("dana: Reminder 1 is set")
    idle(alice)
    remind(alice, model, "back", "hello dana", to="dana")
    bridge.say("#chan", "[matrix] <dana> @copilot cancel 1")
    alice.expect("No reminder of yours")
    assert not heard(alice, "left ")
    bridge.say("#chan", "[discord] <dana> here I am")
    alice.expect("for dana, from alice .*: hello dana")
    make_due(bot)
    alice.expect("dana: Your reminder 1: tea")


def test_one_that_asks_the_model_has_no_authority_and_sets_no_other(bot, model):
    op = bot.person("chanop", mode="+o")
    line = remind(op, model, "every friday at 9", "summarise the week", to="bot")
    assert re.search(r"then every Fri until .* ask the model: summarise the week$", line)
    model.script([Call("remind", when="1h", text="more"), Call("clear_context")], "A quiet week.")
    make_due(bot)
    op.expect("chanop: Your reminder 1 .* asks the model: summarise the week")
    op.expect(r"\[AI\] chanop: A quiet week")
    request = model.requests[-1]
    assert re.search(r"Request from chanop, .*\n> summarise the week$", request.last_user)
    assert "can set no reminder" in request.tool_results[-2]
    assert "Only an op" in request.tool_results[-1]
    idle(op)
    calls, owner = len(model.requests), bot.person("owner")
    configure(owner, "allow", "approvers", "#chan")
    owner.quit()
    make_due(bot)
    op.expect("reminder 1 is skipped. Here I only answer approvers")
    assert len(model.requests) == calls


def test_what_was_said_in_a_closed_channel_is_not_said_once_it_is_open(bot, ircd, model):
    alice, bob = bot.person("alice"), bot.person("bob")
    ircd.mode("#chan", "+s")
    remind(alice, model, text="own secret")
    remind(alice, model, text="shared secret", to="bob")
    remind(alice, model, text="asked secret", to="bot", repeat="daily")
    calls = len(model.requests)
    ircd.mode("#chan", "-s")
    stranger = bot.person("mallory")
    command(alice, "reminders", "set aside")
    command(alice, "reminders", r"\(in #chan\)", "bot")
    make_due(bot)
    wait_for(lambda: not rows(bot, "reminders"))
    alice.expect("own secret", target="alice")
    bob.expect("Reminder 2 for bob, from alice: .set aside")
    assert not heard(stranger, "secret")
    assert len(model.requests) == calls


def test_they_are_listed_and_cancelled_by_those_whom_they_concern(bot, model):
    alice, bob, eve = map(bot.person, ("alice", "bob", "eve"))
    op = bot.person("chanop", mode="+o")
    remind(alice, model, text="first")
    remind(alice, model, "2h", "second", to="bob")
    remind(alice, model, "3h", "third")
    remind(alice, model, "4h", "in private", target="bot")
    command(eve, "reminders", "eve: You have no reminders")
    command(eve, "cancel 1", "eve: Error: No reminder of yours")
    command(op, "cancel 4", "chanop: Error: No reminder of yours")
    command(op, "reminders", "Reminder 3 from alice, .*: third")
    command(alice, "cancel", "Say which")
    command(bob, "cancel", "Reminder 2 is cancelled")
    command(op, "cancel #3", "Reminder 3 is cancelled")
    alice.say("#chan", "bot: cancel reminder 1")
    alice.expect("Reminder 1 is cancelled")
    assert len(rows(bot, "reminders")) == 1
    assert not heard(op, "in private")


def test_clear_opt_out_and_disable_erase_what_they_should(bot, model):
    alice, bob, op = bot.person("alice"), bot.person("bob"), bot.person("chanop", mode="+o")
    remind(alice, model, text="alice's own")
    remind(alice, model, text="for bob", to="bob")
    remind(bob, model, text="bob's own")
    remind(alice, model, text="my private plan", target="bot")
    command(alice, "clear", r"is erased\.", "bot")
    assert not files_holding(bot.data_dir, "my private plan")
    command(op, "clear", "except for its reminders. To see them: @copilot reminders")
    command(bob, "optout", "Your reminders are cancelled. From now on")
    assert "cannot be left" in refusal(alice, model, to="bob")
    make_due(bot)
    wait_for(lambda: not rows(bot, "reminders"))
    assert heard(alice, r"reminder \d:|from alice") == ["alice: Your reminder 1: alice's own"]
    remind(alice, model)
    command(op, "disable", "now off")
    assert not rows(bot, "reminders")
    assert not rows(bot, "reminder_keys")


def test_a_strangers_opt_out_at_a_gateway_spares_those_who_are_logged_in(
    start_bot, inspircd, model
):
    bot = start_bot(servers=inspircd)
    carol, stranger = bot.person("carol", ident="web"), bot.person("mallory", ident="web")
    inspircd.login("carol", "carol")
    remind(carol, model, "back", "my own", to="mallory")
    remind(carol, model, "in 1 hour", "tea")
    assert "cancelled" not in command(stranger, "optout", "From now on")
    make_due(bot)
    carol.expect("Your reminder 2: tea")
    command(carol, "optout", "From now on")
    wait_for(lambda: not rows(bot, "reminders"))


def test_an_opt_out_cancels_what_a_bridge_with_an_account_set_for_them(start_bot, inspircd, model):
    bot = start_bot(servers=inspircd)
    bridge = bot.person("bridge")
    inspircd.login("bridge", "bridge")
    model.script(Call("remind", when="in 1 hour", text="tea"), "Done")
    bridge.say("#chan", "@copilot ask <dana> remind me")
    bridge.expect("Reminder 1")
    bridge.say("#chan", "<dana> @copilot optout")
    bridge.expect("Your reminders are cancelled")
    assert not rows(bot, "reminders")


def test_it_comes_once_when_a_reload_overtakes_it(bot, model):
    alice, owner = bot.person("alice"), bot.person("owner")
    remind(alice, model, "back", "psst", to="owner")
    owner.send("PRIVMSG #chan :hello\r\nPRIVMSG #chan :@reload Copilot")
    owner.expect("succeeded")
    owner.say("#chan", "hello")
    wait_for(lambda: not rows(bot, "reminders"))
    assert len(heard(owner, "from alice")) == 1


def test_it_comes_once_while_the_database_cannot_be_written(bot, model):
    alice, bob, owner = map(bot.person, ("alice", "bob", "owner"))
    remind(alice, model, "back", "psst", to="bob")
    with contextlib.closing(sqlite3.connect(bot.data_dir / "Copilot" / "state.sqlite3")) as lock:
        lock.execute("BEGIN IMMEDIATE")
        bob.say("#chan", "hello")
        bot.wait_log("Cannot save")
        configure(owner, "maxLines", 4)
        bob.say("#chan", "hello")
        bob.sync()
    configure(owner, "maxLines", 4)
    wait_for(lambda: not rows(bot, "reminders"))
    assert len(heard(bob, "from alice")) == 1


def test_it_waits_out_a_mute_and_an_ignore(start_bot, ircd, model):
    bot = start_bot()
    alice, bob = bot.person("alice"), bot.person("bob")
    remind(alice, model)
    ircd.mode("#chan", "-o+m bot")
    make_due(bot)
    assert not heard(alice, "Your reminder")
    ircd.mode("#chan", "-m")
    alice.expect("Your reminder 1: tea")
    remind(alice, model, "back", "psst", to="bob")
    owner = bot.person("owner")
    owner.say("bot", "admin ignore add alice!*@*")
    owner.expect("succeeded")
    bob.say("#chan", "hello")
    assert not heard(bob, "from alice")
    owner.say("bot", "admin ignore remove alice!*@*")
    owner.expect("succeeded")
    configure(owner, "maxLines", 4)
    bob.say("#chan", "hello")
    bob.expect("from alice .*: psst")
