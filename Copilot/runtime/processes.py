"""The runtime's environment, and the processes that inherit it."""

import os
from pathlib import Path

from ..core.environment import NETWORK, PROXIES
from ..workspace.processes import kill

_RUNTIME_MARK = "LIMNORIA_COPILOT_RUNTIME"

_PASSED = (*NETWORK, "COPILOT_OFFLINE", "PATH", "LANG", "TZ", "SYSTEMROOT")


def environment(directory: Path, mark: str, github_host: str) -> dict[str, str]:
    """Shells and MCP servers see all of this, so it holds no secret of the bot's."""
    passed = {name: os.environ[name] for name in _PASSED if name in os.environ}
    if "COPILOT_OFFLINE" in passed:
        # Offline, the npm CLI starts only if it has a provider. Each session brings its own.
        passed |= {"COPILOT_PROVIDER_BASE_URL": "http://127.0.0.1:9", "COPILOT_MODEL": "none"}
    if github_host:
        # Without the second, a refusal by that host sends the token on to the public API.
        api = f"https://copilot-api.{github_host}"
        passed |= {"COPILOT_GH_HOST": github_host, "COPILOT_API_URL": api}
    return passed | {
        "HOME": str(directory / "shell"),
        # The sandbox lets commands use the temporary directory, which must not be the host's.
        "TMPDIR": str(directory / "tmp"),
        "COPILOT_DISABLE_LOGIN_SHELL_ENV": "1",
        _RUNTIME_MARK: mark,
    }


def proxies_with_passwords() -> list[str]:
    return [name for name in PROXIES if "@" in os.environ.get(name, "")]


def server_environment() -> dict[str, str]:
    """What an MCP server gets on top of the runtime's environment."""
    return dict.fromkeys(proxies_with_passwords(), "")


def kill_runtime(mark: str) -> None:
    kill(lambda environ: environ.get(_RUNTIME_MARK) == mark)
