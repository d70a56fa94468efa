"""Roles and private histories belong to what cannot be taken over."""

import contextlib
import sqlite3
from pathlib import Path

import pytest
from harness import Call, Gate, Say
from harness.talk import ask, configure, idle, settled, texts
from limnoria_copilot.store import database

APPROVERS_ONLY = {"approvers": "dev", "allow": "approvers"}


def command(person, text, reply="succeeded"):
    person.say("bot", text)
    return person.expect(reply, target=person.nick).text


def command_here(person, text, reply):
    person.say("#chan", text)
    return person.expect(reply).text


def is_approver(person):
    person.say("#chan", "@copilot approve")
    return "Nothing" in person.expect(f"^{person.nick}: .*(Only an approver|Nothing here)").text


def remembers(person, model):
    return "pineapple" in ask(person, model, "what fruit?", target="bot").text


@pytest.mark.parametrize("loaded", [True, False])
def test_a_freed_name_brings_neither_role_nor_history(start_bot, model, loaded):
    bot = start_bot(APPROVERS_ONLY, users={"dev": []})
    owner, dev, stranger = map(bot.person, ("owner", "dev", "stranger"))
    ask(dev, model, "remember pineapple", target="bot")
    assert is_approver(dev)
    settled(bot)
    if not loaded:
        command(owner, "unload Copilot")
    command(owner, "user unregister dev")
    if not loaded:
        bot.restart()
    command(stranger, "user register dev hunter2")
    if not loaded:
        assert "user 2\n  name dev" in (bot.conf_dir / "users.conf").read_text()
        command(owner, "load Copilot")
    assert not is_approver(stranger)
    assert not remembers(stranger, model)
    configure(owner, "approvers", "dev owner", "#chan")
    owner.expect("grant nothing.*: dev\\. Take them out")
    assert not is_approver(stranger)
    configure(owner, "approvers", "owner")
    configure(owner, "approvers", "owner", "#chan")
    configure(owner, "approvers", "dev", "#chan")
    assert is_approver(stranger)


def test_a_renamed_user_keeps_both_and_a_name_without_a_user_grants_nothing(start_bot, model):
    bot = start_bot({"approvers": "dev unborn"}, users={"dev": []})
    owner, dev, first, second = map(bot.person, ("owner", "dev", "first", "second"))
    ask(dev, model, "remember pineapple", target="bot")
    command(dev, "user changename dev senior")
    command(second, "user register unborn hunter2")
    settled(bot)
    bot.restart()
    command(first, "user register dev hunter2")
    assert list(map(is_approver, (dev, first, second))) == [True, False, False]
    assert (remembers(dev, model), remembers(first, model)) == (True, False)
    command(owner, "copilot doctor #chan", "approvers: .*grant nothing.*: unborn\\.")


def test_a_history_lasts_as_long_as_its_connection(start_bot, model):
    bot = start_bot({"maxLines": 1})
    owner, alice = bot.person("owner"), bot.person("alice", ident="web")
    ask(alice, model, "remember pineapple", target="bot")
    alice.rename("away")
    command(owner, "reload Copilot")
    assert remembers(alice, model)
    settled(bot)
    bot.kill()
    bot.start()
    alice.rename("alice")
    assert remembers(alice, model)
    model.script("First.\n\nSecond.\n\nThird.")
    command(alice, "a long one", "First")
    alice.quit()
    newcomer = bot.person("alice", ident="web")
    command(newcomer, "copilot more", "There is no more")
    assert not remembers(newcomer, model)


def test_a_newcomer_at_the_same_hostmask_has_no_hold_on_tasks(start_bot, model):
    bot, gate = start_bot({"limits.steps": 2}), Gate()
    alice = bot.person("alice", ident="web")
    model.script(Call("irc_who"), Call("irc_who"))
    alice.say("#chan", "bot: count heads")
    alice.expect("limit of 2 steps")
    idle(alice)
    model.script(Say([gate, "Slowly."]), "Separately.")
    alice.say("#chan", "bot: take your time")
    gate.wait()
    alice.quit()
    newcomer = bot.person("alice", ident="web")
    for verb in ("stop", "resume", "abort"):
        newcomer.say("#chan", f"@copilot {verb}")
        newcomer.expect("Only the asker or an op")
    newcomer.say("#chan", "bot: change course")
    newcomer.expect("alice: Separately")
    assert "take your time" not in model.requests[-1].text
    gate.open()


def test_a_timer_does_not_speak_for_a_newcomer(start_bot, model):
    bot = start_bot({"supybot.capabilities": "-owner -admin"}, plugins=["Scheduler"])
    alice = bot.person("alice", ident="web")
    model.script("About the pineapple.")
    command(alice, 'scheduler add 2 "copilot ask remember pineapple"')
    alice.quit()
    newcomer = bot.person("alice", ident="web")
    model.wait()
    assert not remembers(newcomer, model)
    assert "pineapple" not in " ".join(texts(newcomer))


def test_a_released_history_opens_for_the_first_connection_with_its_hostmask(start_bot, model):
    bot = start_bot(copilot=False)
    (bot.data_dir / "Copilot").mkdir()
    path = bot.data_dir / "Copilot" / "state.sqlite3"
    with contextlib.closing(sqlite3.connect(path)) as old, old:
        old.executescript((Path(database.__file__).with_name("schema") / "1.sql").read_text())
        old.execute("PRAGMA user_version = 1")
        old.execute(
            "INSERT INTO conversations VALUES"
            " ('test mask:alice!~web@127.0.0.1', '', '', '', 'scripted', '', 'A pineapple.', 0)"
        )
    alice = bot.person("alice", ident="web")
    command(bot.person("owner"), "load Copilot")
    assert remembers(alice, model)
    alice.quit()
    assert not remembers(bot.person("alice", ident="web"), model)


@pytest.mark.parametrize("threads", [False, True])
def test_an_alias_with_the_typed_words_lends_them_to_no_timer(start_bot, threads):
    bot = start_bot({"supybot.debug.threadAllCommands": threads}, plugins=["Aka", "Scheduler"])
    owner = bot.person("owner")
    assert is_approver(owner)
    later = r"[scheduler add 1 \"copilot approve task\"] [aka remove \"copilot approve task\"]"
    command(owner, f'aka add "copilot approve task" "echo {later}"')
    reply = command_here(owner, "@copilot approve task", "type it yourself|Nothing here")
    assert "type it yourself" in reply


def test_a_command_that_needs_no_prefix_is_typed_too(start_bot):
    owner = start_bot({"supybot.reply.whenNotAddressed": True}).person("owner")
    command_here(owner, "copilot approve", "Nothing here")
