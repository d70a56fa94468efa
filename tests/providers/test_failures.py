import pytest
from limnoria_copilot.core.failures import Cause, Failure
from limnoria_copilot.core.settings import Access, RuntimeAddress
from limnoria_copilot.providers.failures import classify

ACCESS = Access(RuntimeAddress(""), None)


@pytest.mark.parametrize(
    ("status", "text", "cause"),
    [
        (None, "error sending request for url (http://x/v1): tcp connect error", "UNREACHABLE"),
        (None, "error reading a body from connection: unexpected EOF", "BROKEN_OFF"),
        (None, "Failed to finalize stream: missing finish_reason for choice 0", "UNFINISHED"),
        (429, "insufficient_quota", "OUT_OF_QUOTA"),
        (400, "API key not valid. Please pass a valid API key.", "BAD_CREDENTIALS"),
        (400, "registry/library/gemma:2b does not support tools", "TOOLS_REFUSED"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice', "TOOLS_REFUSED"),
        (404, "No endpoints found that support tool use.", "TOOLS_REFUSED"),
        (500, "tools param requires --jinja flag", "TOOLS_REFUSED"),
        (500, "image input is not supported", "IMAGE_REFUSED"),
        (400, "Jinja Exception: Conversation roles must alternate", "ROLES_REFUSED"),
        (400, "Unsupported value: 'reasoning_effort' does not support 'max'", "UNKNOWN_EFFORT"),
        (400, "The response was filtered due to the content management policy", "FILTERED"),
        (404, "The model `x` does not exist", "UNKNOWN_MODEL"),
        (503, "upstream connect error", "SERVER_FAULT"),
        (418, "Teapot", "REFUSED"),
    ],
)
def test_the_cause(status, text, cause):
    assert classify(status, text, ACCESS).cause.name == cause


@pytest.mark.parametrize(
    ("text", "window"),
    [
        ("request (1521 tokens) exceeds the available context size (512 tokens)", 512),
        ("This model's maximum context length is 8192 tokens. However, you requested 9000", 8192),
        ("prompt is too long: 210000 tokens > 200000 maximum", 200_000),
        ("maximum context length is 10 tokens", 0),
    ],
)
def test_an_overflow_may_give_the_window(text, window):
    failure = classify(400, text, ACCESS)
    assert (failure.cause, failure.number) == (Cause.TOO_LONG, window)


@pytest.mark.parametrize("cause", Cause)
def test_every_cause_has_words_and_none_quotes_the_provider(cause):
    words = str(Failure(cause, ACCESS, status=400, detail="sk-secret"))
    assert words.endswith(".")
    assert "sk-secret" not in words
