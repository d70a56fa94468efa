"""A small open model behind llama.cpp's OpenAI-compatible server."""

import os
import sys
from pathlib import Path

from .services import HOST, SCRIPTS, STATE, Services, free_port, note

MODEL = "granite"
INSTALLED = STATE / "model"
TEMPLATE = Path(__file__).with_name("granite.jinja")
# It always picks the likeliest token, and is cut off if it goes in circles.
OPTIONS = ("--ctx-size", "8192", "--parallel", "1", "--temp", "0", "--predict", "200")


def start(services: Services) -> dict[str, str]:
    """Returns the plugin's settings for this model."""
    note("Using a very small local model: it is often wrong, and has no tools.")
    note("For a better one, set COPILOT_GITHUB_TOKEN or COPILOT_PROVIDER_CONFIG.")
    env = {**os.environ, "HF_HOME": str(services.directory / "hub")}
    services.run("download", [sys.executable, SCRIPTS / "install_real.py", INSTALLED, MODEL], env)
    port = free_port()
    command: list[str | Path] = [INSTALLED / "llama.cpp/bin/llama-server", *OPTIONS]
    command += ["--model", INSTALLED / f"{MODEL}.gguf", "--chat-template-file", TEMPLATE]
    command += ["--alias", MODEL, "--host", HOST, "--port", str(port), "--offline"]
    log = services.log("model")
    services.start("model", command, lambda: b"server is listening" in log.read_bytes())
    return {
        "provider": "custom",
        "provider.baseUrl": f"http://{HOST}:{port}/v1",
        "provider.opensInReasoning": "False",
        "provider.tools": "False",
        "model": MODEL,
        "supervisor.enabled": "False",
    }
