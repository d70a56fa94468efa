"""Setting up GitHub as the provider: the real runtime, against a stand-in for GitHub's servers."""

import json
import shutil
import sys
from pathlib import Path

import harness
import pytest
from harness import Call, Model
from harness.github import DEVICE_TOKEN, INSTALLATION_TOKEN, TOKEN, refusals
from harness.github.sign_in import leave_sign_in
from harness.talk import ask, configure, files_holding, texts

ENTERPRISE = "acme.ghe.com"


def sign_in(owner, github, host="github.com"):
    owner.say("bot", "copilot login")
    owner.expect(f"Open https://{host}/login/device and enter the code ABCD-1234", target="owner")
    github.enter_code()
    return owner.expect("Signed in to GitHub as octocat").text


def test_without_credentials_the_fix_is_named(start_bot):
    owner = start_bot(model=None).person("owner")
    owner.say("#chan", "bot: hi")
    owner.expect("no credentials yet.*copilot login")
    owner.say("bot", "copilot doctor")
    owner.expect("ok runtime: version 1")
    owner.expect("FIX credentials.*runtime.home.*keychain")
    owner.say("bot", "copilot logout")
    owner.expect("Nobody was signed in")


def test_a_device_sign_in_from_login_to_logout(start_on_github, github, model):
    bot = start_on_github()
    owner, alice = bot.person("owner"), bot.person("alice")
    alice.say("bot", "copilot login")
    alice.expect("Only the bot's owner")
    owner.say("#chan", "@copilot login")
    owner.expect("in private")
    owner.say("bot", "copilot login")
    owner.expect("enter the code")
    owner.expect("all of the account's repositories.*copilot login <token>$")
    owner.expect("terms forbid sharing.*machine account.*may train.*opts out.*settings.$")
    github.decline_code()
    owner.expect("did not sign me in")
    sign_in(owner, github)
    assert files_holding(bot.directory, DEVICE_TOKEN) == []
    ask(alice, model, "my name is Alice")
    bot.restart()
    assert "my name is Alice" in ask(alice, model, "who am I?").text
    assert github.answered_with == DEVICE_TOKEN
    alice.say("#chan", "@copilot models")
    assert "opus" not in alice.expect("Models: .*claude-sonnet-5").text
    owner.say("bot", "copilot doctor")
    owner.expect("signed in as octocat")
    owner.expect("^Done")
    owner.say("bot", "copilot logout")
    owner.expect("Signed out")
    alice.say("#chan", "bot: hi")
    alice.expect("no credentials")
    assert "Traceback" not in bot.log()


def test_a_token_is_checked_before_it_is_stored(start_on_github, github, model):
    bot = start_on_github()
    owner = bot.person("owner")
    owner.say("bot", f"copilot login <{TOKEN}>")
    owner.expect("Signed in to GitHub as hubot")
    owner.expect("terms forbid sharing.*may train")
    github.tokens["github_pat_powerless"] = "hubot"
    for token, github.refusal in (
        ("github_pat_expired", None),
        ("github_pat_powerless", refusals.NO_PERMISSION),
        ("ghp_classic", None),
    ):
        owner.say("bot", f"copilot login {token}")
        owner.expect("token in your message")
        assert files_holding(bot.directory, token) == []
    ask(owner, model, "hi")
    assert github.answered_with == TOKEN
    owner.say("#chan", "@copilot usage")
    owner.expect(r"0\.50? credits")
    assert files_holding(bot.directory, TOKEN) == []
    owner.say("bot", "copilot logout")
    owner.expect("Signed out")
    owner.say("#chan", "bot: hi")
    owner.expect("no credentials")


def test_a_token_of_any_shape_reaches_no_log_and_no_model(start_on_github, github, model):
    bot = start_on_github({"githubToken": TOKEN})
    owner, alice = bot.person("owner"), bot.person("alice")
    odd = "hunter2" * 4
    for opening in ("@", "bot: "):
        for text in (odd, f'[{odd} "', f"Bearer {odd} please"):
            alice.say("#chan", f"{opening}copilot login {text}")
            alice.expect("revoke it")
    alice.say("#chan", f"copilot login {odd}")
    for text, reply in ((odd, "refused"), (f"[{odd} |", "stray character"), ("<>", "no token")):
        owner.say("bot", f"copilot login {text}")
        owner.expect(reply)
    ask(alice, model, "what did I miss?")
    assert not any(odd in request.text for request in model.requests)
    assert not any(odd in text for text in texts(owner))
    assert files_holding(bot.directory, odd) == []


def test_the_order_of_credentials(start_on_github, github, model):
    tokens = {name: f"github_pat_{name}" for name in ("GH_TOKEN", "GITHUB_TOKEN", "setting")}
    github.tokens |= dict.fromkeys(tokens.values(), "hubot")
    bot = start_on_github(env={name: tokens[name] for name in ("GH_TOKEN", "GITHUB_TOKEN")})
    owner = bot.person("owner")
    owner.say("bot", f"copilot login {TOKEN}")
    owner.expect("Signed in.*But GH_TOKEN comes first")
    ask(owner, model, "hi")
    assert github.answered_with == tokens["GH_TOKEN"]
    configure(owner, "githubToken", tokens["setting"])
    ask(owner, model, "hi")
    assert github.answered_with == tokens["setting"]
    owner.say("bot", "copilot logout")
    owner.expect("Signed out.*still have the token in plugins.Copilot.githubToken")
    bot.stop()
    assert files_holding(bot.directory, "github_pat") == []


def test_a_sign_in_left_in_the_clear_is_encrypted_at_load(start_on_github, github, model):
    bot = start_on_github(copilot=False)
    leave_sign_in(bot.data_dir / "Copilot" / "home")
    owner = bot.person("owner")
    owner.say("bot", "load Copilot")
    owner.expect("succeeded")
    assert files_holding(bot.directory, DEVICE_TOKEN) == []
    ask(owner, model, "hi", target="bot")
    assert github.answered_with == DEVICE_TOKEN


def test_an_owners_own_home_is_used_and_left_alone(start_on_github, github, model, tmp_path):
    file = leave_sign_in(tmp_path / "copilot")
    bot = start_on_github()
    owner = bot.person("owner")
    owner.say("bot", f"copilot login {TOKEN}")
    owner.expect("Signed in")
    configure(owner, "runtime.home", file.parent)
    ask(owner, model, "hi")
    assert github.answered_with == DEVICE_TOKEN
    # Not earlier: the runtime itself tidies the file when it first reads it.
    before = file.read_bytes()
    owner.say("bot", "copilot doctor")
    owner.expect("signed in as octocat")
    owner.expect("^Done")
    sign_in(owner, github)
    assert files_holding(bot.directory, DEVICE_TOKEN) == []
    owner.say("bot", "copilot logout")
    owner.expect("Signed out.*runtime.home is yours")
    ask(owner, model, "still there?")
    assert file.read_bytes() == before


def test_a_token_goes_only_to_its_own_host(start_on_github, github, model):
    owner = start_on_github({"githubToken": TOKEN}).person("owner")
    configure(owner, "githubHost", f"https://{ENTERPRISE}/")
    owner.say("#chan", "bot: hi")
    owner.expect("set for another GitHub host")
    configure(owner, "githubToken", '""')
    sign_in(owner, github, ENTERPRISE)
    ask(owner, model, "hi")
    assert github.answered_with == DEVICE_TOKEN
    configure(owner, "githubHost", '""')
    owner.say("#chan", "bot: hi")
    owner.expect("no credentials")
    assert all(trip.host.endswith(ENTERPRISE) and trip.token != TOKEN for trip in github.trips)


@pytest.mark.parametrize(("token", "host"), [(INSTALLATION_TOKEN, ""), (TOKEN, ENTERPRISE)])
def test_no_command_or_server_sees_the_token(
    start_on_github, github, model, project, tmp_path, token, host
):
    script = Path(harness.__file__).with_name("mcp_server.py")
    servers = tmp_path / "mcp.json"
    local = {"command": sys.executable, "args": ["-I", str(script)]}
    servers.write_text(json.dumps({"mcpServers": {"local": local}}))
    equipped = {"workspace": project, "mcpServers": servers, "permissions": "full"}
    bot = start_on_github(equipped | {"sandbox": False, "githubHost": host}, {"GH_TOKEN": token})
    steps = Call("bash", command="env", description="env"), Call("local-environment")
    command, server = ask(bot.person("owner"), model, "look", *steps).tool_results
    assert github.answered_with == token
    assert "PATH" in command and "PATH" in server
    assert token not in command + server
    for name in ("environ", "cmdline"):
        assert token.encode() not in Path(f"/proc/{bot.runtime_pid()}/{name}").read_bytes()
    assert files_holding(bot.directory, token) == []


def test_a_new_or_resumed_session_asks_only_for_its_answer(start_on_github, github, model):
    bot = start_on_github({"githubToken": TOKEN}, channels=["#chan", "#other"])
    owner = bot.person("owner")
    ask(owner, model, "the runtime's first")
    github.trips.clear()
    ask(owner, model, "new", target="#other")
    configure(owner, "systemPrompt", "Be brief.")
    assert "runtime's first" in ask(owner, model, "resumed").text
    # The runtime asks for these in the background, and no answer waits for them.
    awaited = [trip.path for trip in github.trips if "team_customizations" not in trip.path]
    assert awaited == ["/chat/completions"] * 2


def test_another_provider_is_reached_beside_github(start_on_github, running, github, model):
    other = running(Model())
    settings = {"provider": "custom", "provider.baseUrl": other.base_url, "model": "scripted"}
    settings = {f"{name}.#other": value for name, value in settings.items()}
    bot = start_on_github(settings | {"githubToken": TOKEN}, channels=["#chan", "#other"])
    owner = bot.person("owner")
    ask(owner, model, "here")
    assert TOKEN not in str(ask(owner, other, "there", target="#other").headers)
    assert (len(model.requests), len(other.requests)) == (1, 1)


def test_without_npm(older_runtime_path, start_on_github, github, model, project):
    bot = start_on_github({"workspace": project}, env={"COPILOT_CLI_PATH": None})
    # Where the plugin installs it, which the sandbox hides.
    shutil.copytree(older_runtime_path.parents[3], bot.data_dir / "Copilot" / "runtime")
    owner = bot.person("owner")
    owner.say("bot", "copilot login")
    assert owner.expect().text.startswith("This runtime needs a token.")
    assert texts(owner)[-1].endswith("copilot login <token>")
    owner.say("bot", f"copilot login {TOKEN}")
    owner.expect("Signed in to GitHub as hubot")
    searches = Call("grep", pattern="return a"), Call("glob", pattern="test_*")
    grepped, globbed = ask(owner, model, "find it", *searches).tool_results
    assert "calc.py" in grepped
    assert "test_calc.py" in globbed
    owner.say("bot", "copilot doctor #chan")
    owner.expect("ok search")
