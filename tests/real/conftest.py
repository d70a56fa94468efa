"""A bot whose provider is llama.cpp with a small model. `scripts/test --real` installs both."""

import contextlib

import pytest
import requests
from harness import MODEL_NAME, free_port, wait_for
from harness.processes import kill_tree, spawn
from harness.runtime import ROOT

INSTALLED = ROOT / ".cache/real"


class Llama(contextlib.AbstractContextManager):
    """One slot on one thread, which always picks the likeliest token."""

    def __init__(self, directory, options):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.base_url = f"{self.url}/v1"
        self._directory = directory
        self._command = [
            *(INSTALLED / "llama.cpp/bin/llama-server", "--model", INSTALLED / "smol.gguf"),
            *("--alias", MODEL_NAME, "--host", "127.0.0.1", "--port", str(port), "--offline"),
            *("--threads", "1", "--parallel", "1", "--temp", "0", *map(str, options)),
        ]

    def __enter__(self):
        self._process = spawn(self._command, self._directory, {})
        try:
            wait_for(self._ready, timeout=60, explain=self.log)
        except BaseException:
            kill_tree(self._process)
            raise
        return self

    def __exit__(self, *exception):
        kill_tree(self._process)

    def log(self):
        return (self._directory / "console.log").read_text(errors="replace")

    def busy(self):
        return self._get("/slots").json()[0]["is_processing"]

    def _ready(self):
        with contextlib.suppress(requests.ConnectionError):
            return self._get("/health").ok

    def _get(self, path):
        return requests.get(self.url + path, timeout=60)


@pytest.fixture
def start(running, start_bot, tmp_path):
    """Starts llama-server with these options, and a bot. Returns the server and the bot's owner."""

    def start(*options):
        llama = running(Llama(tmp_path, options))
        settings = {"provider.apiKey": None, "limits.perMinute": 0}
        return llama, start_bot(settings, model=llama).person("owner")

    return start
