"""The plugin and its baselines, each with an IRC server and a scripted model of its own."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from harness import API_KEY, MODEL_NAME, Bot, Ircd, Model, Person, cached_runtime
from harness.processes import kill_tree

from .measure import settle

HERE = Path(__file__).parent
LIFTED = dict.fromkeys(
    (
        "limits.perMinute",
        "limits.personDailyTokens",
        "limits.dailyTokens",
        "limits.totalDailyTokens",
    ),
    0,
)
# Limnoria's default: the seconds between two lines that it sends.
THROTTLE = 1.0
INDEXING_SECONDS = 600


@dataclass
class Contender:
    model: Model
    owner: Person
    pid: int
    bot: Bot | None = None
    address: str = "bot: "

    def send(self, text, channel="#chan"):
        return self.owner.send(f"PRIVMSG {channel} :{self.address}{text}")

    def ask(self):
        """Seconds from a question to the answer of a model that takes no time."""
        self.model.default = answer = f"It is {uuid.uuid4().hex[:8]}."
        asked = self.send("what is it?")
        return self.owner.expect(answer).time - asked


def scripted_model():
    model = Model()
    model.when(lambda request: "supervisor" in request.system, "OK")
    return model


def limnoria(server, model, settings=None, **options):
    """A bot that polls as Limnoria does by default, with no limit on requests or tokens."""
    settings = LIFTED | (settings or {})
    bot = Bot(server, model, settings, poll=None, env=_model_variables(model), **options)
    (bot.plugins_dir / "Blocking").symlink_to(HERE / "baselines" / "Blocking")
    if copy := os.environ.get("PLUGIN"):
        (bot.plugins_dir / "Copilot").symlink_to(Path(copy).absolute())
    return bot


@contextlib.contextmanager
def documents(pages):
    """The settings that make these Markdown texts a bot's docs."""
    with tempfile.TemporaryDirectory(prefix="docs-") as folder:
        for number, page in enumerate(pages):
            Path(folder, f"page{number}.md").write_text(page)
        yield {"docs": folder} if pages else {}


def wait_indexed(doctor, pages):
    """`doctor` gives the line that the command of that name has on the docs."""
    deadline = time.monotonic() + INDEXING_SECONDS
    while f"from {pages:,} documents." not in (line := doctor()):
        assert time.monotonic() < deadline, line
        time.sleep(1)


@contextlib.contextmanager
def plugin(*, server=Ircd, throttled=False, address="bot: ", **options):
    with server() as ircd, scripted_model() as model, limnoria(ircd, model, **options) as bot:
        owner = bot.person("owner")
        if throttled:
            # Only now, or joining would take seconds.
            owner.say("bot", f"config supybot.protocols.irc.throttleTime {THROTTLE}")
            owner.expect("succeeded")
            time.sleep(THROTTLE)
        settle(bot.pid)
        yield Contender(model, owner, bot.pid, bot, address)


def blocking(**options):
    return plugin(copilot=False, plugins=["Blocking"], address="@ask ", **options)


@contextlib.contextmanager
def daemon(channels=("#chan",)):
    with (
        Ircd() as ircd,
        Model() as model,
        _baseline("daemon", model, str(ircd.port), *channels) as process,
    ):
        settle(process.pid)
        yield Contender(model, ircd.person("owner", *channels), process.pid)


@dataclass
class BareSdk:
    process: subprocess.Popen

    def ask(self):
        print("what is it?", file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


@contextlib.contextmanager
def bare_sdk():
    with Model() as model, _baseline("bare", model) as process:
        yield BareSdk(process)


@contextlib.contextmanager
def rivals():
    """The plugin, the blocking plugin and the daemon, as they come."""
    with plugin(throttled=True) as ours, blocking(throttled=True) as usual, daemon() as lone:
        yield ours, usual, lone


@contextlib.contextmanager
def _baseline(name, model, *arguments):
    with (
        tempfile.TemporaryDirectory(prefix="baseline-", ignore_cleanup_errors=True) as home,
        subprocess.Popen(
            [sys.executable, "-m", f"baselines.{name}", *arguments],
            cwd=home,
            env={
                "PATH": os.environ["PATH"],
                "PYTHONPATH": HERE,
                "HOME": home,
                "COPILOT_CLI_PATH": cached_runtime(),
                "COPILOT_OFFLINE": "true",
                **_model_variables(model),
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        try:
            if not process.stdout.readline():
                raise RuntimeError(f"The {name} baseline did not start")
            yield process
        finally:
            kill_tree(process)


def _model_variables(model):
    return {"MODEL_URL": model.base_url, "MODEL_KEY": API_KEY, "MODEL_NAME": MODEL_NAME}
