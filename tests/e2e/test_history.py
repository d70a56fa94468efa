"""A channel's stored lines, and the conversation's stored exchanges."""

import contextlib
import sqlite3

import pytest
from harness import Call, Gate, Say, wait_for
from harness.talk import ask, configure, files_holding, idle, rows

DECISION = "we decided to move the database to zanzibar"
TOLD = "I store this channel's lines for 30 days"


def found(person, text="database zanzibar", target="#chan"):
    person.sync()
    before = len(person.heard)
    person.say(target, f"@copilot search {text}")
    return "found nothing" not in wait_for(lambda: person.heard[before:])[0].text


def start(bot, person):
    """Returns once the channel is told, and lines are stored."""
    owner = bot.person("owner")
    configure(owner, "history.days", 30, "#chan")
    person.expect(TOLD)

    def stored():
        person.say("#chan", "is this microphone on")
        return found(person, "microphone")

    wait_for(stored)
    return owner


def test_it_is_off_until_set_and_holds_only_later_lines_across_a_restart(bot, model):
    alice, bob = bot.person("alice"), bot.person("bob")
    alice.say("#chan", "earlier we spoke of quokkas")
    assert not found(alice, "quokkas")
    start(bot, bob)
    alice.say("#chan", DECISION)
    alice.say("#chan", "my password is Tr0ub4dor&3")
    assert found(alice)
    assert "<a\u200clice> we decided" in alice.heard[-1].text
    assert not found(alice, "quokkas")
    bot.restart()
    assert not files_holding(bot.data_dir, "Tr0ub4dor")
    request = ask(bob, model, "what did we decide about the database last week?")
    assert f"<alice> {DECISION}" in request.last_user
    missed = ask(bob, model, "what did I miss?", Call("irc_read", missed=True)).tool_results[0]
    assert DECISION in missed
    assert "microphone" not in missed
    assert sum(TOLD in message.text for message in bob.heard) == 1


@pytest.mark.parametrize("how", ["optout", "clear", "disable", "setting"])
def test_erasing(bot, model, how):
    alice, bob = bot.person("alice", mode="+o"), bot.person("bob")
    owner = start(bot, alice)
    alice.say("#chan", DECISION)
    bob.say("#chan", "and bob likes quokkas")
    assert found(bob)
    assert files_holding(bot.data_dir, "zanzibar")
    if how == "setting":
        configure(owner, "history.days", 0, "#chan")
    else:
        alice.say("#chan", f"@copilot {how}")
    wait_for(lambda: not files_holding(bot.data_dir, "zanzibar"))
    assert bool(files_holding(bot.data_dir, "quokkas")) == (how == "optout")


def test_lines_expire(bot):
    alice = bot.person("alice")
    start(bot, alice)
    alice.say("#chan", DECISION)
    assert found(alice)
    bot.stop()
    with contextlib.closing(sqlite3.connect(bot.data_dir / "Copilot" / "history.sqlite3")) as db:
        db.executescript("UPDATE passages SET at = at - 31 * 86400 WHERE at > 0")
    bot.start()
    wait_for(lambda: not files_holding(bot.data_dir, "zanzibar"))


def test_what_was_said_while_closed_stays_with_its_members(start_bot):
    bot = start_bot(channels=("#chan", "#other"))
    alice = bot.person("alice", mode="+o")
    start(bot, alice)
    alice.do("MODE #chan +s")
    alice.say("#chan", DECISION)
    assert found(alice)
    assert found(alice, target="bot")
    assert not found(alice, target="#other")
    alice.do("MODE #chan -s")
    assert not found(alice)
    assert not found(alice, target="bot")


def test_what_it_was_told_is_recalled_after_a_restart_until_clear(bot, model):
    alice, bob = bot.person("alice", mode="+o"), bot.person("bob")
    ask(alice, model, "the staging server is called walrus")
    for number in range(4):
        ask(alice, model, f"filler {number}")
    bot.restart()
    search = Call("search", query="staging server", source="exchanges", since="2020-01-01")
    request = ask(bob, model, "what is the staging server called?", search)
    assert "walrus" in request.last_user
    assert "alice asked" in request.tool_results[0]
    bad = ask(bob, model, "go", Call("search", query="a", since="monday")).tool_results[-1]
    assert "since is a date" in bad
    alice.say("#chan", "@copilot clear")
    alice.expect("is erased")
    assert not files_holding(bot.data_dir, "walrus")


def test_an_answer_that_ends_during_a_summary_is_part_of_it(bot, model):
    alice, op = bot.person("alice"), bot.person("chanop", mode="+o")
    ask(op, model, "hello")
    answer, summary = Gate(), Gate()
    model.script(Say([answer, "Use a quokka."]), Say([summary, "Greetings were exchanged."]))
    alice.say("#chan", "bot: which mascot?")
    answer.wait()
    op.say("#chan", "@copilot compact")
    summary.wait()
    answer.open()
    wait_for(lambda: len(rows(bot, "exchanges")) == 2)
    summary.open()
    op.expect("now a summary")
    told = ask(alice, model, "why?").last_user
    assert "Greetings were" in told and "Use a quokka" in told


def test_a_private_thread_says_when_anothers_opt_out_ends_it(bot, model):
    alice, op = bot.person("alice"), bot.person("chanop", mode="+o")
    op.say("#chan", "@copilot remember The mascot is a quokka.")
    op.expect("Note 1|note 1")
    wait_for(lambda: found(op, "quokka"))
    search = Call("search", query="mascot")
    assert "quokka" in ask(alice, model, "which mascot?", search, target="bot").tool_results[0]
    op.say("#chan", "@copilot optout")
    op.expect("From now on")
    alice.say("bot", "are you sure?")
    alice.expect("I start afresh, because someone")


def test_a_summary_that_an_opt_out_overtakes_is_not_kept(bot, model):
    alice, op, gate = bot.person("alice"), bot.person("chanop", mode="+o"), Gate()
    ask(alice, model, "the staging server is called walrus")
    model.script(Say([gate, "A walrus came up."]))
    op.say("#chan", "@copilot compact")
    gate.wait()
    alice.say("#chan", "@copilot optout")
    wait_for(lambda: not rows(bot, "exchanges"))
    gate.open()
    op.expect("summary")
    assert not rows(bot, "exchanges")


def test_an_opt_out_erases_requests_from_an_earlier_connection_and_their_summary(bot, model):
    alice, op = bot.person("alice"), bot.person("chanop", mode="+o")
    ask(alice, model, "the staging server is called walrus")
    ask(op, model, "the mascot is a quokka")
    model.script("A walrus came up.")
    op.say("#chan", "@copilot compact")
    op.expect("now a summary")
    assert found(op, "walrus")
    alice.quit()
    alice = bot.person("alice")
    for command in ("optout", "optin"):
        alice.say("#chan", f"@copilot {command}")
        alice.expect("From now on")
    assert not found(op, "walrus")
    assert found(op, "quokka")
    assert not [each for each in files_holding(bot.data_dir, "walrus") if "sqlite" in each.name]


def test_an_opt_out_erases_what_a_bridge_passed_on(bot, model):
    bridge = bot.person("bridge")
    ask(bridge, model, "the mascot is a quokka")
    bridge.say("#chan", "<dana> @bot the staging server is called walrus")
    bridge.expect("OK")
    idle(bridge)
    assert found(bridge, "walrus")
    for command in ("optout", "optin"):
        bridge.say("#chan", f"<dana> @copilot {command}")
        bridge.expect("From now on")
    assert not found(bridge, "walrus")
    assert found(bridge, "quokka")


def test_answers_notes_and_reading_go_on_with_a_damaged_index(bot, model):
    alice = bot.person("alice", mode="+o")
    owner = start(bot, alice)
    bot.stop()
    index = bot.data_dir / "Copilot" / "index.sqlite3"
    index.write_bytes(b"junk" * 2000)
    bot.start()
    alice.say("#chan", "@copilot remember the mascot is a quokka")
    alice.say("#chan", DECISION)
    steps = Call("irc_read"), Call("irc_read", missed=True), Call("search", query="database")
    request = ask(owner, model, "what did we decide about the database?", *steps)
    assert "quokka" in request.system
    assert [DECISION in each for each in request.tool_results] == [True, True, False]
    assert "is damaged" in request.tool_results[-1]
    alice.say("#chan", "@copilot clear")
    alice.expect("not all erased yet")
    assert index.read_bytes() == b"junk" * 2000
    assert "Unexpected error" not in bot.log()


def test_an_opt_out_drops_a_held_task_of_an_earlier_connection(start_bot, model):
    bot = start_bot({"limits.steps": 1})
    alice, op = bot.person("alice"), bot.person("chanop", mode="+o")
    model.script(Call("irc_who"))
    alice.say("#chan", "bot: count the quokkas")
    alice.expect("limit of 1 steps")
    wait_for(lambda: rows(bot, "tasks WHERE state = 'held'"))
    alice.quit()
    alice = bot.person("alice")
    alice.say("#chan", "@copilot optout")
    alice.expect("From now on")
    op.say("#chan", "@copilot resume")
    op.expect("Error")
    assert len(model.requests) == 1 and not rows(bot, "tasks")


def test_what_is_stored_expires_in_a_bot_that_nobody_asks(start_bot):
    bot = start_bot(plugins=["Debug"], enabled=False)
    with contextlib.closing(sqlite3.connect(bot.data_dir / "Copilot" / "state.sqlite3")) as db, db:
        db.execute(
            "INSERT INTO audit (at, place, asker, decider, action, allowed)"
            " VALUES (1, '', '', '', 'run: ls', 1)"
        )
    owner = bot.person("owner")
    schedule = "__import__('supybot').schedule.schedule"
    early = f"[{schedule}.removeEvent(n)() for n in list({schedule}.events) if 'Copilot' in str(n)]"
    owner.say("bot", f'debug simpleeval "{early}"')
    owner.expect(r"^\[")
    assert not rows(bot, "audit") and not bot.children()


def test_lines_are_erased_and_expire_though_the_rest_of_the_index_is_damaged(bot):
    alice, bob = bot.person("alice"), bot.person("bob")
    start(bot, alice)
    bob.say("#chan", DECISION)
    assert found(bob)
    bot.stop()
    (bot.data_dir / "Copilot" / "index.sqlite3").write_bytes(b"junk" * 2000)
    with contextlib.closing(sqlite3.connect(bot.data_dir / "Copilot" / "history.sqlite3")) as db:
        db.executescript(
            "UPDATE passages SET at = at - 31 * 86400 WHERE passage LIKE '%microphone%'"
        )
    bot.start()
    wait_for(lambda: not files_holding(bot.data_dir, "microphone"))
    bob.say("#chan", "@copilot optout")
    wait_for(lambda: not files_holding(bot.data_dir, "zanzibar"))


def test_a_new_database_does_not_inherit_the_indexed_exchanges(bot, model):
    alice = bot.person("alice")
    for text in ("about zanzibar", "about quokkas"):
        ask(alice, model, text)
    assert found(alice, "zanzibar")
    bot.stop()
    for file in (bot.data_dir / "Copilot").glob("state.sqlite3*"):
        file.unlink()
    bot.start()
    alice.expect("now reads")
    ask(alice, model, "about mangoes")
    assert found(alice, "mangoes") and not found(alice, "zanzibar")


def test_an_erasure_that_the_index_holds_up_spares_what_was_asked_after_an_opt_in(bot, model):
    bot.stop()
    (bot.data_dir / "Copilot" / "index.sqlite3").write_bytes(b"junk" * 2000)
    bot.start()
    alice, owner = bot.person("alice"), bot.person("owner")
    ask(alice, model, "about zanzibar")
    alice.say("#chan", "@copilot optout")
    wait_for(lambda: not rows(bot, "exchanges"))
    alice.say("#chan", "@copilot optin")
    alice.expect("can see what you say")
    ask(alice, model, "about quokkas")
    bot.stop()
    (bot.data_dir / "Copilot" / "index.sqlite3").unlink()
    bot.start()
    wait_for(lambda: not rows(bot, "erasures"))
    assert found(owner, "quokkas") and not found(owner, "zanzibar")
