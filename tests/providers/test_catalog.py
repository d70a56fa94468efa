import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.providers.catalog import list_models, nearest
from limnoria_copilot.providers.presets import VARIABLE, ProviderSettings, resolve

KEY = "s3cret"
BEARER = {"Authorization": f"Bearer {KEY}"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers))
        self.send_response_only(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(self.server.body.encode())


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.status = [], 200
        server.body = '{"data": [{"id": "b"}, {"id": "a"}, {"id": "b"}]}'
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def provider(url, name="custom"):
    return resolve(ProviderSettings(name, url, KEY), {})


def from_variable(**config):
    return resolve(ProviderSettings("auto"), {VARIABLE: json.dumps(config)})


def trouble(provider, timeout=10):
    with pytest.raises(Trouble) as caught:
        list_models(provider, timeout)
    said = str(caught.value) + caught.value.detail
    assert KEY not in said
    assert "127.0.0.1" not in said
    return said


@pytest.mark.parametrize(
    ("name", "path", "headers"),
    [
        *((name, "/v1/models", BEARER) for name in ("openai", "bedrock", "xai", "ollama")),
        ("google", "/v1beta/openai/models", BEARER),
        ("azure", "/openai/v1/models", {"api-key": KEY, "Authorization": None}),
        (
            "anthropic",
            "/v1/models?limit=1000",
            {"x-api-key": KEY, "anthropic-version": "2023-06-01", "Authorization": None},
        ),
    ],
)
def test_each_vendor_is_asked_its_own_way(server, name, path, headers, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert list_models(provider(server.url, name), 10) == ["a", "b"]
    ((seen_path, seen),) = server.seen
    assert (seen_path, {header: seen[header] for header in headers}) == (path, headers)


def test_the_variables_token_and_headers_are_sent(server):
    config = {"baseUrl": f"{server.url}/", "apiKey": "unused", "bearerToken": KEY}
    list_models(from_variable(**config, headers={"X-Team": "7"}), 10)
    ((path, seen),) = server.seen
    assert (path, seen["Authorization"], seen["X-Team"]) == ("/models", f"Bearer {KEY}", "7")


def test_a_key_command_is_not_run(server):
    assert "apiKeyCommand" in trouble(from_variable(baseUrl=server.url, apiKeyCommand="true"))
    assert server.seen == []


@pytest.mark.parametrize(
    ("name", "body", "models"),
    [
        ("google", '{"data": [{"id": "models/gemini"}]}', ["gemini"]),
        ("custom", '[{"id": "models/mine"}, {"id": "a\\r\\nQUIT"}]', ["models/mine"]),
        ("ollama", '{"object": "list", "data": null}', []),
    ],
)
def test_other_shapes_of_listing(server, name, body, models):
    server.body = body
    assert list_models(provider(server.url, name), 10) == models


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (401, f"wrong key {KEY}", "check the key"),
        (404, "", "check its URL"),
        (307, "", "redirects"),
        (503, "", "try again"),
        *((200, body, "not a list") for body in ("<html>", "{}", "7", "[7]", '[{"id": 7}]')),
    ],
)
def test_a_failure_is_named_after_one_request(server, status, body, cause):
    server.status, server.body = status, body
    assert cause in trouble(provider(server.url))
    assert len(server.seen) == 1


def test_a_provider_that_is_down_or_silent():
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        local = provider(f"127.0.0.1:{port.getsockname()[1]}")
        assert "cannot be reached" in trouble(local)
        port.listen()
        assert "in time" in trouble(local, timeout=0.01)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("GPT-4.1", ["gpt-4.1", "gpt-4.1-mini", "gpt-5"]),
        ("claude-sonet-4.5", ["Claude-Sonnet-4.5"]),
        ("sonnet", ["Claude-Sonnet-4.5"]),
        ("llama", []),
        ("", []),
    ],
)
def test_nearest(typed, expected):
    assert nearest(typed, ["gpt-5", "gpt-4.1-mini", "gpt-4.1", "Claude-Sonnet-4.5"]) == expected
