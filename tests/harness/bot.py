"""A real Limnoria process."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from . import bot_files
from .forks import Fork
from .processes import command_line, descendants, kill_tree, spawn
from .runtime import cached_runtime
from .waiting import wait_for

API_KEY = "sk-scripted-0123456789abcdef"
MODEL_NAME = "scripted"
STOCK_PLUGINS = ("Admin", "Channel", "Config", "Misc", "User", "Utilities")
INHERITED = ("PATH", "LANG", "LC_ALL", "TMPDIR", "LD_LIBRARY_PATH")
START_TIMEOUT = 30


class Bot:
    """
    servers   one server, whose network is called "test", or {network: server}
    model     a Model, to be the plugin's provider
    settings  {name: value}: "maxLines", "maxLines.#chan", "maxLines.:test.#chan", "supybot.nick".
              They override all else, and None restores Limnoria's or the plugin's default
    enabled   True for all of `channels`, False for none, or some of them
    copilot   whether to load the plugin; `plugins` names others to load
    users     {name: [capability]}, beside "owner"; a Person of that name or ident is that user
    env       added to a minimal environment with its own HOME; None removes a variable
    poll      supybot.drivers.poll, or None for Limnoria's own second
    forked    whether it starts with the SDK imported, as a fork of a process that has it
    launcher  a command that starts it, such as to make it another user
    """

    def __init__(
        self,
        servers,
        model=None,
        settings=None,
        *,
        nick="bot",
        channels=("#chan",),
        enabled=True,
        copilot=True,
        plugins=(),
        users=None,
        env=None,
        throttle=0,
        poll=0.05,
        forked=False,
        launcher=(),
    ):
        self.servers = servers if isinstance(servers, dict) else {"test": servers}
        self.nick = nick
        self.channels = tuple(channels)
        self.directory = Path(tempfile.mkdtemp(prefix="bot-"))
        self.conf_file = self.directory / "bot.conf"
        self.conf_dir = self.directory / "conf"
        self.data_dir = self.directory / "data"
        self.plugins_dir = self.directory / "plugins"
        self.env = {**self._environment(), **(env or {})}
        self.process = None
        self._forked = forked and not launcher
        self.launcher = launcher
        self._log_cursor = 0

        loaded = [*STOCK_PLUGINS, *plugins, *(["Copilot"] if copilot else [])]
        enabled = self.channels if enabled is True else enabled or ()
        values = {
            **self._core_settings(),
            "supybot.protocols.irc.throttleTime": throttle,
            "supybot.drivers.poll": poll,
            **{f"supybot.plugins.{name}": True for name in loaded},
            **{f"enabled.{channel}": True for channel in enabled},
            **(_provider_settings(model) if model else {}),
            **(settings or {}),
        }
        for name in ("conf", "data/tmp", "home", "logs", "plugins"):
            (self.directory / name).mkdir(parents=True)
        self.conf_file.write_text(bot_files.registry(values))
        accounts = bot_files.users({"owner": ["owner"], **(users or {})})
        (self.conf_dir / "users.conf").write_text(accounts)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *exception):
        self.close()

    @property
    def pid(self):
        return self.process.pid

    def start(self):
        self._log_cursor = len(self._messages_log())
        script = Path(sys.executable).with_name("limnoria")
        arguments = ["--allow-root", self.conf_file]
        env = {name: str(value) for name, value in self.env.items() if value is not None}
        if self._forked:
            self.process = Fork(script, arguments, self.directory, env)
        else:
            command = [*self.launcher, sys.executable, script, *arguments]
            self.process = spawn(command, self.directory, env)
        self.wait_joined(*self.servers)
        return self

    def wait_joined(self, *networks):
        """Waits until the bot is in its channels anew, as after its connection was dropped."""
        motd = all(getattr(server, "motd", True) for server in self.servers.values())
        marks = ["Got end of MOTD" if motd else "has version"] + [
            f"Join to {channel} on {network} synced"
            for network in networks or self.servers
            for channel in self.channels
        ]

        def joined():
            log = self._messages_log()[self._log_cursor :]
            if self.process.poll() is not None or "Failed to load " in log.replace(
                "load session", ""
            ):
                raise RuntimeError(f"The bot did not start:\n{self.log()}")
            return all(mark in log for mark in marks)

        wait_for(joined, timeout=START_TIMEOUT, explain=self.log)
        self._log_cursor = len(self._messages_log())

    def kill(self, sig=signal.SIGKILL, *, timeout=10):
        """Signals the bot alone, not its children. Returns its exit status."""
        # Limnoria exits by raising from its handler, which Python ignores inside a finalizer.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.send_signal(sig)
            return self.process.wait(timeout)
        self.process.send_signal(sig)
        return self.process.wait(timeout)

    def stop(self):
        """Ends the bot as a service manager would."""
        return self.kill(signal.SIGTERM)

    def restart(self):
        """Stops the bot if it still runs, and starts it on the files that it left."""
        self.stop()
        self.start()

    def close(self):
        """Ends the bot and its descendants at once, and removes its files."""
        if self.process:
            kill_tree(self.process)
        shutil.rmtree(self.directory, ignore_errors=True)

    def person(self, nick, *channels, network=None, mode="", **options):
        """A Person who listens to this bot, in `channels` or else all of the bot's, with a mode
        there such as "+o". The bot came first, so nobody else is an op without one."""
        server = self.servers[network or next(iter(self.servers))]
        channels = channels or self.channels
        person = server.person(nick, *channels, bot=self.nick, **options)
        for channel in channels if mode else ():
            server.mode(channel, f"{mode} {nick}")
        return person

    def log(self):
        """Limnoria's log, then whatever the process printed."""
        return self._messages_log() + _read(self.directory / "console.log")

    def wait_log(self, pattern, **options):
        return wait_for(lambda: re.search(pattern, self.log()), explain=self.log, **options)

    def children(self):
        """The pids of all living descendants."""
        return descendants(self.pid)

    def runtime_pid(self):
        """The pid of the Copilot runtime, or None while there is none."""
        return next((pid for pid in self.children() if "--stdio" in command_line(pid)), None)

    def thread_count(self):
        return len(os.listdir(f"/proc/{self.pid}/task"))

    def fd_count(self):
        return len(os.listdir(f"/proc/{self.pid}/fd"))

    def _messages_log(self):
        return _read(self.directory / "logs" / "messages.log")

    def _environment(self):
        return {
            **{name: os.environ.get(name) for name in INHERITED},
            "HOME": self.directory / "home",
            "COPILOT_CLI_PATH": cached_runtime(),
            "COPILOT_OFFLINE": "true",
            "COPILOT_SKIP_CLI_DOWNLOAD": "1",
            "PYTHONPATH": Path(__file__).with_name("without_semantic"),
        }

    def _core_settings(self):
        settings = {
            "nick": self.nick,
            "networks": list(self.servers),
            "directories.plugins": self.plugins_dir,
            "reply.whenAddressedBy.chars": "@",
            "abuse.flood.command": False,
            "abuse.flood.command.invalid": False,
            "drivers.minReconnectWait": 0.1,
            "drivers.maxReconnectWait": 0.5,
            "log.stdout": False,
            "servers.http.hosts4": "127.0.0.1",
            "servers.http.hosts6": "",
        }
        for network, server in self.servers.items():
            settings[f"networks.{network}.servers"] = f"127.0.0.1:{server.port}"
            settings[f"networks.{network}.ssl"] = False
            settings[f"networks.{network}.channels"] = self.channels
        return {f"supybot.{name}": value for name, value in settings.items()}


def _provider_settings(model):
    return {
        "provider": "custom",
        "provider.baseUrl": model.base_url,
        "provider.apiKey": API_KEY,
        "model": MODEL_NAME,
        # Otherwise the first answer is held until it is complete.
        "provider.opensInReasoning": False,
    }


def _read(path):
    return path.read_text(errors="replace") if path.exists() else ""
