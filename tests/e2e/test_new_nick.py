"""What is owed to someone follows them through a change of nick."""

import pytest
from harness import Call, Hang
from harness.talk import ask


@pytest.mark.parametrize(("target", "where"), [("bot", "alicia"), ("#chan", "#chan")])
def test_the_report_of_a_kill_goes_to_their_new_nick(start_bot, model, target, where):
    bot = start_bot()
    alice = bot.person("alice")
    model.script(Hang())
    alice.say(target, "bot: think hard")
    model.wait()
    alice.rename("alicia")
    alice.sync()
    bot.kill()
    bot.start()
    alice.expect("A restart cut off my task for alicia", target=where)


def test_a_memo_for_their_old_nick_reaches_them(start_bot, model):
    bot = start_bot()
    alice, bob = bot.person("alice"), bot.person("bob")
    bob.say("#chan", "off to lunch")
    for nick in ("bob_lunch", "bob", "robert"):
        bob.rename(nick)
    ask(alice, model, "tell bob", Call("remind", when="back", text="it builds", to="bob"))
    bob.rename("rob")
    bob.say("#chan", "back")
    bob.expect("Reminder 1 for rob, from alice.*it builds")


def test_a_memo_follows_a_new_nick_after_the_bot_has_reconnected(start_bot, ircd, model):
    bot = start_bot()
    alice, bob = bot.person("alice"), bot.person("bob")
    bob.say("#chan", "off to lunch")
    ask(alice, model, "tell bob later", Call("remind", when="back", text="it builds", to="bob"))
    ircd.drop("bot")
    bot.wait_joined()
    for nick in ("robert", "rob"):
        bob.rename(nick)
    bob.say("#chan", "back")
    bob.expect("Reminder 1 for rob, from alice.*it builds")


def test_a_memo_waits_for_the_nick_that_it_names_if_they_left_under_another(start_bot, model):
    bot = start_bot()
    alice, bob = bot.person("alice"), bot.person("bob")
    bob.say("#chan", "good night")
    bob.rename("bob_away")
    bob.quit()
    ask(alice, model, "tell bob", Call("remind", when="back", text="it builds", to="bob"))
    again = bot.person("bob")
    again.say("#chan", "good morning")
    again.expect("Reminder 1 for bob, from alice.*it builds")
