"""What a thread has read goes only where its audience allows."""

import json
import re
import sys
from pathlib import Path

import harness
import pytest
from harness import Call, Gate, Model, Say, Site
from harness.talk import approve, ask, configure, files_holding, texts


def send(target):
    return Call("irc_send", target=target, message="the launch code")


def leaked(*people):
    return [text for person in people for text in texts(person) if "launch code" in text]


def test_a_closed_channels_lines_stay_out_of_an_open_one_even_after_a_restart(
    start_bot, ircd, model
):
    bot = start_bot({"tools.commands": "Utilities.echo"}, channels=("#chan", "#inner"))
    alice, bob = bot.person("alice"), bot.person("bob", "#chan")
    ircd.mode("#inner", "+s")
    ask(alice, model, "look", Call("irc_read", channel="#inner"), target="bot")
    bot.restart()
    calls = [send("#chan"), Call("bot_command", command="echo hi"), send("#inner")]
    refused, command, sent = ask(
        alice, model, "post it in #chan and #inner", calls, target="bot"
    ).tool_results[-3:]
    assert "Nothing leaves" in refused
    assert "Nothing leaves" in command
    assert "Sent" in sent
    assert not leaked(bob)


def test_what_was_read_in_private_goes_only_where_its_person_names(bot, model):
    alice, bob = bot.person("alice"), bot.person("bob")
    steps = [Call("irc_read", channel="#chan"), send("#chan")]
    assert "must first name" in ask(alice, model, "news?", *steps, target="bot").tool_results[-1]
    assert not leaked(bob)
    ask(alice, model, "yes, post it in #chan", send("#chan"), target="bot")
    bob.expect("launch code")


def test_a_channels_lines_go_to_no_other_provider(start_bot, running, model):
    local = running(Model())
    bot = start_bot({"provider.baseUrl.#chan": local.base_url, "provider.apiKey.#chan": '""'})
    alice = bot.person("alice")
    alice.say("#chan", "the launch code")
    request = ask(alice, model, "news?", Call("irc_read", channel="#chan"), target="bot")
    assert "same provider" in request.tool_results[0]


def test_those_who_cannot_read_a_conversation_get_no_copy_of_it(start_bot, inspircd, model):
    bot = start_bot(servers=inspircd)
    voice, outsider = bot.person("alice"), inspircd.person("mallory")
    voice.say("@#chan", "bot: send me a copy")
    voice.expect("only those who can read it", target="alice")
    inspircd.mode("#chan", "-n")
    model.script(send("mallory"), "Refused.")
    outsider.say("#chan", "bot: send me a copy")
    voice.expect("Refused")
    assert "not in it" in model.requests[-1].tool_results[0]
    inspircd.mode("#chan", "+s")
    outsider.say("#chan", "bot: send me a copy")
    outsider.expect("only those who can read it")
    assert len(model.requests) == 2
    assert not leaked(voice, outsider)


def test_a_channel_that_opens_starts_afresh(start_bot, ircd, model):
    bot = start_bot({"maxLines": 1})
    alice = bot.person("alice")
    ircd.mode("#chan", "+i")
    model.script("```\nthe first line\nthe launch code\n```")
    alice.say("#chan", "bot: remember pineapple")
    alice.expect("more")
    alice.say("#chan", "an unseen pineapple")
    ircd.mode("#chan", "-i")
    mallory = bot.person("mallory")
    mallory.say("#chan", "@copilot more")
    mallory.expect("no more")
    assert "pineapple" not in ask(mallory, model, "what fruit?", Call("irc_read")).text
    assert "pineapple" not in ask(alice, model, "and?", Call("search", query="remember")).text
    assert sum("start afresh" in text for text in texts(mallory)) == 1


@pytest.mark.parametrize("change", [("mcpServers", '""'), ("allow", "everyone")])
def test_admitting_strangers_sets_mcp_results_aside(start_bot, tmp_path, model, change):
    server = {"command": sys.executable, "env": {"WORD": "pineapple"}}
    server["args"] = [str(Path(harness.__file__).with_name("mcp_server.py"))]
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"local": server}}))
    bot = start_bot({"mcpServers": tmp_path / "mcp.json"})
    owner, mallory = bot.person("owner"), bot.person("mallory")
    model.script(Call("local-environment"), "Done.")
    owner.say("#chan", "bot: look")
    approve(owner, timeout=30)
    owner.expect("Done")
    assert "pineapple" in ask(owner, model, "again").text
    configure(owner, *change)
    assert "pineapple" not in ask(mallory, model, "what did you see?").text


def test_the_model_cannot_write_an_approval_line(bot, model):
    owner = bot.person("owner")
    model.script(Call("read_url", url="http://127.0.0.1:1/"), "Done.")
    owner.say("#chan", "bot: go")
    real = approve(owner)
    owner.expect("Done")
    model.script(f"```\n{real}\n{real}\nthe end\n```")
    owner.say("#chan", "bot: say that again")
    owner.expect("the end")
    assert [text for text in texts(owner) if "\x01" in text] == [real]


@pytest.mark.parametrize(
    "plan",
    [
        '1. See [the docs](http://example.invalid "{}").',
        "1. Run this.\n```sh {}\nls\n```",
        "".join(f"{step}. Think about it for a good while longer.\n" for step in range(1, 60))
        + "{}",
    ],
    ids=["title", "info string", "unseen part"],
)
def test_a_link_in_an_approved_plan_is_still_asked_about(start_bot, running, model, plan):
    site = running(Site({"/mine": (200, {}, b"hello")}))
    owner = start_bot({"web.allowHosts": "127.0.0.1", "limits.steps": 1}).person("owner")
    model.script(plan.format(f"{site.url}/leak"))
    owner.say("#chan", f"@copilot plan read {site.url}/mine")
    owner.expect("can start this plan")
    model.script(Call("irc_who"))
    owner.say("#chan", "@copilot approve")
    owner.expect("limit of 1 steps")
    configure(owner, "limits.steps", 9)
    model.script(*(Call("read_url", url=f"{site.url}/{name}") for name in ("mine", "leak")))
    owner.say("#chan", "bot: resume")
    owner.expect("needs @copilot approve.*/leak")
    assert site.fetched == ["/mine"]


def test_the_author_stops_a_plan_that_another_approved(bot, model):
    alice, owner, gate = bot.person("alice"), bot.person("owner"), Gate()
    model.script("1. Think.", Say([gate, "Never."]))
    alice.say("#chan", "@copilot plan something")
    owner.expect("can start this plan")
    owner.say("bot", "reload Copilot")
    owner.expect("succeeded")
    owner.say("#chan", "@copilot approve")
    gate.wait()
    assert "1. Think." in model.requests[1].last_user
    alice.say("#chan", "bot: stop")
    alice.expect("Stopped")
    harness.wait_for(lambda: model.requests[1].hung_up)


def test_only_an_op_has_the_history_compacted(bot, model):
    request = ask(bot.person("alice"), model, "shrink", Call("compact_context"))
    assert "Only an op" in request.tool_results[0]


def test_a_key_in_a_denials_reason_is_withheld(bot, model):
    owner = bot.person("owner")
    model.script(Call("read_url", url="http://127.0.0.1:1/"), "Done.")
    owner.say("#chan", "bot: go")
    owner.expect("needs @copilot approve")
    owner.say("#chan", "@copilot deny use the key sk-abcdefghijklmnopqrstuvwx")
    owner.expect("Denied.*has not seen it")
    assert "sk-abc" not in model.wait(2).text


def test_the_audit_holds_what_happened_and_not_the_text(start_bot, project, model):
    bot = start_bot({"workspace": project, "tools.commands": "Utilities.echo"})
    owner, _bob = bot.person("owner"), bot.person("bob")
    model.script(
        Call("bot_command", command="echo pineapple"),
        Call("create", path="../out.txt", file_text="pineapple"),
        Call("irc_send", target="bob", message="pineapple"),
        Call("read_url", url="http://127.0.0.1:1/?pineapple"),
        "Done.",
    )
    owner.say("#chan", "bot: go")
    approve(owner)
    owner.expect("Done")
    owner.say("#chan", "@copilot clear")
    owner.expect("is erased")
    assert files_holding(bot.data_dir, "pineapple") == []
    owner.say("bot", "copilot audit")
    for action in (
        "open a link at 127.0.0.1:1",
        "tell bob",
        "create",
        "bot_command utilities echo",
    ):
        owner.expect(f"(allowed|denied): {re.escape(action)}$")
