"""What each kind of server says of a model, in the shape in which it says it."""

import socket
from dataclasses import replace

import pytest
from harness import Fail
from limnoria_copilot.providers.catalog import Reported, describe
from limnoria_copilot.providers.presets import ProviderSettings, resolve


def ask(server, name="custom", model="m"):
    return describe(resolve(ProviderSettings(name, server.url, "key"), {}), model, 10)


def listing(*entries):
    return {"/v1/models": {"data": list(entries)}}


def ollama(loaded, **shown):
    """Its model could take 131,072 tokens, and is loaded with 4,096."""

    def load(posted):
        assert "prompt" not in posted
        loaded[:] = [
            {"name": "other:latest", "context_length": 1},
            {"name": "M:latest", "context_length": 4096},
        ]
        return {"done": True, "done_reason": "load"}

    info = {"general.architecture": "llama", "llama.context_length": 131072}
    return listing({"id": "M:latest", "owned_by": "library"}) | {
        "/api/show": {"capabilities": ["completion", "vision"], "model_info": info, **shown},
        "/api/generate": load,
        "/api/ps": {"models": loaded},
    }


@pytest.mark.parametrize("name", ["ollama", "custom", "openai", "anthropic"])
@pytest.mark.parametrize("loaded", [[], [{"name": "M:latest", "context_length": 32768}]])
def test_ollama_gives_the_window_that_a_question_would_get(model, name, loaded):
    model.pages = ollama(list(loaded))
    assert ask(model, name) == Reported(4096, tools=False, vision=True)


def test_a_model_that_ollama_cannot_load_has_no_window(model):
    model.pages = ollama([]) | {"/api/generate": Fail(500, "out of memory")}
    assert ask(model, "ollama") == Reported(None, tools=False, vision=True)


def test_ollamas_cloud_models_have_their_whole_window(model):
    model.pages = ollama([], remote_host="https://cloud.example", capabilities=["tools"])
    assert ask(model, "ollama") == Reported(131072, tools=True, vision=False)
    assert model.visits == ["/api/show"]


def test_llama_cpp_answers_for_any_name(model):
    model.pages = listing({"id": "a.gguf", "owned_by": "llamacpp", "meta": {"n_ctx_train": 8192}})
    model.pages["/props"] = {
        "default_generation_settings": {"n_ctx": 2048},
        "chat_template_caps": {"supports_tools": True},
        "modalities": {"vision": False},
    }
    assert ask(model) == Reported(2048, tools=True, vision=False)


@pytest.mark.parametrize(
    ("instances", "trained", "expected"),
    [
        ([{"id": "m", "config": {"context_length": 4096}}], True, Reported(4096, True, True)),
        ([], False, Reported(None, None, True)),
    ],
)
def test_lm_studio_has_a_window_only_for_what_is_loaded(model, instances, trained, expected):
    entry = {"key": "m", "loaded_instances": instances, "max_context_length": 262144}
    entry["capabilities"] = {"vision": True, "trained_for_tool_use": trained}
    model.pages = listing({"id": "m", "owned_by": "organization_owner"})
    model.pages["/api/v1/models"] = {"models": [{"key": "other"}, entry]}
    assert ask(model) == expected


OPENROUTER = {
    "context_length": 200000,
    "top_provider": {"context_length": 131072},
    "architecture": {"input_modalities": ["text", "image"]},
    "supported_parameters": ["temperature"],
}
MISTRAL = {"max_context_length": 32768, "capabilities": {"function_calling": True, "vision": False}}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"owned_by": "vllm", "max_model_len": 8192}, Reported(8192)),
        ({"context_window": 131072}, Reported(131072)),
        (OPENROUTER, Reported(131072, tools=False, vision=True)),
        (MISTRAL, Reported(32768, tools=True, vision=False)),
        ({}, Reported()),
        ({"context_length": "8k", "capabilities": ["vision"], "owned_by": []}, Reported()),
        ({"context_length": True, "supported_parameters": [], "architecture": 7}, Reported()),
        ({"context_length": -1}, Reported()),
    ],
)
def test_a_list_that_describes_its_models_costs_one_request(model, fields, expected):
    model.pages = listing({"id": "other:free", "context_length": 1}, {"id": "m", **fields})
    assert ask(model) == expected
    assert model.visits == ["/v1/models"]


@pytest.mark.parametrize("name", ["openai", "anthropic", "azure", "bedrock", "google", "xai"])
def test_hosted_presets_are_not_asked(model, name):
    provider = resolve(ProviderSettings(name, model.url, "key"), {})
    if name != "azure":
        # The host only names the service. A request would go to the URL, which is the test's own.
        provider = replace(provider, host=resolve(ProviderSettings(name, "", "key"), {}).host)
    assert describe(provider, "m", 10) == Reported()
    assert model.visits == []


@pytest.mark.parametrize("owner", ["library", "llamacpp", "organization_owner"])
@pytest.mark.parametrize(
    "answer",
    [Fail(500, "oops"), b"<html>", b"[" * 100_000, None, [7], {"models": 7}, {"models": [7]}],
    ids=range(7),
)
def test_nonsense_says_nothing(model, owner, answer):
    paths = ("/v1/models", "/api/show", "/api/generate", "/api/ps", "/props", "/api/v1/models")
    model.pages = dict.fromkeys(paths, answer)
    assert ask(model) == Reported()
    model.pages |= listing({"id": "m:latest", "owned_by": owner})
    assert ask(model) == Reported()


@pytest.mark.parametrize("name", ["ollama", "custom"])
def test_a_server_that_is_down_or_silent_says_nothing(name):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        provider = resolve(ProviderSettings(name, f"127.0.0.1:{port.getsockname()[1]}"), {})
        assert describe(provider, "m", 10) == Reported()
        port.listen()
        assert describe(provider, "m", 0.01) == Reported()
