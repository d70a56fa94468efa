import json

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.providers import provider_json
from limnoria_copilot.providers.presets import (
    NAMES,
    VARIABLE,
    ProviderSettings,
    check_url,
    config_for,
    destination,
    hint,
    resolve,
)

KEY = "sk-s3cret-0123"
GOOGLE = "https://generativelanguage.googleapis.com"
AZURE = "https://me.openai.azure.com"
BEDROCK = "https://bedrock-runtime.eu-west-1.amazonaws.com"


def provider(name, url="", **settings):
    return resolve(ProviderSettings(name, url, **{"api_key": KEY} | settings), {})


def from_variable(value, **settings):
    text = value if isinstance(value, str) else json.dumps(value)
    return resolve(ProviderSettings("auto", **settings), {VARIABLE: text})


def trouble(function, *args, **kwargs):
    with pytest.raises(Trouble) as caught:
        function(*args, **kwargs)
    assert "s3cret" not in str(caught.value) + caught.value.detail
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "pasted", "base_url", "wire"),
    [
        ("openai", "", "https://api.openai.com/v1", "responses"),
        ("openai", "API.openai.com", "https://api.openai.com/v1", "responses"),
        ("openai", "api.openai.com/v1/chat/completions", "https://api.openai.com/v1", None),
        ("openai", "https://gw.example/", "https://gw.example/v1", None),
        ("anthropic", "", "https://api.anthropic.com", "anthropic"),
        ("anthropic", "api.anthropic.com/v1/", "https://api.anthropic.com", "anthropic"),
        ("anthropic", "https://gw.example/a/v1/messages", "https://gw.example/a", "anthropic"),
        ("azure", f"{AZURE}/", AZURE, None),
        ("azure", f"{AZURE}/openai/v1/", AZURE, None),
        ("azure", f"{AZURE}/api/projects/mine", AZURE, None),
        ("azure", f"{AZURE}/models/chat/completions?api-version=2024-05-01", AZURE, None),
        ("azure", f"{AZURE}/openai/responses?api-version=2025-04-01", AZURE, "responses"),
        ("azure", f"{AZURE}/anthropic/v1/messages", f"{AZURE}/anthropic", "anthropic"),
        ("bedrock", "", "https://bedrock-mantle.us-east-1.api.aws/v1", None),
        ("bedrock", BEDROCK, f"{BEDROCK}/openai/v1", None),
        ("bedrock", f"{BEDROCK}/anthropic", f"{BEDROCK}/anthropic", "anthropic"),
        ("google", "", f"{GOOGLE}/v1beta/openai", None),
        ("google", f"{GOOGLE}/v1beta/openai/", f"{GOOGLE}/v1beta/openai", None),
        ("google", f"{GOOGLE}/v1beta/models/g:generateContent", f"{GOOGLE}/v1beta/openai", None),
        ("xai", "", "https://api.x.ai/v1", None),
        ("ollama", "", "http://localhost:11434/v1", None),
        ("ollama", "gpu:11434/api/chat", "http://gpu:11434/v1", None),
        ("custom", " <192.168.1.9:8000> ", "http://192.168.1.9:8000/v1", None),
        ("custom", "[::1]:8000/v1/models", "http://[::1]:8000/v1", None),
        ("custom", '"https://x.example/api"', "https://x.example/api/v1", None),
        ("custom", "“x.example/v1/responses/”", "https://x.example/v1", "responses"),
        ("custom", "https://x.example/inference", "https://x.example/inference", None),
        ("custom", "https://x.example/chat/completions", "https://x.example", None),
    ],
)
def test_urls_are_taken_as_pasted(name, pasted, base_url, wire):
    check_url(pasted)
    resolved = provider(name, pasted)
    expected = {"type": "azure" if name == "azure" else "openai", "wire_api": wire or "completions"}
    if wire == "anthropic":
        expected = {"type": "anthropic"}
    assert config_for(resolved, "m") == expected | {"base_url": base_url, "api_key": KEY}
    assert resolved.host == destination(name, pasted)


def test_an_azure_deployment_url_gives_the_version_and_the_model():
    url = f"{AZURE}/openai/deployments/mine/chat/completions?api-version=2024-10-21"
    azure = provider("azure", url)
    assert (azure.model, azure.config()["azure"]) == ("mine", {"api_version": "2024-10-21"})
    assert provider("azure", url, api_version="v").config()["azure"] == {"api_version": "v"}


@pytest.mark.parametrize(
    ("name", "url", "models", "wire"),
    [
        ("openai", "", "gpt-5.4 gpt-6 o3 codex-mini-latest unheard-of", "responses"),
        ("openai", "", "gpt-4.1 gpt-4o-mini ft:gpt-4.1:me::x gpt-5-chat-latest", "completions"),
        ("openai", "", "gpt-3.5-turbo chatgpt-4o-latest gpt-5-search-api", "completions"),
        ("custom", "eu.api.openai.com", "gpt-5", "responses"),
        ("openai", "api.openai.com/v1/responses", "gpt-4.1", "responses"),
        ("openai", "gateway.example", "gpt-5 claude-opus-4-7", "completions"),
        ("azure", AZURE, "gpt-5.4 GPT-6 gpt5 prod-gpt-5-mini o4-mini", "responses"),
        ("azure", AZURE, "gpt-4.1 gpt-35-turbo gpt-5-chat gpt-oss-120b demo1 prod", "completions"),
        ("azure", f"{AZURE}/openai/v1/chat/completions", "gpt-5 claude-opus-4-7", "completions"),
        ("custom", f"{AZURE}/openai/v1", "gpt-5", "responses"),
        ("azure", AZURE, "claude-opus-4-7", "anthropic"),
        ("bedrock", "", "anthropic.claude-opus-4-7", "anthropic"),
        ("bedrock", "", "openai.gpt-5.5", "responses"),
        ("bedrock", "", "openai.gpt-oss-120b qwen.qwen3-32b", "completions"),
        ("ollama", "", "gpt-5-distilled claude-like", "completions"),
    ],
)
def test_the_wire_format_follows_the_model(name, url, models, wire):
    for model in models.split():
        config = config_for(provider(name, url), model)
        assert config.get("wire_api", config["type"]) == wire, model
        for chosen in provider_json.WIRE_APIS:
            assert config_for(provider(name, url, wire_api=chosen), model)["wire_api"] == chosen


@pytest.mark.parametrize("url", [BEDROCK, f"{BEDROCK}/anthropic"])
@pytest.mark.parametrize(
    ("model", "known_as"),
    [
        ("us.anthropic.claude-opus-4-7", "claude-opus-4-7"),
        ("anthropic.claude-opus-4-6-v1", "claude-opus-4-6"),
        ("global.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5-20251001"),
    ],
)
def test_bedrocks_claude_is_known_by_anthropics_name(url, model, known_as):
    config = config_for(provider("bedrock", url), model)
    assert (config["model_id"], config["wire_model"]) == (known_as, model)
    assert config["base_url"] == f"{BEDROCK}/anthropic"


def test_the_variable_gets_a_wire_format_only_if_it_names_none():
    azure = {"type": "azure", "baseUrl": AZURE}
    assert config_for(from_variable(azure), "gpt-5")["wire_api"] == "responses"
    chosen = from_variable(azure | {"wireApi": "completions"})
    assert config_for(chosen, "gpt-5") == chosen.config()


@pytest.mark.parametrize(
    ("url", "has_key", "advice"),
    [
        ("api.openai.com/v1", True, "to openai."),
        (AZURE, True, "to azure."),
        (BEDROCK, True, "to bedrock."),
        ("localhost:11434", False, "to ollama."),
        ("https://gateway.example", True, "to custom."),
        ("", True, "to one of: openai, anthropic,"),
    ],
)
def test_a_half_set_provider_has_its_missing_setting_named(url, has_key, advice):
    said = hint("auto", url, has_key=has_key)
    assert f"plugins.Copilot.provider is auto. The owner can set it {advice}" in said
    assert hint("github", url, has_key=has_key) == hint("auto", "", has_key=False) == ""


def test_settings_override_the_preset():
    config = config_for(provider("openai", wire_api="completions", context_tokens=8000), "gpt-5")
    assert (config["wire_api"], config["max_prompt_tokens"]) == ("completions", 8000)


@pytest.mark.parametrize(
    "text",
    [
        KEY,
        "ftp://x.example",
        "https://",
        "https://x.example:port",
        "https://x .example",
        "https://x.example\\y.example",
        "https://[::1",
        "https://{region}.example",
        "https://me:s3cret@x.example",
        "https://x.example/v1?key=s3cret",
    ],
)
def test_a_bad_url_is_refused_and_has_no_destination(text):
    assert "plugins.Copilot.provider.baseUrl" in trouble(check_url, text)
    assert "plugins.Copilot.provider.baseUrl" in trouble(provider, "openai", text)
    assert destination("openai", text) == ""


@pytest.mark.parametrize(
    ("name", "settings", "named"),
    [
        *((n, {"api_key": " "}, ".apiKey") for n in ("openai", "anthropic", "bedrock", "google")),
        ("xai", {"api_key": "s3cret\u200b"}, ".apiKey"),
        ("azure", {}, ".baseUrl"),
        ("custom", {}, ".baseUrl"),
        ("openai", {"wire_api": "chat"}, ".wireApi"),
        ("opneai", {}, " must be one of"),
    ],
)
def test_a_missing_or_wrong_setting_is_named(name, settings, named):
    assert f"plugins.Copilot.provider{named}" in trouble(provider, name, **settings)


def test_local_providers_need_no_key():
    assert provider("ollama", api_key="").secrets == ()
    assert "api_key" not in provider("custom", "localhost:1", api_key="").config()


def test_providers_compare_by_value_and_hide_their_key():
    one = provider("xai")
    one.config().clear()
    assert {one} == {provider("xai", "api.x.ai/", api_key=f'"{KEY}"\n')}
    assert one != provider("xai", api_key="other")
    assert one.secrets == (KEY,)
    assert KEY not in repr(one) + repr(ProviderSettings("xai", api_key=KEY))


def test_destinations():
    assert {name: destination(name, "") for name in NAMES} == {
        "auto": "",
        "github": "",
        "openai": "api.openai.com:443",
        "anthropic": "api.anthropic.com:443",
        "azure": "",
        "bedrock": "bedrock-mantle.us-east-1.api.aws:443",
        "google": "generativelanguage.googleapis.com:443",
        "xai": "api.x.ai:443",
        "ollama": "localhost:11434",
        "custom": "",
    }
    assert destination("openai", "http://api.openai.com") == "api.openai.com:80"
    assert destination("auto", "https://x.example") == ""


def test_only_auto_reads_the_variable():
    assert from_variable(" ") is None
    assert resolve(ProviderSettings("github"), {VARIABLE: "{"}) is None
    assert resolve(ProviderSettings("ollama"), {VARIABLE: "{"}).name == "ollama"


def test_the_variable_takes_either_case_and_never_the_key_setting():
    snake = {
        "type": "azure",
        "base_url": AZURE,
        "azure": {"api_version": "v"},
        "model_id": "mine",
        "headers": {"myHeader": "Bearer long-token"},
    }
    camel = {
        "type": "azure",
        "baseUrl": AZURE,
        "azure": {"apiVersion": "v"},
        "modelId": "mine",
        "headers": snake["headers"],
        "apiKey": None,
    }
    resolved = from_variable(camel, api_key=KEY, base_url="https://x.example")
    assert resolved == from_variable(snake)
    assert resolved.config() == snake
    assert (resolved.model, resolved.secrets) == ("mine", ("long-token",))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ('{"apiKey": s3cret}', "character 12"),
        ('"s3cret"', "not a JSON object"),
        ({"apiKey": KEY}, "needs a baseUrl"),
        ({"baseUrl": "https://me:s3cret@x.example"}, "password"),
        ({"baseUrl": AZURE, "base_url": AZURE}, "twice"),
        ({"baseUrl": AZURE, "apiKye": KEY}, "field apiKye is unknown"),
        ({"baseUrl": AZURE, KEY: ""}, "field 2 is unknown"),
        ({"baseUrl": AZURE, "azure": {"version": "v"}}, "field version is unknown"),
        ({"baseUrl": AZURE, "type": KEY}, "type must be one of"),
        ({"baseUrl": AZURE, "maxPromptTokens": True}, "wrong type"),
        ({"baseUrl": AZURE, "headers": {"a": [KEY]}}, "wrong type"),
    ],
)
def test_a_malformed_variable_is_an_error_not_a_fallback(value, cause):
    message = trouble(from_variable, value)
    assert VARIABLE in message
    assert cause in message


def test_the_variable_takes_every_field_that_the_sdk_can_serialise():
    from copilot.session import ProviderConfig

    assert ProviderConfig.__annotations__.keys() - {"bearer_token_provider"} == {
        *provider_json._FIELDS
    }
