"""MCP servers, built on the official package."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import harness
import pytest
from harness import Call, free_port, wait_for
from harness.talk import approve, ask, configure, files_holding, idle, texts
from harness.tiny_mcp_server import tiny

SERVER = Path(harness.__file__).with_name("mcp_server.py")
COMMAND = [sys.executable, "-I", str(SERVER)]


@pytest.fixture
def mcp_file(tmp_path):
    path = tmp_path / "mcp.json"
    server = {"command": COMMAND[0], "args": COMMAND[1:], "env": {"OWN": "setting"}}
    path.write_text(json.dumps({"mcpServers": {"local": server}}))
    return path


def written(directory, servers):
    path = directory / "mcp.json"
    path.write_text(json.dumps({"mcpServers": servers}))
    return path


def call_and_approve(owner, model, tool):
    model.script(Call(tool), "Done.")
    owner.say("#chan", "bot: go")
    approve(owner, f"call {tool}", timeout=30)
    owner.expect("Done")
    return model.requests[-1].tool_results[-1]


def test_a_tool_asks_whatever_it_claims_and_sees_none_of_the_bots_variables(
    start_bot, mcp_file, project, model
):
    env = {
        "GH_TOKEN": "github_pat_hunter2",
        "HTTPS_PROXY": "http://me:hunter2@127.0.0.1:1",
        "NO_PROXY": "127.0.0.1",
    }
    bot = start_bot({"mcpServers": mcp_file, "workspace": project}, env=env)
    owner = bot.person("owner")
    result = call_and_approve(owner, model, "local-environment")
    assert "hunter2" not in result
    assert json.loads(result)["OWN"] == "setting"
    assert json.loads(result)["cwd"] == str(mcp_file.parent)
    owner.say("bot", "copilot doctor #chan")
    owner.expect("ok MCP: connected to local", timeout=30)


def test_a_server_outlives_the_commands_of_a_task(start_bot, mcp_file, project, model):
    bot = start_bot({"mcpServers": mcp_file, "workspace": project})
    owner = bot.person("owner")
    call_and_approve(owner, model, "local-environment")
    servers = bot.children()
    model.script(Call("bash", command="true", description="a command"))
    owner.say("#chan", "bot: run it")
    approve(owner, "run: true")
    owner.expect("OK")
    idle(owner)
    assert bot.children() == servers


def test_an_http_server_from_a_vs_code_file(start_bot, tmp_path, model):
    port, path = free_port(), tmp_path / "mcp.json"
    path.write_text(
        f'{{ // mine\n"servers": {{"web": {{"type": "http", "url": "http://127.0.0.1:{port}/mcp"}},}}}}'
    )
    with subprocess.Popen(
        [*COMMAND, str(port)], stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    ) as server:
        try:
            wait_for(lambda: _listening(port), timeout=30)
            owner = start_bot({"mcpServers": path}).person("owner")
            assert "cwd" in call_and_approve(owner, model, "web-environment")
        finally:
            server.kill()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_bad_or_misplaced_file_is_named(start_bot, mcp_file, project, model):
    owner = start_bot({"mcpServers": mcp_file, "workspace": project}).person("owner")
    inside = project / "mcp.json"
    inside.write_text(mcp_file.read_text())
    mcp_file.write_text('{\n"mcpServers": oops}')
    owner.say("#chan", "bot: go")
    owner.expect("mcp.json.*line 2")
    configure(owner, "mcpServers", inside)
    owner.say("#chan", "bot: go")
    owner.expect("MCP file is in the workspace")
    assert model.requests == []


def test_clearing_and_unloading_leave_no_server_running(start_bot, tmp_path, model):
    # The official server takes a second to start, and these would be twenty of them.
    bot = start_bot({"mcpServers": written(tmp_path, {"local": tiny()})})
    owner = bot.person("owner")
    for _round in range(20):
        ask(owner, model, "hi")
        assert len(bot.children()) > 1
        owner.say("#chan", "@copilot clear")
        owner.expect("erased")
    wait_for(lambda: len(bot.children()) == 1)
    ask(owner, model, "hi")
    children = bot.children()
    owner.say("#chan", "@unload Copilot")
    owner.expect("succeeded")
    wait_for(lambda: not any(map(harness.alive, children)))


def test_servers_work_under_any_name(start_bot, tmp_path, model):
    names = {"acme/docs": "acme_docs", "My Tools": "My_Tools", "acme.docs": "acme_docs_2"}
    path = written(tmp_path, {name: tiny(name) for name in names})
    owner = start_bot({"mcpServers": path}).person("owner")
    for name, plain in names.items():
        assert json.loads(call_and_approve(owner, model, f"{plain}-show"))["args"] == [name]
        idle(owner)


def test_placeholders_are_filled_once_and_kept_secret(start_bot, tmp_path, project, model):
    token = "hunter2-$HOME-${PATH}"
    servers = {
        "good": tiny("${workspaceFolder}", KEY="${env:TOKEN}"),
        "unfilled": tiny(KEY="${GONE}"),
        "failing": {"command": "/no/such/${TOKEN}"},
    }
    settings = {"mcpServers": written(tmp_path, servers), "workspace": project}
    bot = start_bot(settings, env={"TOKEN": token})
    owner = bot.person("owner")
    ask(owner, model, "hi")
    bot.wait_log("MCP server failing did not connect")
    owner.say("bot", "copilot doctor #chan")
    owner.expect("FIX MCP: .*'unfilled': env.KEY needs GONE.*Not connected: failing")
    assert files_holding(bot.directory, "hunter2") == []
    shown = json.loads(call_and_approve(owner, model, "good-show"))
    assert (shown["args"], shown["env"]["KEY"]) == ([str(project)], token)
    assert "TOKEN" not in shown["env"]
    assert sum(text.count("needs GONE") for text in texts(owner) if "FIX" not in text) == 1


def test_a_server_that_hangs_is_named_once_and_joins_when_it_is_up(start_bot, tmp_path, model):
    gate = tmp_path / "gate"
    servers = {"hung": tiny(WAIT_FOR=gate), "broken": {"command": "false"}, "good": tiny()}
    bot = start_bot({"mcpServers": written(tmp_path, servers)})
    owner = bot.person("owner")
    owner.say("#chan", "bot: hi")
    owner.expect("without these MCP servers until they connect: hung, broken", timeout=30)
    owner.expect("OK")
    owner.say("#chan", "@copilot clear")
    owner.expect("erased")
    tools = ask(owner, model, "remember pineapple").tool_names
    assert [name for name in tools if "-" in name] == ["good-show"]
    assert bot.log().count("MCP server hung did not connect") == 1
    gate.touch()
    bot.wait_log("MCP server hung is up")
    request = ask(owner, model, "what fruit?")
    assert "hung-show" in request.tool_names
    assert "pineapple" in request.text
    assert sum("MCP servers" in text for text in texts(owner)) == 1
