"""The agent's IRC tools, and what may not cross between conversations."""

import re

import pytest
from harness import Call, Empty, wait_for
from harness.talk import ask, files_holding, idle, status, texts


@pytest.fixture
def bot(start_bot):
    return start_bot(
        {"tools.joinable": "#new"},
        channels=("#chan", "#other", "#off"),
        enabled=("#chan", "#other"),
        users={"admin": ["admin"]},
    )


def test_read_who_and_channels(bot, ircd, model):
    alice, bob = bot.person("alice", mode="+o"), bot.person("bob", mode="+v")
    alice.do("TOPIC #chan :Release on Friday")
    for number in range(5):
        bob.say("#chan", f"remark {number}")
    calls = [Call("irc_read", limit=3), Call("irc_who"), Call("irc_channels")]
    read, who, channels = ask(alice, model, "look around", calls).tool_results
    assert [line[8:] for line in read.split("\n")] == [
        "<bob> remark 3",
        "<bob> remark 4",
        "<alice> bot: look around",
    ]
    assert "@alice" in who
    assert "+bob" in who
    assert "Release on Friday" in who
    assert channels == "#chan (3 members)"


def test_another_channel_is_visible_only_from_a_members_dm(bot, model):
    alice, bob = bot.person("alice"), bot.person("bob", "#chan")
    alice.say("#other", "the launch code")
    alice.say("#off", "said where it is off")
    look = [
        Call("irc_read", channel="#other"),
        Call("irc_who", channel="#OTHER"),
        Call("irc_read", channel="#off"),
    ]
    for person, target in ((alice, "#chan"), (bob, "bot")):
        results = ask(person, model, "peek now", look, target=target).tool_results
        assert all("cannot see that channel" in result for result in results)
    read, who, off, listed = ask(
        alice, model, "peek now", [*look, Call("irc_channels")], target="bot"
    ).tool_results
    assert "the launch code" in read
    assert "alice" in who
    assert "cannot see" in off
    assert sorted(word for word in listed.split() if word[0] == "#") == ["#chan", "#other"]


def test_what_a_tool_sent_is_rendered_and_not_repeated(bot, model):
    alice = bot.person("alice")
    model.script(
        Call("irc_send", target="#chan", message="It is **done**\r\nQUIT"), "It is done QUIT."
    )
    alice.say("#chan", "bot: go")
    alice.expect("It is \x02done\x02")
    model.wait(2)
    idle(alice)
    model.script(Call("irc_send", target="alice", message="psst"))
    model.default = Empty
    alice.say("#chan", "bot: whisper")
    assert alice.expect("psst").target == "alice"
    model.wait(4)
    idle(alice)
    assert len([text for text in texts(alice) if "State" not in text]) == 2


def test_sending_is_capped(bot, model):
    alice = bot.person("alice")
    request = ask(
        alice,
        model,
        "spam",
        [Call("irc_send", target="#chan", message=f"spam {n}") for n in range(8)],
    )
    assert sum("spam" in text for text in texts(alice) if "State" not in text) == 5
    assert sum("5 times in a task" in result for result in request.tool_results) == 3


def test_a_message_or_question_longer_than_any_answer_is_refused(bot, model):
    alice, text = bot.person("alice"), "spam " * 12_001
    calls = Call("irc_send", target="#chan", message=text), Call("irc_ask", question=text)
    results = ask(alice, model, "say a lot", *calls).tool_results
    assert ["at most 60000 characters" in each for each in results] == [True, True]
    assert not any("spam" in each for each in texts(alice))


def test_sending_elsewhere(bot, ircd, model):
    alice, bob, _service = bot.person("alice"), bot.person("bob", "#chan"), bot.person("NickServ")

    def send(person, target):
        return ask(
            person, model, "pass it on", Call("irc_send", target=target, message="ahoy")
        ).tool_results[-1]

    assert "Sent" in send(alice, "#other")
    assert "alice" in wait_for(lambda: [m for m in alice.heard if m.target == "#other"])[0].text
    assert "only if" in send(alice, "#off")
    assert "only if" in send(bob, "#other")
    assert "never to services" in send(alice, "NickServ")
    assert "never to services" in send(alice, "bob,#off")
    assert "none is present" in send(alice, "bob")
    ircd.mode("#other", "+m")
    assert "only if" in send(alice, "#other")
    ircd.mode("#other", "-m")
    ircd.mode("#chan", "+s")
    assert "Nothing leaves" in send(alice, "#other")
    assert sum("ahoy" in text for text in texts(alice) + texts(bob)) == 1


def test_writing_to_another_person_needs_approval(bot, model):
    alice, bob, owner = bot.person("alice"), bot.person("bob"), bot.person("owner")
    model.script(Call("irc_send", target="bob", message="ahoy"), "Sent it.")
    alice.say("#chan", "bot: greet bob")
    owner.expect("→ tell bob: ahoy")
    owner.say("#chan", "@copilot approve")
    assert "alice" in bob.expect("ahoy", target="bob").text


def test_a_question_waits_for_its_asker_and_holds_up_nobody(start_bot, model):
    bot = start_bot({"limits.concurrent": 1})
    alice, bob = bot.person("alice"), bot.person("bob")
    model.script(Call("irc_ask", question="Which colour?"))
    alice.say("#chan", "bot: paint it")
    alice.expect("alice: Which colour")
    assert "waiting for an answer" in status(alice)
    ask(bob, model, "something else", target="bot")
    assert ask(bob, model, "red").last_user.endswith("> red")
    alice.say("#chan", "bob: not for the bot")
    model.script("Painted.")
    alice.say("#chan", "bot: green")
    alice.expect("Painted")
    assert model.requests[-1].tool_results == ["The asker answered:\n> green"]


def test_in_private_any_line_answers(bot, model):
    alice = bot.person("alice")
    model.script(Call("irc_ask", question="Which command?"))
    alice.say("bot", "quiz me")
    alice.expect("Which command")
    alice.say("bot", "version")
    assert model.wait(2).tool_results == ["The asker answered:\n> version"]


def test_questions_time_out_and_are_capped(bot, model):
    steps = [Call("irc_ask", question=f"Question {n}?", timeout=0.05) for n in range(4)]
    results = ask(bot.person("alice"), model, "go", *steps).tool_results
    assert ["Timed out" in result for result in results] == [True, True, True, False]
    assert "3 times" in results[3]


def test_bad_arguments_are_explained(bot, model):
    calls = [
        Call("irc_send", target="#chan"),
        Call("irc_read", limit="many"),
        Call("bash", command="id"),
    ]
    missing, wrong, unknown = ask(bot.person("alice"), model, "go", calls).tool_results
    assert "message: Field required" in missing
    assert "limit: " in wrong
    assert "uid=" not in unknown


def test_joining_needs_the_list_an_admin_and_an_approver(bot, ircd, model):
    alice, admin, owner = bot.person("alice"), bot.person("admin"), bot.person("owner")
    there = ircd.person("there", "#new")
    assert (
        "bot admin" in ask(alice, model, "come", Call("irc_join", channel="#new")).tool_results[-1]
    )
    assert (
        "not one that" in ask(admin, model, "come", Call("irc_join", channel="#x")).tool_results[-1]
    )
    model.script(Call("irc_join", channel="#new"), Call("irc_part", channel="#new"))
    admin.say("#chan", "bot: drop by")
    owner.expect("→ join #new")
    admin.say("#chan", "@copilot approve")
    admin.expect("Only an approver")
    owner.say("#chan", "@copilot approve")
    there.expect_raw("^:bot!.* JOIN")
    there.say("#new", "@copilot status")
    there.expect("I am off here")
    id_ = re.search(r"(\w+) needs", owner.expect("→ leave #new").text)[1]
    owner.say("#chan", f"bot: approve {id_}")
    there.expect_raw("^:bot!.* PART")


@pytest.mark.parametrize("how", ["tool", "command", "by itself"])
def test_compacting_leaves_only_a_summary(start_bot, model, how):
    bot = start_bot({"compactAt": 500} if how == "by itself" else {})
    op = bot.person("alice", mode="+o")
    model.when("under 300 words", "They discussed fruit.")
    ask(op, model, "remember pineapple")
    if how == "tool":
        ask(op, model, "shrink", Call("compact_context"))
    elif how == "command":
        op.say("#chan", "@copilot compact")
        op.expect("now a summary")
    else:
        ask(op, model, "say a lot", ["lorem ipsum " * 400, Call("irc_who")])
    ask(op, model, "next")
    request = model.wait(lambda request: request.last_user.endswith("> next"))
    assert "They discussed fruit." in request.text
    assert "pineapple" not in request.text
    assert ask(op, model, "and then").text.count("They discussed fruit.") == 1


def test_a_small_window_is_compacted_before_it_overflows(start_bot, model):
    owner = start_bot({"provider.contextTokens": 4000}).person("owner")
    model.default = "lorem ipsum dolor " * 100
    model.when(
        lambda request: (
            "summar" in request.last_user[-6000:].lower() and "> turn" not in request.last_user
        ),
        "A summary.",
    )
    for turn in range(14):
        owner.say("#chan", f"bot: turn {turn}")
        model.wait(lambda request, turn=turn: request.last_user.endswith(f"> turn {turn}"))
        idle(owner)
    turns = [request for request in model.requests if "> turn" in request.last_user]
    assert max(request.size for request in turns) < 4000 * 4
    assert "A summary." in turns[-1].text


@pytest.mark.parametrize("how", ["tool", "command"])
def test_clearing_needs_an_op_and_erases_the_files(bot, model, how):
    op, bob = bot.person("alice", mode="+o"), bot.person("bob")
    ask(bob, model, "remember pineapple")
    bob.say("#chan", "an unseen pineapple")
    assert files_holding(bot.data_dir, "pineapple")
    if how == "tool":
        assert "Only an op" in ask(bob, model, "wipe it", Call("clear_context")).tool_results[-1]
        ask(op, model, "wipe it", Call("clear_context"))
    else:
        bob.say("#chan", "@copilot clear")
        bob.expect("Only an op")
        op.say("#chan", "@copilot clear")
        op.expect("erased")
    assert "pineapple" not in ask(bob, model, "what fruit?", Call("irc_read")).text
    assert files_holding(bot.data_dir, "pineapple") == []


def test_anyone_clears_their_own_dm(bot, model):
    bob = bot.person("bob")
    ask(bob, model, "remember pineapple", target="bot")
    bob.say("bot", "copilot clear")
    bob.expect("erased")
    assert "pineapple" not in ask(bob, model, "what fruit?", target="bot").text
