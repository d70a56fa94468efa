import json
from pathlib import Path

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.settings import mcp_file

STDIO = {"type": "stdio", "command": "notes", "args": [], "env": {}, "tools": ["*"]}
HTTP = {"type": "http", "url": "https://x.example/mcp", "headers": {}, "tools": ["*"]}


ENVIRON = {"TOKEN": "s3cret", "EMPTY": "", "HOME": "/home/me", "ODD": "$TOKEN", "BYTES": "\udcff"}


@pytest.fixture
def read(tmp_path):
    def read(content, workspace=Path("/srv/project")):
        path = tmp_path / "mcp.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return mcp_file.load(path, ENVIRON, workspace)

    return read


@pytest.fixture
def load(read):
    def load(content):
        found = read(content)
        assert found.problems == ()
        return found.servers

    return load


def discreet(message):
    assert message.startswith("MCP file mcp.json: ")
    assert "s3cret" not in message.lower()
    return message


def file_with(entry):
    return json.dumps({"mcpServers": {"n": entry}})


@pytest.mark.parametrize(
    "text",
    [
        '{"mcpServers": {"n": {"type": "local", "command": "notes", "tools": ["*"]}}}',
        '{"inputs": [], "servers": {"n": {"type": "stdio", "command": "notes"}}}',
        '{"editor.tabSize": 4, "mcp": {"servers": {"n": {"command": "notes"}}}}',
        '{"mcp.servers": {"n": {"command": "notes", "env": null, "description": "${x}"}}}',
        '{"n": {"command": "notes"}}',
        '\ufeff// mine\r\n{"servers": {/* one */ "n": {"command": "notes",},},}\r\n// end',
    ],
)
def test_each_clients_layout_is_read(load, text):
    assert load(text) == {"n": STDIO}


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (
            {"command": "notes", "args": ["-p", 80, "a//b"], "env": {"A": True, "B": "pa$WORD"}},
            STDIO | {"args": ["-p", "80", "a//b"], "env": {"A": "true", "B": "pa$WORD"}},
        ),
        (
            {"command": "notes", "cwd": "/srv", "timeout": 5000, "tools": []},
            STDIO | {"working_directory": "/srv", "timeout": 5000, "tools": []},
        ),
        ({"url": HTTP["url"], "tools": "*"}, HTTP),
        (
            {"type": "streamable-http", "url": HTTP["url"], "headers": {"X-Key": "k"}},
            HTTP | {"headers": {"X-Key": "k"}},
        ),
        ({"type": "sse", "url": HTTP["url"]}, HTTP | {"type": "sse"}),
        ({"url": "http://h/sse"}, HTTP | {"type": "sse", "url": "http://h/sse"}),
    ],
)
def test_a_server_becomes_the_sdks_config(load, entry, expected):
    assert load(file_with(entry)) == {"n": expected}


@pytest.mark.parametrize("switch", [{"disabled": True}, {"enabled": False}])
def test_a_disabled_server_is_left_out_unchecked(load, switch):
    assert load(file_with({"command": "${env:X}"} | switch)) == {}


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ('{\r\n/* é\r\n */ "é": s3cret}', "line 3, column 10: Invalid value"),
        ('{"a": "C:\\Users\\s3cret"}', "line 1, column 10: Invalid escape"),
        ("", "line 1, column 1: The document is empty"),
        ("{}".encode("utf-16"), "not UTF-8"),
        ("[" * 100_000, "nested too deeply"),
        ('["s3cret"]', '"mcpServers" or "servers"'),
        ('{"mcpServer": {"n": {"command": "s3cret"}}}', '"mcpServers" or "servers"'),
        ('{"servers": ["s3cret"]}', "servers must be an object"),
    ],
    ids=range(8),
)
def test_a_bad_file_names_the_place(read, content, place):
    with pytest.raises(Trouble) as caught:
        read(content)
    assert place in discreet(str(caught.value))


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("s3cret", "it must be an object"),
        ({}, "it needs a command or a url"),
        ({"type": "s3cret"}, "type must be"),
        ({"type": "http", "command": "s3cret"}, "url is missing"),
        ({"url": "s3cret"}, "url must start with"),
        ({"command": ["s3cret"]}, "command must be a string"),
        ({"command": "c", "args": "s3cret"}, "args must be a list"),
        ({"command": "c", "env": ["A=s3cret"]}, "env must be an object"),
        ({"command": "c", "env": {"A=s3cret": ""}}, "env has an invalid name"),
        ({"command": "c", "timeout": "s3cret"}, "timeout must be a number"),
        ({"command": "c", "disabled": "true"}, "disabled must be true or false"),
        ({"command": "c", "envFile": "s3cret"}, "envFile is not supported"),
        ({"command": "c", "env": {"A": "s3cret${env:GONE}"}}, "env.A needs GONE"),
        ({"command": "c", "env": {"A": "$S3CRET"}}, "env.A names a variable that"),
        ({"command": "c", "env": {"A": "${BYTES}"}}, "env.A holds something that is not text"),
        ({"command": "c", "args": ["s3cret\0"]}, "args[0] holds something that is not text"),
        ({"command": "c", "args": ["a", "${workspaceFolder}/b"]}, "args[1] needs a workspace"),
        ({"command": "${GONE:-${TOKEN}}"}, "command has a placeholder"),
        ({"command": "${EMPTY}"}, "command is missing"),
        ({"url": "${TOKEN}"}, "url must start with"),
        ({"url": "http://h", "headers": {"K": "a ${input:s3cret}"}}, "headers.K has a placeholder"),
    ],
)
def test_a_bad_server_is_named_and_does_not_stop_the_others(read, entry, cause):
    found = read(json.dumps({"servers": {"n": entry, "good": {"command": "notes"}}}), None)
    (problem,) = found.problems
    assert f"server 'n': {cause}" in discreet(problem)
    assert found.servers == {"good": STDIO}


@pytest.mark.parametrize(
    ("written", "filled"),
    [
        ("${env:TOKEN} ${TOKEN} $TOKEN/", "s3cret s3cret s3cret/"),
        ("${TOKEN:-a} ${GONE:-a:b} ${EMPTY:-c} ${env:GONE:-}${EMPTY}", "s3cret a:b c "),
        ("${workspaceFolder}${/}${workspaceFolderBasename}", "/srv/project/project"),
        ("${userHome}${pathSeparator}x", "/home/me/x"),
        ("${ODD}", "$TOKEN"),
        ("pa$WORD $1 $ ${", "pa$WORD $1 $ ${"),
    ],
)
def test_placeholders_are_filled_in_every_field(load, written, filled):
    def servers(text):
        local = {"command": f"/{text}.", "args": [text], "env": {"A": text}}
        return {
            "local": STDIO | local | {"working_directory": text},
            "remote": HTTP | {"url": f"http://h/{text}.", "headers": {"A": text}},
        }

    assert load(json.dumps({"servers": servers(written)})) == servers(filled)


def test_an_argument_may_name_the_servers_own_variable(load):
    entry = {"command": "notes", "args": ["--as=$TOKEN"], "env": {"TOKEN": "own"}}
    assert load(file_with(entry))["n"]["args"] == ["--as=own"]


def test_what_comes_from_the_environment_is_secret(read):
    found = read(file_with({"command": "$HOME/notes", "args": ["-k${TOKEN}", "${GONE:-plain}"]}))
    assert found.secrets == {"s3cret"}
    assert "s3cret" not in repr(found)


@pytest.mark.parametrize(
    ("written", "names"),
    [
        (["acme/docs", "My Tools", "café"], ["acme_docs", "My_Tools", "cafe"]),
        (["a/b", "a.b", "a_b", "a-b", "a_b_2"], ["a_b_3", "a_b_4", "a_b", "a_b_5", "a_b_2"]),
        (["文档", "", "1password"], ["mcp", "mcp_2", "mcp_1password"]),
        (["github-mcp-server"], ["github_mcp_server"]),
        (["io.github.microsoft/playwright-mcp", "x" * 70], ["microsoft_playwright_mcp", "x" * 24]),
    ],
)
def test_names_become_plain_and_stay_apart(load, written, names):
    servers = load(json.dumps({"servers": {name: {"command": f"/{name}"} for name in written}}))
    assert list(servers) == names
    assert [server["command"][1:] for server in servers.values()] == written


def test_a_missing_file_names_the_setting(tmp_path):
    with pytest.raises(Trouble, match=r"^MCP file x\.json: No such file.*Copilot\.mcpServers"):
        mcp_file.load(tmp_path / "x.json", {}, None)
