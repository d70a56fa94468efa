"""The embedding model of the extra [semantic]. Nothing of it is imported until it is loaded."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

# Gives a text's meaning as a vector of length 1. Any thread may call it.
Embed = Callable[[str], "NDArray[float32]"]

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# Stored vectors are this revision's, so another one calls for a new schema version.
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# It was trained on no more.
_MOST_TOKENS = 128


def load_model(folder: Path) -> Embed:
    """Downloads 24 MB into the folder, unless they are there."""
    import numpy
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer, Truncation

    vocabulary, weights = (
        hf_hub_download(_REPOSITORY, name, revision=_REVISION, cache_dir=folder, token=False)
        for name in ("tokenizer.json", "onnx/model_quantized.onnx")
    )
    settings = Tokenizer.from_file(vocabulary)
    settings.padding, settings.truncation = None, Truncation(max_length=_MOST_TOKENS)
    tokenizer = settings.compile()
    with _no_telemetry():
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    def embed(text: str) -> "NDArray[float32]":
        ids = numpy.array([tokenizer.encode(text).ids], numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector: NDArray[float32] = session.run(None, inputs)[0][0].mean(axis=0)
        return vector / numpy.linalg.norm(vector)

    return embed


@contextlib.contextmanager
def _no_telemetry() -> Iterator[None]:
    """ONNX Runtime reports to Microsoft, unless it finds this variable as it starts."""
    name = "ORT_DISABLE_TELEMETRY"
    before = os.environ.get(name)
    os.environ[name] = "1"
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before
