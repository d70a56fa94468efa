"""Installs llama.cpp and a small model for tests/real, into the directory that it is given."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy the weights' type, bfloat16)
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

SERVER = "llama.cpp=9222=cpu*"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def install_server(prefix: Path) -> None:
    if not shutil.which("micromamba"):
        sys.exit("Install micromamba first: it brings llama.cpp from conda-forge.")
    command = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(prefix)]
    subprocess.run([*command, "--override-channels", "-c", "conda-forge", SERVER], check=True)


def convert(source: Path, target: Path) -> None:
    """Writes a Llama-shaped model from Hugging Face as one GGUF file."""
    config, tokenizer, chat = (json.loads((source / name).read_bytes()) for name in FILES[:3])
    unfinished = target.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, tokenizer)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    for name, stored in load_file(source / "model.safetensors").items():
        weights = stored.astype(np.float32)
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = _paired(weights, head)
        kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
        renamed = f"{names.get_name(name.removesuffix('.weight'))}.weight"
        writer.add_tensor(renamed, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.rename(target)


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, int]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(float(config["rope_theta"]))


def _add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any]) -> None:
    numbers = tokenizer["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    special = {added["content"] for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType["CONTROL" if token in special else "NORMAL"] for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_add_bos_token(False)


def _paired(weights: NDArray[np.float32], head: int) -> NDArray[np.float32]:
    """Transformers rotates row i of a head with row i + head/2, and llama.cpp with the next."""
    within = np.arange(head).reshape(2, -1).T.ravel()
    return weights.reshape(-1, head, weights.shape[1])[:, within].reshape(weights.shape)


def main(directory: Path) -> None:
    if not (directory / "llama.cpp/bin/llama-server").exists():
        print("Installing llama.cpp", file=sys.stderr)
        install_server(directory / "llama.cpp")
    if not (directory / "smol.gguf").exists():
        print(f"Downloading and converting {MODEL}, 270 MB", file=sys.stderr)
        source = snapshot_download(MODEL, allow_patterns=FILES, cache_dir=directory / "hub")
        convert(Path(source), directory / "smol.gguf")
        shutil.rmtree(directory / "hub")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
