"""What the owner can see of tokens, actions and the gaps in the docs."""

import contextlib
import re
import shutil
import sqlite3
from pathlib import Path

import pytest
from harness import Call, Fail, Model, Say, wait_for
from harness.talk import ask, configure, files_holding, idle, rows, texts


def said(person, command, target="bot"):
    """All the lines that a command leads to."""
    person.sync()
    before = len(person.heard)
    person.say(target, command)
    wait_for(lambda: person.heard[before:])
    person.sync()
    return texts(person)[before:]


def spend(person, model, usage, target="#chan"):
    model.script(Say("Spent.", usage=usage))
    person.say(target, "bot: go")
    person.expect(f"{person.nick}: Spent" if target[0] == "#" else r"\] Spent")
    idle(person, target)


def test_usage_in_detail_is_for_the_owner_in_private(start_bot, ircd, model):
    bot = start_bot(channels=("#chan", "#secret"))
    alice, bob, owner = bot.person("alice", mode="+o"), bot.person("bob"), bot.person("owner")
    ircd.mode("#secret", "+s")
    spend(alice, model, (2000, 100, 1000))
    spend(bob, model, (500, 20, 0), "#secret")
    spend(bob, model, (300, 10, 0), "bot")
    model.script(Say("A summary.", usage=(90, 10, 0)))
    alice.say("#chan", "@copilot compact")
    alice.expect("now a summary")
    total, chan = (
        "2,130 (2,890 in, 1,000 cached, 140 out)",
        "1,300 (2,090 in, 1,000 cached, 110 out)",
    )
    assert said(owner, "copilot usage")[1:] == [
        f"Tokens in 14 days: {total}",
        f"By channel: #chan {chan} | #secret 520 (500 in, 20 out) | DMs 310 (300 in, 10 out)",
        f"By person: alice {chan} | bob 830 (800 in, 30 out)",
        f"By model: scripted {total}",
        "By purpose: answers 2,030 (2,800 in, 1,000 cached, 130 out)"
        " | summaries 100 (90 in, 10 out)",
    ]
    assert len(said(owner, "@copilot usage", "#chan")) == 1
    assert "By person: bob 520 (500 in, 20 out)" in said(owner, "@copilot usage #SECRET", "#chan")
    assert len(said(owner, "copilot usage #unused")) == 1
    assert not any("bob 520" in text for text in texts(alice))
    for target, command in (("#chan", "@copilot usage #chan"), ("bot", "copilot usage")):
        (line,) = said(alice, command, target)
        assert "You today: 1,300" in line
        assert "whole bot" not in line
    assert "Only the bot's owner" in said(alice, "copilot usage #secret")[0]


def test_usage_names_the_fallback_and_the_judge(start_bot, model, running):
    spare = running(Model())
    fallback = {"provider": "custom", "baseUrl": spare.base_url, "model": "spare"}
    settings = {f"fallback.{name}": value for name, value in fallback.items()}
    owner = start_bot({**settings, "supervisor.enabled": True, "supervisor.interval": 1}).person(
        "owner"
    )
    model.default = Fail(503)
    ask(owner, spare, "go", *(Call("irc_read", limit=number + 1) for number in range(8)))
    wait_for(lambda: "the judge" in said(owner, "copilot usage")[-1])
    *_lines, models, purposes = said(owner, "copilot usage")
    assert models.startswith("By model: spare ")
    assert purposes.startswith("By purpose: the fallback's answers ")


def test_what_the_first_release_stored_still_counts(start_bot):
    bot = start_bot(copilot=False)
    released = Path(__file__).parents[1] / "store" / "released" / "0.1.0"
    shutil.copytree(released / "data", bot.data_dir, dirs_exist_ok=True)
    with contextlib.closing(sqlite3.connect(bot.data_dir / "Copilot" / "state.sqlite3")) as store:
        store.executescript("UPDATE usage SET day = date('now')")
    owner = bot.person("owner")
    owner.say("bot", "load Copilot")
    owner.expect("succeeded")
    assert said(owner, "copilot usage")[1:4] == [
        "Tokens in 14 days: 6,545",
        "By channel: #chan 3,782 | DMs 2,763",
        "By person: not recorded 6,545",
    ]


def bash(command, **options):
    return Call("bash", command=command, description="run it", **options)


def test_the_audit_has_each_commands_own_exit_code_and_can_be_filtered(start_bot, project, model):
    permissions = {"permissions.shell": "allow", "permissions.write": "deny", "allow": "everyone"}
    settings = {"workspace": project, "maxLines": 20, **permissions}
    bot = start_bot(settings, channels=("#chan", "#other"))
    owner, alice = bot.person("owner"), bot.person("alice")
    first = "until test -e go; do sleep 0.01; done; exit 3"
    ask(owner, model, "go", [bash(first), bash("touch go; exit 4"), bash("true")])
    ask(alice, model, "go", Call("create", path="a.txt", file_text="a"), target="#other")

    def audit(filters=""):
        lines = said(owner, f"copilot audit {filters}")
        return sorted(re.sub(r".* asked, \(settings\) ", "", line) for line in lines)

    failed = [f"allowed, exit 3: run: {first}", "allowed, exit 4: run: touch go; exit 4"]
    passed, denied = ["allowed, exit 0: run: true"], ["denied: create a.txt (+1 -0)"]
    assert audit() == audit("500") == passed + failed + denied
    assert audit("#CHAN") == audit("by Owner") == audit("run:") == passed + failed
    assert audit("failed") == failed
    assert audit("--denied") == audit("1") == audit("#other by alice A.TXT 5") == denied
    assert audit("denied failed") == failed + denied
    assert audit('"touch go"') == failed[1:]
    for filters, reply in {
        "denied #chan": "No action fits",
        "%": "No action fits",
        "alice": "copilot audit by <nick>",
        "by": "Say by whom",
        "0": "from 1 to 1000",
    }.items():
        assert reply in audit(filters)[0]
    assert "Only the bot's owner" in said(alice, "copilot audit denied")[0]
    assert "in private" in said(owner, "@copilot audit denied", "#chan")[0]
    assert len(model.requests) == 4


def test_a_command_in_the_background_gets_its_exit_code_when_it_ends(start_bot, project, model):
    owner = start_bot({"workspace": project, "permissions.shell": "allow"}).person("owner")
    model.script(bash("until test -e go; do sleep 0.01; done; exit 5", mode="async"), "Started.")
    owner.say("#chan", "bot: go")
    owner.expect("Started")
    assert "allowed: run: until" in said(owner, "copilot audit")[0]
    (project / "go").touch()
    wait_for(lambda: "allowed, exit 5: run: until" in "".join(said(owner, "copilot audit")))


@pytest.fixture
def support(start_bot, model, tmp_path):
    (tmp_path / "setup.md").write_text("## Ports\n\nThe daemon listens on port 7100.\n")
    settings = {"docs": tmp_path, "history.days.#chan": 7}
    bot = start_bot(settings, channels=("#chan", "#other"))
    owner = bot.person("owner", mode="+o")
    wait_for(lambda: rows(bot, "recordings"))
    wait_for(lambda: "7100" in "".join(said(owner, "@copilot search daemon", "#chan")), timeout=60)
    return bot, owner


def test_the_owner_sees_what_the_docs_had_no_answer_for(support, model):
    bot, owner = support
    alice, bob = bot.person("alice"), bot.person("bob")
    assert "no question" in said(owner, "copilot unanswered")[0]
    owner.say("#chan", "@copilot remember The mascot is a walrus.")
    for person, text in (
        (alice, "how do I export backups to S3?"),
        (bob, "does it run on Solaris"),
        (bob, "can I export my backup to s3?"),
        (bob, "hello, how are you?"),
        (bob, "write a poem about goats"),
    ):
        ask(person, model, text)
    ask(alice, model, "which operators are in the channel?", Call("irc_who"))
    ask(alice, model, "does it run on Plan 9?", target="#other")
    ask(alice, model, "does it run on Haiku?", target="bot")
    model.script(
        lambda request: "7100. " + re.search(r"\[src:\w{5}\]", request.text)[0], "A walrus."
    )
    for text, answer in (("which port does the daemon use?", "7100"), ("which mascot?", "walrus")):
        alice.say("#chan", f"bot: {text}")
        alice.expect(f"alice: .*{answer}")
        idle(alice)
    assert [line[12:] for line in said(owner, "copilot unanswered #chan")] == [
        "test #chan, asked 2 times: can I export my backup to s3?",
        "test #chan: does it run on Solaris",
    ]
    assert "history.days" in said(owner, "copilot unanswered #other")[0]
    assert "Only the bot's owner" in said(alice, "copilot unanswered")[0]
    assert "in private" in said(owner, "@copilot unanswered", "#chan")[0]


@pytest.mark.parametrize("how", ["clear", "disable", "optout", "history.days"])
def test_those_questions_are_erased_with_the_history(support, model, how):
    bot, owner = support
    ask(owner, model, "does it run on Solaris?")
    assert rows(bot, "gaps")
    if how == "history.days":
        configure(owner, how, 0, "#chan")
    else:
        owner.say("#chan", f"@copilot {how}")
    assert not any("Solaris" in line for line in said(owner, "copilot unanswered"))
    wait_for(lambda: not rows(bot, "gaps"))
    # Its stemmed form is nowhere else.
    wait_for(lambda: not files_holding(bot.data_dir, '"solari"'))


def test_where_nothing_can_be_cited_what_looks_like_a_tag_is_text(bot, model):
    alice = bot.person("alice")
    model.script("Call copy(src: a, dst: b) there.")
    alice.say("#chan", "bot: how?")
    alice.expect(re.escape("Call copy(src: a, dst: b) there."))
