"""Writes a Llama or dense Granite model from Hugging Face as the file that llama.cpp reads."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy the weights' type, bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]

Weights = NDArray[np.float32]


def convert(source: Path, target: Path, architecture: str, pretokenizer: str) -> None:
    """`source` holds the model's FILES. The other names are llama.cpp's."""
    config = _read(source / "config.json")
    writer = gguf.GGUFWriter(target, architecture)
    _add_shape(writer, config)
    if architecture == "granite":
        _add_scales(writer, config)
    _add_tokenizer(writer, _read(source / "tokenizer.json"), pretokenizer)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    if template := _read(source / "tokenizer_config.json").get("chat_template"):
        writer.add_chat_template(template)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    for name, weights in _tensors(source / "model.safetensors", head):
        kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
        renamed = f"{names.get_name(name)}.weight"
        writer.add_tensor(renamed, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _tensors(path: Path, head: int) -> Iterator[tuple[str, Weights]]:
    """Under Llama's names. Granite keeps two of its matrices as one."""
    for key, stored in load_file(path).items():
        name, weights = key.removesuffix(".weight"), stored.astype(np.float32)
        layer, _shared, part = name.partition(".shared_mlp.")
        if part == "input_linear":
            gate, up = np.split(weights, 2)
            yield f"{layer}.mlp.gate_proj", gate
            yield f"{layer}.mlp.up_proj", up
        elif part == "output_linear":
            yield f"{layer}.mlp.down_proj", weights
        elif name.endswith(("q_proj", "k_proj")):
            yield name, _paired(weights, head)
        else:
            yield name, weights


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, int]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(float(config["rope_theta"]))


def _add_scales(writer: gguf.GGUFWriter, config: dict[str, float]) -> None:
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], pretokenizer: str) -> None:
    numbers = tokenizer["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    special = {added["content"] for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pretokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType["CONTROL" if token in special else "NORMAL"] for token in tokens]
    )
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in merges])
    writer.add_add_bos_token(False)


def _paired(weights: Weights, head: int) -> Weights:
    """Transformers rotates row i of a head with row i + head/2, and llama.cpp with the next."""
    within = np.arange(head).reshape(2, -1).T.ravel()
    return weights.reshape(-1, head, weights.shape[1])[:, within].reshape(weights.shape)
