import json

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.settings import mcp_file

STDIO = {"type": "stdio", "command": "notes", "args": [], "env": {}, "tools": ["*"]}
HTTP = {"type": "http", "url": "https://x.example/mcp", "headers": {}, "tools": ["*"]}


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "mcp.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return mcp_file.load(path)

    return load


@pytest.fixture
def trouble(load, tmp_path):
    def trouble(content):
        with pytest.raises(Trouble) as caught:
            load(content)
        message = str(caught.value)
        assert message.startswith("MCP file mcp.json: ")
        assert "s3cret" not in message.lower()
        assert str(tmp_path) not in message
        return message

    return trouble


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
def test_a_bad_file_names_the_place(trouble, content, place):
    assert place in trouble(content)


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
        ({"command": "c", "env": {"A": "${env:S3CRET}"}}, "env.A has a placeholder"),
        ({"command": "c", "env": {"A": "$S3CRET"}}, "env.A has a placeholder"),
        ({"command": "c", "args": ["a", "${workspaceFolder}/b"]}, "args[1] has a placeholder"),
        ({"url": "http://h", "headers": {"K": "a ${input:s3cret}"}}, "headers.K has a placeholder"),
    ],
)
def test_a_bad_server_names_the_server_and_the_key(trouble, entry, cause):
    assert f"server 'n': {cause}" in trouble(file_with(entry))


def test_a_missing_file_names_the_setting(tmp_path):
    with pytest.raises(Trouble, match=r"^MCP file x\.json: No such file.*Copilot\.mcpServers"):
        mcp_file.load(tmp_path / "x.json")
