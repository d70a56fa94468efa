"""The provider's settings meet the model's name."""

from harness import API_KEY, Call
from harness.talk import ask, configure


def test_a_key_and_url_without_a_provider_have_the_missing_setting_named(start_bot, model):
    owner = start_bot({"provider": None}).person("owner")
    advice = "plugins.Copilot.provider is auto. The owner can set it to custom"
    owner.say("#chan", "bot: hi")
    owner.expect(advice)
    owner.say("bot", "copilot doctor")
    owner.expect(f"FIX credentials: .*{advice}")
    configure(owner, "provider", "custom")
    assert ask(owner, model, "hi").headers["authorization"] == f"Bearer {API_KEY}"


def test_a_conversation_follows_its_model_to_another_wire_format(start_bot, model):
    owner = start_bot({"provider": "azure", "model": "gpt-4.1"}).person("owner")
    ask(owner, model, "remember pineapple", Call("irc_who"))
    for name, path in [
        ("gpt-5.4", "/openai/v1/responses"),
        ("claude-opus-4-7", "/anthropic/v1/messages"),
        ("gpt-4.1", "/openai/v1/chat/completions"),
    ]:
        configure(owner, "model", name)
        request = ask(owner, model, "what fruit?", Call("irc_who"))
        assert (request.path, request.model) == (path, name)
        assert "pineapple" in request.text
