"""A bot in small or in large surroundings, and what its owner does there."""

import contextlib
import re
import tempfile
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from harness import Bot, Model, ScriptedIrcd, free_port, wait_for

from .. import contenders
from ..talk import chat
from . import inputs

CHANNELS = ("#chan", "#work", "#guarded", "#long", "#long2", "#help")
TIMEOUT = 120


@dataclass
class World:
    large: bool
    members: list[str]
    ircd: ScriptedIrcd
    model: Model
    bot: Bot
    workspace: Path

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

    def time(self, text, reply, target="#chan", nick="owner"):
        """Seconds from a line to the reply that matches."""
        sent = self.say(text, target, nick)
        return self.expect(reply).time - sent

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

    def ask(self, *calls, target="#chan", text="what is it?"):
        seconds = self.time(f"bot: {text}", self.script(*calls), target)
        self.wait_idle(target)
        return seconds

    def configure(self, name, value, channel):
        self.time(f"@config channel plugins.Copilot.{name} {value}", "succeeded", channel)

    def start_afresh(self, channel="#chan"):
        """No history, and as many lines in the buffer as this world has."""
        self.time("@copilot clear", "erased", channel)
        for nick, text in chat(self.members, self.pick(*inputs.BUFFER)):
            self.say(text, channel, nick)
        self.ircd.sync()


@contextlib.contextmanager
def world(*, large):
    members = [f"member{number}" for number in range(inputs.MEMBERS[large] - 2)]
    with (
        ScriptedIrcd(members=["@owner", *members]) as ircd,
        contenders.scripted_model() as model,
        tempfile.TemporaryDirectory(prefix="workspace-") as workspace,
        contenders.documents(inputs.manual(large)) as docs,
    ):
        model.names += [f"model-{number}" for number in range(inputs.MODELS[large] - 1)]
        inputs.fill_workspace(Path(workspace), large)
        settings = _settings(workspace) | {"docs.#help": docs["docs"]}
        with contenders.limnoria(ircd, model, settings, channels=CHANNELS, copilot=False) as bot:
            made = World(large, members, ircd, model, bot, Path(workspace))
            # The plugin makes its database, which is then filled behind its back.
            made.time("@load Copilot", "succeeded")
            inputs.fill_database(bot.data_dir, large)
            _converse(made, members[: inputs.CONVERSATIONS[large]])
            yield made


def _settings(workspace):
    port = free_port()
    return {
        "pages": True,
        "supybot.servers.http.port": port,
        "supybot.servers.http.publicUrl": f"http://127.0.0.1:{port}",
        "web.allowHosts": "127.0.0.1",
        "tools.commands": "Utilities",
        "tools.joinable": "#elsewhere",
        # Or no history would grow long.
        "compactAt": 10**6,
        "workspace.#work": workspace,
        "permissions.write.#work": "allow",
        "permissions.shell.#work": "allow",
        "workspace.#guarded": workspace,
    }


def _converse(world, nicks, at_once=8):
    for start in range(0, len(nicks), at_once):
        answer, group = world.script(), nicks[start : start + at_once]
        for nick in group:
            world.say("what is it?", "bot", nick)
        for _ in group:
            world.expect(answer)
