"""Providers, models, external runtimes and the doctor."""

import contextlib
import json

import pytest
from harness import API_KEY, Call, Model, Say, Site, free_port, wait_for
from harness.processes import kill_tree, spawn
from harness.talk import ask, configure, files_holding, texts


@pytest.mark.parametrize(
    ("provider", "pasted", "more", "path", "header"),
    [
        ("custom", "/v1/chat/completions", {}, "/v1/chat/completions", "authorization"),
        ("ollama", "/", {}, "/v1/chat/completions", "authorization"),
        ("openai", "", {"provider.wireApi": "responses"}, "/v1/responses", "authorization"),
        ("anthropic", "/v1/", {}, "/v1/messages", "x-api-key"),
        ("azure", "/", {}, "/openai/v1/chat/completions", "api-key"),
        (
            "azure",
            "",
            {"provider.apiVersion": "2024-10-21"},
            "/openai/deployments/scripted/chat/completions",
            "api-key",
        ),
    ],
)
def test_a_streamed_turn_with_a_tool_call(start_bot, model, provider, pasted, more, path, header):
    alice = start_bot(
        {"provider": provider, "provider.baseUrl": model.url + pasted, **more}
    ).person("alice")
    model.script(
        ["Let me see who is here.", Call("irc_who")],
        Say("There are two of us here. That is all.", rate=500),
    )
    alice.say("#chan", "bot: who is here?")
    alice.expect("That is all")
    request = model.requests[1]
    assert request.path.partition("?")[0] == path
    assert API_KEY in request.headers[header]
    assert "alice" in request.tool_results[0]
    assert " ".join(texts(alice)).count("two of us") == 1


def test_a_key_goes_only_to_its_own_host(start_bot, running, model):
    other = running(Model())
    bot = start_bot(channels=("#chan", "#other"))
    owner = bot.person("owner")
    configure(owner, "provider.baseUrl", other.base_url, "#other")
    owner.say("#other", "bot: hi")
    owner.expect("apiKey was set for another host")
    configure(owner, "provider.apiKey", "sk-other-key", "#other")
    assert (
        ask(owner, other, "hi", target="#other").headers["authorization"] == "Bearer sk-other-key"
    )
    assert ask(owner, model, "hi").headers["authorization"] == f"Bearer {API_KEY}"
    configure(owner, "provider.baseUrl", other.base_url)
    owner.say("#chan", "bot: hi")
    owner.expect("apiKey was set for another host")
    bot.restart()
    assert (
        ask(owner, other, "hi", target="#other").headers["authorization"] == "Bearer sk-other-key"
    )
    assert not [request for request in other.requests if API_KEY in str(request.headers)]
    owner.say("bot", "config searchvalues other-key")
    owner.expect("no matching")
    assert files_holding(bot.directory, "sk-other-key") == []


def test_ops_can_set_only_their_own_settings(start_bot):
    op = start_bot(users={"chanop": ["#chan,op"]}).person("chanop")
    op.say("#chan", "@config channel plugins.Copilot.maxLines 2")
    op.expect("succeeded")
    for setting in (
        "provider.baseUrl http://127.0.0.1:1",
        "workspace /usr",
        "approvers chanop",
        "limits.perMinute 0",
        "provider.apiKey",
        "permissions.shell allow",
    ):
        op.say("#chan", f"@config channel plugins.Copilot.{setting}")
        op.expect("owner capability")


def test_the_provider_variable(start_bot, model):
    config = {"type": "openai", "baseUrl": model.base_url, "apiKey": "sk-from-env"}
    bot = start_bot({"model": "m"}, model=None, env={"COPILOT_PROVIDER_CONFIG": json.dumps(config)})
    owner = bot.person("owner")
    assert ask(owner, model, "hi").headers["authorization"] == "Bearer sk-from-env"
    bot.env |= {"COPILOT_PROVIDER_CONFIG": '{"baseUrl": oops', "GH_TOKEN": "github_pat_x"}
    bot.restart()
    owner.say("#chan", "bot: hi")
    owner.expect("COPILOT_PROVIDER_CONFIG is unusable")
    assert bot.children() == []


@pytest.mark.parametrize(
    ("settings", "env", "line"),
    [
        ({"provider": "openai", "provider.apiKey": None}, {}, "needs a key"),
        ({"provider.baseUrl": None}, {}, "needs a URL"),
        ({"model": None}, {}, "No model is chosen"),
        ({"provider.baseUrl": "http://127.0.0.1:1/v1"}, {}, "can't reach the provider"),
        ({}, {"COPILOT_CLI_PATH": "/no/such/runtime"}, "no Copilot runtime where"),
        ({}, {"COPILOT_CLI_PATH": "/bin/false"}, "runtime does not start"),
        ({}, {"COPILOT_CLI_URL": "127.0.0.1:1"}, "can't reach the external runtime"),
        ({}, {"COPILOT_CLI_URL": "nonsense"}, "must be a host and a port"),
        ({"workspace": "/no/such/place"}, {}, "not a directory"),
    ],
)
def test_each_wrong_set_up_has_its_own_line(start_bot, settings, env, line):
    owner = start_bot(settings, env=env).person("owner")
    owner.say("#chan", "bot: hi")
    owner.expect(line, timeout=20)
    owner.say("bot", "copilot doctor")
    owner.expect(f"FIX .*{line}", target="owner")
    owner.expect("Done: . to fix")


def test_the_doctor_on_a_sound_set_up(start_bot, running, project):
    site = running(Site())
    bot = start_bot({"workspace.#chan": project, "webhook.url": site.url})
    owner = bot.person("owner")
    owner.say("bot", "copilot doctor #chan")
    owner.expect("Done: 1 to fix")
    assert [text.partition(":")[0] for text in texts(owner)[:-1]] == [
        "ok plugin",
        "FIX throttle",
        *(
            f"ok {part}"
            for part in (
                "workspace",
                "runtime",
                "credentials",
                "models",
                "completion",
                "sandbox",
                "search",
                "jobs",
                "webhook",
            )
        ),
    ]
    assert len(site.posts) == 1
    assert not list(bot.data_dir.glob("Copilot/home/session-state/*-*-*-*"))


def test_listing_and_switching_models(start_bot, model):
    model.names = ["scripted", "big-model", "small-model"]
    bot = start_bot({"models": "scripted small-model"})
    owner, op, alice = bot.person("owner"), bot.person("chanop", mode="+o"), bot.person("alice")
    ask(alice, model, "remember pineapple")
    for person, command, reply in [
        (alice, "models", "Models: big-model, scripted, small-model"),
        (alice, "model", "The model is scripted"),
        (alice, "model small-model", "Only an op or the owner"),
        (op, "model big-model", "Ops can pick only"),
        (op, "model smal-model", "Did you mean small-model"),
        (op, "model Small-Model", "now small-model"),
        (owner, "model bg-model", "Did you mean big-model"),
        (owner, "model big-model high", r"now big-model \(high\)"),
    ]:
        person.say("#chan", f"@copilot {command}")
        person.expect(reply)
    request = ask(alice, model, "what fruit?")
    assert (request.model, request.body["reasoning_effort"]) == ("big-model", "high")
    assert "pineapple" in request.text
    assert ask(alice, model, "hello", target="bot").model == "scripted"
    owner.say("#chan", "@copilot model scripted")
    owner.expect("now scripted")
    assert "reasoning_effort" not in ask(alice, model, "and now?").body


class Headless(contextlib.AbstractContextManager):
    def __init__(self, program, home, token):
        self.home, self.url = home, f"127.0.0.1:{(port := free_port())}"
        self._command = [program, "--headless", "--port", str(port)]
        self._env = {
            "COPILOT_HOME": str(home),
            "HOME": str(home),
            "COPILOT_OFFLINE": "true",
            "COPILOT_CONNECTION_TOKEN": token,
        }
        home.mkdir()

    def __enter__(self):
        (self.home / "console.log").unlink(missing_ok=True)
        self._process = spawn(self._command, self.home, self._env)
        wait_for(lambda: "listening" in (self.home / "console.log").read_text().lower())
        return self

    def __exit__(self, *exception):
        kill_tree(self._process)


def test_channels_live_on_different_runtimes(
    start_bot, running, runtime_path, tmp_path, project, model
):
    one, two = (
        running(Headless(runtime_path, tmp_path / name, f"token-{name}")) for name in ("one", "two")
    )
    bot = start_bot(channels=("#one", "#two"))
    owner = bot.person("owner")
    for name, runtime in (("one", one), ("two", two)):
        configure(owner, "runtime.url", runtime.url, f"#{name}")
        configure(owner, "runtime.token", "wrong-token", f"#{name}")
        owner.say(f"#{name}", "bot: hi")
        owner.expect("refused me.*runtime.token")
        configure(owner, "runtime.token", f"token-{name}", f"#{name}")
        ask(owner, model, f"remember fruit-{name}", target=f"#{name}")
    assert bot.children() == []
    wait_for(lambda: files_holding(one.home, "fruit-one") and files_holding(two.home, "fruit-two"))
    assert not files_holding(one.home, "fruit-two")

    one.__exit__()
    bot.wait_log("Lost the Copilot runtime")
    one.__enter__()
    assert "fruit-one" in ask(owner, model, "what fruit?", target="#one").text

    configure(owner, "runtime.url", '""', "#two")
    assert "fruit-two" in ask(owner, model, "what fruit?", target="#two").text
    assert not files_holding(two.home, "fruit-two")

    bot.restart()
    owner.say("#one", "@copilot clear")
    owner.expect("is erased")
    assert not files_holding(one.home, "fruit-one")
    configure(owner, "workspace", project, "#one")
    owner.say("#one", "bot: read it")
    owner.expect("can't check paths on an external runtime")


def test_a_new_providers_key_does_not_go_to_the_old_ones_url(start_bot, model):
    owner = start_bot(channels=("#chan", "#other")).person("owner")
    owner.say("bot", "config plugins.Copilot.provider anthropic")
    owner.expect("baseUrl is still set for custom")
    configure(owner, "provider", "azure", "#other")
    configure(owner, "provider.apiKey", "sk-azure-key", "#other")
    owner.say("#other", "bot: hi")
    owner.expect("azure provider needs a URL")
    assert model.requests == []


def test_approvers_must_be_bot_users(start_bot):
    settings = {"approvers": "gone", "tools.commands": "Math.calc"}
    owner = start_bot(settings, enabled=False, users={"dev": []}).person("owner")
    owner.say("bot", "copilot doctor #chan")
    for problem in ("channel: I am not on", "approvers: .*gone", "commands: .*Math"):
        owner.expect(f"FIX {problem}")
    owner.say("bot", "config plugins.Copilot.approvers dev, alice")
    owner.expect("Not bot users: alice")
    configure(owner, "approvers", "Dev")
