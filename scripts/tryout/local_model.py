"""A small open model behind Hugging Face's OpenAI-compatible server, in a venv of its own."""

import os
import subprocess
import sys
from pathlib import Path

from .services import HOST, STATE, Failure, Services, free_port, listening, note

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TORCH = "torch==2.13.0"
SERVER = "transformers[serving]==5.27.1"
VENV = STATE / "model-venv"
# On Linux, PyPI's PyTorch brings gigabytes of CUDA, so it comes last. A mirror may have the CPU
# build, and PyTorch's own index does.
CPU_BUILDS = (
    [f"{TORCH}+cpu"],
    [f"{TORCH}+cpu", "--index-url", "https://download.pytorch.org/whl/cpu"],
)
DOWNLOAD = f"""
from huggingface_hub import snapshot_download
snapshot_download({MODEL!r}, allow_patterns=["*.json", "merges.txt", "model.safetensors"])
"""
DOWNLOADS = f"""\
It will be downloaded into {STATE}, once:
  - PyTorch and Transformers, about 1.3 GB on disk (several GB if there is no CPU build)
  - the model, 270 MB, from Hugging Face"""


def start(services: Services) -> dict[str, str]:
    """Returns the plugin's settings for this model."""
    note(f"Using {MODEL} on this machine.")
    note("So small a model only shows the plumbing: expect wrong answers, and no use of tools.")
    note("For real answers, set COPILOT_GITHUB_TOKEN or COPILOT_PROVIDER_CONFIG.")
    env = {**os.environ, "HF_HOME": str(STATE / "models")}
    _install(env)
    note("Loading the model.")
    port = free_port()
    command: list[str | Path] = [VENV / "bin/transformers", "serve", MODEL, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", HOST, "--port", str(port)]
    env["HF_HUB_OFFLINE"] = "1"
    services.start("model", command, lambda: listening(port), env, timeout=300)
    return {
        "provider": "custom",
        "provider.baseUrl": f"http://{HOST}:{port}/v1",
        "provider.contextTokens": "8192",
        "provider.opensInReasoning": "False",
        "model": MODEL,
        "supervisor.enabled": "False",
    }


def _install(env: dict[str, str]) -> None:
    stamp = VENV / ".installed"
    wanted = f"{TORCH} {SERVER} {MODEL}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    note(DOWNLOADS)
    python = str(VENV / "bin/python")
    pip = [python, "-m", "pip", "install"]
    builds = [*CPU_BUILDS, [TORCH]] if sys.platform == "linux" else [[TORCH]]
    steps = {
        "Making a virtual environment": [[sys.executable, "-m", "venv", str(VENV)]],
        "Installing PyTorch": [[*pip, *build] for build in builds],
        "Installing Transformers": [[*pip, SERVER]],
        "Downloading the model": [[python, "-c", DOWNLOAD]],
    }
    for number, (step, ways) in enumerate(steps.items(), 1):
        note(f"[{number}/{len(steps)}] {step}")
        if all(subprocess.call(command, env=env, stdout=sys.stderr) for command in ways):
            raise Failure(f"{step} failed. Run scripts/try again to retry.")
    stamp.write_text(wanted)
