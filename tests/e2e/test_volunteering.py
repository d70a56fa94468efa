"""Answers to questions that nobody has answered, and all the reasons to stay silent."""

import re

import pytest
from harness import Fail, Gate, Say, wait_for
from harness.talk import ask, configure, rows, texts

QUESTION = "which port does the frobnicator daemon listen on?"
LOGS = "how often do the logs rotate?"
LINK = "https://frob.example/setup.md#ports"
TOPICS = (
    *("amber anvil", "bronze bugle", "copper crane", "denim drum"),
    *("ebony easel", "flint flute", "granite gong", "hemp harp"),
)
TOLD = "may answer it unasked"
# In minutes: at once, and long enough for a test to get a line in.
SOON, LATER = 0.001, 0.015
# A channel with limits of its own, whose answer shows that the time has come.
OTHER = {"volunteer.#other": SOON}


def cite(request, text="It is 7100."):
    return f"{text} " + re.search(r"\[src:\w{5}\]", request.last_user)[0]


@pytest.fixture
def start(start_bot, model, tmp_path):
    (tmp_path / "setup.md").write_text(
        "## Ports\n\nThe frobnicator daemon listens on port 7100.\n\n"
        "## Logs\n\nLogs rotate weekly.\n"
    )
    (tmp_path / "things.md").write_text("".join(f"## {t}\n\nThe {t} is here.\n\n" for t in TOPICS))
    model.default = cite

    def start(minutes=SOON, settings=None, **options):
        docs = {"docs": tmp_path, "docs.url": "https://frob.example/{path}"}
        bot = start_bot({**docs, **(settings or {})}, users={"chanop": ["#chan,op"]}, **options)
        op = bot.person("chanop", mode="+o")

        def indexed():
            op.say("#chan", "@copilot search frobnicator")
            found = "7100" in op.expect("found nothing|7100").text
            op.say("#chan", "@copilot search hemp")
            return "harp" in op.expect("found nothing|harp").text and found

        wait_for(indexed, timeout=60)
        if minutes:
            op.say("#chan", f"@config channel plugins.Copilot.volunteer {minutes}")
            op.expect(TOLD, target="#chan")
            wait_for(lambda: len(rows(bot, "volunteering")) == len(bot.channels))
        return bot, op

    return start


def until_then(bot, nick="last", channel="#chan"):
    """Questions are taken in turn, so once this one is answered, all before it are decided."""
    person = bot.person(nick)
    person.say(channel, LOGS)
    person.expect(f"{nick}: ")


def addressed(person, nick):
    person.sync()
    return [text for text in texts(person) if re.match(rf"(\[AI\] )?{nick}: ", text)]


def test_one_cited_answer_on_which_the_asker_can_follow_up(start, model):
    bot, _op = start(settings={"supybot.reply.withNickPrefix": False, "limits.perMinute": 0})
    alice, owner = bot.person("alice"), bot.person("owner")
    alice.say("#chan", QUESTION)
    assert alice.expect().text == f"[AI] alice: It is 7100. {LINK}"
    (request,) = model.requests
    assert not request.tool_names
    assert request.size < 2000
    assert "You answered: It is 7100." in ask(alice, model, "can I change it?").last_user
    owner.say("bot", "copilot usage")
    owner.expect(r"By purpose: .*volunteering \d")


def test_it_is_off_until_an_op_turns_it_on_and_the_channel_is_told_once(start, model):
    bot, op = start(0)
    alice, owner = bot.person("alice"), bot.person("owner")
    alice.say("#chan", QUESTION)
    alice.say("#chan", "@config channel plugins.Copilot.volunteer 5")
    alice.expect("Error")
    for bad in ("-1", "nan", "soon", "100000"):
        op.say("#chan", f"@config channel plugins.Copilot.volunteer {bad}")
        op.expect("number of minutes")
    configure(owner, "volunteer", SOON, "#chan")
    wait_for(lambda: rows(bot, "volunteering"))
    owner.say("bot", "reload Copilot")
    owner.expect("succeeded")
    until_then(bot)
    assert len(model.requests) == 1
    assert sum(TOLD in text for text in texts(alice)) == 1
    configure(owner, "volunteer", 0, "#chan")
    configure(owner, "volunteer", 5, "#chan")
    wait_for(lambda: sum(TOLD in text for text in texts(alice)) == 2)
    configure(owner, "backlogLines", 0, "#chan")
    owner.say("bot", "copilot doctor #chan")
    owner.expect("FIX volunteer: I collect no lines")


def test_no_model_is_called_for_what_people_have_seen_to(start, model):
    bot, _op = start(LATER)
    helper, quiet = bot.person("helper"), bot.person("quiet")
    quiet.say("bot", "copilot optout")
    quiet.expect("sees nothing")
    sequels = [
        lambda _person: helper.say("#chan", "in the basement"),
        lambda person: person.say("#chan", "nvm, found it"),
        lambda person: quiet.say("#chan", f"{person.nick}: see the wiki"),
        lambda person: person.part("#chan"),
        lambda person: (person.part("#chan"), person.join("#chan")),
        lambda person: person.say("bot", "copilot optout"),
    ]
    people = [bot.person(f"asker{number}") for number in range(len(sequels) + 1)]
    for person, topic, sequel in zip(people, TOPICS, sequels, strict=False):
        person.say("#chan", f"where is the {topic}?")
        sequel(person)
    quiet.say("#chan", f"where is the {TOPICS[6]}?")
    people[-1].say("#chan", f"helper: where is the {TOPICS[7]}?")
    until_then(bot)
    assert len(model.requests) == 1


def test_no_model_is_called_for_a_weak_match_or_for_one_who_may_not_ask(start, model):
    bot, op = start(settings={"allow": "voiced"})
    stranger, vague, ignored, last = map(bot.person, ("stranger", "vague", "ignored", "last"))
    owner = bot.person("owner")
    op.do("MODE #chan +vvv vague ignored last")
    owner.say("bot", "admin ignore add ignored!*@*")
    owner.expect("succeeded")
    stranger.say("#chan", f"where is the {TOPICS[0]}?")
    vague.say("#chan", "why does my kubernetes cluster lose its logs?")
    ignored.say("#chan", f"where is the {TOPICS[1]}?")
    last.say("#chan", f"where is the {TOPICS[2]}?")
    last.expect("last: ")
    assert len(model.requests) == 1
    assert not any(addressed(op, nick) for nick in ("stranger", "vague", "ignored"))


def test_it_passes_the_meter(start, model):
    bot, op = start(settings={"limits.dailyTokens": 100})
    until_then(bot)
    bot.person("alice").say("#chan", QUESTION)
    bot.wait_log("Volunteered nothing.*used up its tokens")
    assert len(model.requests) == 1
    assert not addressed(op, "alice")


def test_an_unsure_or_failing_model_posts_nothing_and_is_called_six_times_an_hour(start, model):
    bot, op = start(settings={"history.days": 1, **OTHER}, channels=("#chan", "#other"))
    replies = [
        "PASS",
        "The frobnicator daemon listens on port 7100.",
        "It is 7100. [src:00000]",
        lambda request: cite(request, "I'm not sure, but try 7100."),
        lambda request: cite(request, "It is a long story. " * 80),
        Fail(400),
    ]
    model.script(*replies)
    wait_for(lambda: len(rows(bot, "recordings")) == 2)
    op.part("#other")
    op.sync()
    before = len(op.heard)
    for number in range(len(replies)):
        bot.person(f"asker{number}").say("#chan", QUESTION)
        model.wait(number + 1)
        wait_for(lambda number=number: len(rows(bot, "gaps")) >= min(number + 1, 4))
    bot.wait_log("Volunteered nothing")
    bot.person("seventh").say("#chan", LOGS)
    until_then(bot, channel="#other")
    op.sync()
    assert len(model.requests) == 6 + 1
    assert len(op.heard) == before


@pytest.mark.parametrize("meanwhile", ["alice: it is 7100", "@copilot clear", "reload"])
def test_it_stays_silent_after_what_happens_while_the_model_writes(start, model, meanwhile):
    bot, op = start()
    alice, owner, gate = bot.person("alice"), bot.person("owner"), Gate()
    model.script(lambda request: Say([gate, cite(request)]))
    alice.say("#chan", QUESTION)
    gate.wait()
    if meanwhile == "reload":
        owner.say("bot", "reload Copilot")
        owner.expect("succeeded")
    else:
        op.say("#chan", meanwhile)
    op.sync()
    gate.open()
    until_then(bot)
    assert not addressed(op, "alice")
    assert len(rows(bot, "exchanges")) == 1


def test_three_an_hour_whatever_is_reloaded_or_cleared(start, model):
    bot, op = start(settings=OTHER, channels=("#chan", "#other"))
    owner = bot.person("owner")
    for number in range(3):
        until_then(bot, f"asker{number}")
    op.say("#chan", "@copilot clear")
    op.expect("is erased")
    owner.say("bot", "reload Copilot")
    owner.expect("succeeded")
    bot.person("fourth").say("#chan", QUESTION)
    until_then(bot, channel="#other")
    assert len(model.requests) == 3 + 1
    assert not addressed(op, "fourth")


def test_a_note_is_named_as_the_source(start, model):
    bot, op = start()
    op.say("#chan", "@copilot remember Releases are cut on the first Tuesday.")
    op.expect("Note 1")

    def indexed():
        op.say("#chan", "@copilot search releases")
        return "Tuesday" in op.expect("found nothing|Tuesday").text

    wait_for(indexed)
    model.script(lambda request: cite(request, "On the first Tuesday."))
    alice = bot.person("alice")
    alice.say("#chan", "when are releases cut?")
    alice.expect(r"alice: On the first Tuesday\. \(.?note 1.?\)$")
