"""A real Limnoria, with the plugin enabled in one channel."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from .ircd import CHANNEL, Server
from .services import HOST, SCRIPTS, STATE, Failure, Services, note

NICK = "bot"
OWNER = "owner"
PLUGINS = ("Admin", "Channel", "Config", "Copilot", "Misc", "User", "Utilities")
USERS = f"""\
user 1
  name {OWNER}
  capability owner
  hostmask *!{OWNER}@*

"""


def start(
    services: Services, server: Server, settings: Mapping[str, str], *, offline: bool
) -> None:
    """`settings` are the plugin's."""
    env = {**os.environ, "PYTHONUNBUFFERED": "1"}
    if not env.get("COPILOT_CLI_PATH") and not env.get("COPILOT_CLI_URL"):
        env["COPILOT_CLI_PATH"] = _runtime()
    if offline:
        env["COPILOT_OFFLINE"] = "true"
    (services.directory / "conf").mkdir()
    (services.directory / "conf" / "users.conf").write_text(USERS)
    (services.directory / "bot.conf").write_text(_registry(server, settings))

    def joined() -> bool:
        log = services.log("bot").read_text(errors="replace")
        if "Failed to load" in log:
            raise Failure(f"The bot could not load a plugin:\n{log}")
        return f"Join to {CHANNEL}" in log

    limnoria = Path(sys.executable).with_name("limnoria")
    services.start("bot", [sys.executable, limnoria, "--allow-root", "bot.conf"], joined, env)


def _runtime() -> str:
    directory = STATE / "runtime"
    if not directory.exists():
        note("Downloading GitHub's Copilot runtime")
    command = [sys.executable, str(SCRIPTS / "install_runtime.py"), str(directory)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise Failure(result.stderr.strip())
    return result.stdout.strip()


def _registry(server: Server, settings: Mapping[str, str]) -> str:
    plugin = {f"enabled.{CHANNEL}": "True", "limits.perMinute": "0", **settings}
    values = {
        "nick": NICK,
        "networks": "local",
        "networks.local.servers": f"{HOST}:{server.port}",
        "networks.local.password": server.password,
        "networks.local.ssl": "False",
        "networks.local.channels": CHANNEL,
        "reply.whenAddressedBy.chars": "@",
        "protocols.irc.throttleTime": "0",
        "abuse.flood.command": "False",
        "log.stdout.colorized": "False",
        **{f"plugins.{name}": "True" for name in PLUGINS},
        **{f"plugins.Copilot.{name}": value for name, value in plugin.items()},
    }
    return "".join(f"supybot.{name}: {value}\n" for name, value in values.items())
