"""A bot in small or in large surroundings, and what its owner does there."""

import contextlib
import re
import tempfile
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from harness import Bot, Call, Model, ScriptedIrcd, free_port, wait_for

from .. import contenders
from ..measure import main_thread_cpu, settle
from ..talk import chat
from . import inputs
from .row import Cost

CHANNELS = ("#chan", "#other")
TIMEOUT = 120


@dataclass
class World:
    large: bool
    members: list[str]
    ircd: ScriptedIrcd
    model: Model
    bot: Bot
    # Empty at first. The setting FOLDER stands for it.
    folder: Path

    def pick(self, small, large):
        return large if self.large else small

    def say(self, text, target="#chan", nick="owner"):
        """Returns when that was."""
        sent = time.perf_counter()
        self.ircd.send(f":{nick}!{nick}@people.test PRIVMSG {target} :{text}")
        return sent

    def expect(self, pattern):
        message = self.ircd.expect(
            rf"(PRIVMSG|NOTICE) \S+ :.*({pattern}|Error: |An error)", timeout=TIMEOUT
        )
        assert re.search(pattern, message.text), message
        return message

    def exchange(self, text, reply, target="#chan", nick="owner"):
        """The cost from a line to the reply that matches, and the match."""
        before = main_thread_cpu(self.bot.pid)
        sent = self.say(text, target, nick)
        message = self.expect(reply)
        cost = Cost(message.time - sent, main_thread_cpu(self.bot.pid) - before)
        return cost, re.search(reply, message.text)

    def time(self, text, reply, target="#chan", nick="owner"):
        return self.exchange(text, reply, target, nick)[0]

    def is_idle(self, target="#chan"):
        self.say("@copilot status", target)
        return not re.search("working|queue", self.expect("State: ").text)

    def wait_idle(self, target="#chan"):
        wait_for(lambda: self.is_idle(target), timeout=TIMEOUT)

    def script(self, *calls):
        """Has the model make these calls and then answer. Returns the answer."""
        self.model.requests.clear()
        self.model.script(*calls)
        self.model.default = f"It is {uuid.uuid4().hex[:8]}."
        return self.model.default

    def ask(self, *calls, target="#chan", text="what is it?", nick="owner"):
        cost = self.time(f"bot: {text}", self.script(*calls), target, nick)
        self.wait_idle(target)
        return cost

    def call(self, result, name, /, asking="what is it?", **arguments):
        """A tool's round trip, beside the main thread's part in the whole task."""
        task = self.ask(Call(name, **arguments), text=asking)
        return task._replace(figure=self.round_trip(result).figure)

    def round_trip(self, result, step=0):
        """From the model's request before a call to its request with the result."""
        before, after, *_ = [each for each in self.model.requests if each.tool_names][step:]
        # A refusal would be quick too.
        assert result in after.tool_results[-1], after.tool_results[-1][:500]
        return Cost(after.time - before.time)

    def converse(self, nicks, target, at_once=8):
        for start in range(0, len(nicks), at_once):
            answer, group = self.script(), nicks[start : start + at_once]
            for nick in group:
                self.say("bot: what is it?", target, nick)
            for _ in group:
                self.expect(answer)

    def configure(self, name, value, channel="#chan"):
        self.time(f"@config channel plugins.Copilot.{name} {value}", "succeeded", channel)

    def chatter(self):
        """As many lines in the buffer as this world has."""
        for nick, text in chat(self.members, self.pick(*inputs.BUFFER)):
            self.say(text, nick=nick)
        self.ircd.sync()

    def start_afresh(self):
        self.time("@copilot clear", "erased")
        self.chatter()


FOLDER = object()


@contextlib.contextmanager
def worlds(settings=None, prepare=lambda world: None):
    """The small one and the large one. `prepare` is given each before the plugin is loaded."""
    with (
        _world(settings or {}, prepare, large=False) as small,
        _world(settings or {}, prepare, large=True) as large,
    ):
        for world in (small, large):
            world.ask()
            world.chatter()
        for world in (small, large):
            settle(world.bot.pid)
        yield small, large


@contextlib.contextmanager
def _world(settings, prepare, *, large):
    members = [f"member{number}" for number in range(inputs.MEMBERS[large] - 2)]
    with (
        ScriptedIrcd(members=["@owner", *members]) as ircd,
        contenders.scripted_model() as model,
        tempfile.TemporaryDirectory(prefix="sweep-") as temporary,
    ):
        folder = Path(temporary, "folder")
        folder.mkdir()
        own = {name: folder if value is FOLDER else value for name, value in settings.items()}
        with contenders.limnoria(
            ircd, model, _pages() | own, channels=CHANNELS, copilot=False
        ) as bot:
            world = World(large, members, ircd, model, bot, folder)
            prepare(world)
            world.time("@load Copilot", "succeeded")
            yield world


def _pages():
    port = free_port()
    return {
        "pages": True,
        "supybot.servers.http.port": port,
        "supybot.servers.http.publicUrl": f"http://127.0.0.1:{port}",
    }
