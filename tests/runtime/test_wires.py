"""What the real runtime sends to each hosted provider, for each kind of model."""

import asyncio
import json
import logging
from dataclasses import replace

import pytest
from limnoria_copilot.core.background import Background
from limnoria_copilot.core.blueprint import Blueprint
from limnoria_copilot.core.log import Log
from limnoria_copilot.core.settings import Access, RuntimeAddress
from limnoria_copilot.providers.presets import ProviderSettings, resolve
from limnoria_copilot.runtime import oneshot
from limnoria_copilot.runtime.pool import Runtimes

KEY = "dummy-key"
CLAUDE = "us.anthropic.claude-opus-4-7"


@pytest.fixture
def sent(tmp_path, runtime_path, model, monkeypatch):
    monkeypatch.setenv("COPILOT_OFFLINE", "true")

    async def send(name, model_name, settings):
        provider = resolve(ProviderSettings(name, model.url, KEY, **settings), {})
        if name == "openai":
            # The host only names the service. Requests go to the URL, which is the test's own.
            provider = replace(provider, host="api.openai.com:443")
        access = Access(RuntimeAddress(str(runtime_path)), provider, model_name)
        log = Log(logging.getLogger("test"))
        runtimes = Runtimes(tmp_path, log, Background(log))
        try:
            assert await oneshot.complete(runtimes, Blueprint(access, "Hi."), "hi", id) == "OK."
        finally:
            await runtimes.close()
        (request,) = model.requests
        assert request.model == model_name
        assert KEY in json.dumps(request.headers)
        return request

    return lambda name, model_name, **settings: asyncio.run(send(name, model_name, settings))


@pytest.mark.parametrize(
    ("name", "model_name", "settings", "path"),
    [
        ("openai", "gpt-5.4", {}, "/v1/responses"),
        ("azure", "gpt-5.4", {}, "/openai/v1/responses"),
        ("azure", "gpt-5.4", {"api_version": "2024-10-21"}, "/openai/v1/responses"),
        (
            "azure",
            "gpt-5.4",
            {"api_version": "2025-04-01-preview"},
            "/openai/responses?api-version=2025-04-01-preview",
        ),
        ("azure", "gpt-5.4", {"wire_api": "completions"}, "/openai/v1/chat/completions"),
        ("azure", "gpt-4.1", {}, "/openai/v1/chat/completions"),
        ("azure", "claude-opus-4-7", {"api_version": "2024-10-21"}, "/anthropic/v1/messages"),
        ("bedrock", "openai.gpt-5.5", {}, "/openai/v1/responses"),
        ("bedrock", "qwen.qwen3-32b", {}, "/v1/chat/completions"),
    ],
)
def test_each_model_is_asked_at_its_own_endpoint(sent, name, model_name, settings, path):
    assert sent(name, model_name, **settings).path == path


def test_openai_is_not_asked_for_the_reasoning_of_a_model_that_has_none(sent):
    request = sent("openai", "gpt-4.1")
    assert request.path == "/v1/chat/completions"
    assert not request.body.keys() & {"include", "reasoning", "reasoning_effort"}


def test_claude_on_bedrock_thinks_as_it_does_at_anthropic(sent):
    request = sent("bedrock", CLAUDE)
    assert (request.path, request.headers["x-api-key"]) == ("/anthropic/v1/messages", KEY)
    assert request.body["thinking"]["type"] == "adaptive"
