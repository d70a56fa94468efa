"""An outage is one whatever words it comes in, and a model's name is no complaint."""

import pytest
from limnoria_copilot.core.settings import Access, RuntimeAddress
from limnoria_copilot.providers.failures import classify


@pytest.mark.parametrize(
    ("status", "text", "cause"),
    [
        (504, "The upstream server took too long to respond", "SERVER_FAULT"),
        (408, "Your request took too long", "SERVER_FAULT"),
        (500, "The model is taking too long to load", "SERVER_FAULT"),
        (503, "The model is temporarily not available", "SERVER_FAULT"),
        (502, "No worker has this context size free", "SERVER_FAULT"),
        (500, "the request exceeds the available context size", "TOO_LONG"),
        (400, "Input is too long for requested model.", "TOO_LONG"),
        (0, "Request exceeds the model's prompt budget (257 tokens; limit 256)", "TOO_LONG"),
        (404, 'model "llama3.2-vision" not found, try pulling it first', "UNKNOWN_MODEL"),
        (400, "library/granite3.2-vision:2b does not support tools", "TOOLS_REFUSED"),
        (400, "phi-4-multimodal-instruct does not support tools", "TOOLS_REFUSED"),
        (400, "This model does not support vision", "IMAGE_REFUSED"),
        (400, "gemma is not a multimodal model", "IMAGE_REFUSED"),
    ],
)
def test_the_cause(status, text, cause):
    assert classify(status, text, Access(RuntimeAddress(""), None)).cause.name == cause
