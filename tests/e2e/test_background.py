"""The channel's lines that the model gets with a request, or on asking."""

from harness import Call
from harness.talk import ask


def test_help_alice_brings_her_discussion_even_after_later_lines_were_sent(bot, model):
    alice, bob, carol = (bot.person(nick) for nick in ("Alice_", "bob", "carol"))
    alice.say("#chan", "why does my printer give blank pages?")
    for number in range(40):
        bob.say("#chan", f"goal {number}")
    first = ask(carol, model, "who scored?").last_user
    assert "goal 39" in first
    assert "printer" not in first
    assert "<Alice_> why does my printer" in ask(carol, model, "help ALICE").last_user


def test_what_did_i_miss(bot, model):
    alice, bob = bot.person("alice"), bot.person("bob", mode="+o")

    def missed(**options):
        result = ask(alice, model, "what did I miss?", Call("irc_read", missed=True, **options))
        note, *lines = result.tool_results[-1].split("\n")
        return note, [line[8:] for line in lines]

    bob.say("#chan", "seen")
    alice.say("#chan", "brb")
    bob.say("#chan", "one")
    bob.say("#chan", "two")
    note, lines = missed(limit=1)
    assert "last spoke" in note
    assert "limit cuts" in note
    assert lines == ["<bob> two"]

    for way in ("PART", "KICK", "QUIT"):
        bob.say("#chan", "seen")
        if way == "QUIT":
            alice.quit()
        elif way == "KICK":
            bob.do("KICK #chan alice")
        else:
            alice.part("#chan")
        bob.say("#chan", f"after the {way}")
        if way == "QUIT":
            alice = bot.person("alice")
        else:
            alice.join("#chan")
        note, lines = missed()
        assert note.startswith("The asker left")
        assert lines == [f"<bob> after the {way}"]
