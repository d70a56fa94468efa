"""A real Limnoria on a real IRC server, with only the model scripted. It needs no pytest.

    with Ircd() as ircd, Model() as model, Bot(ircd, model, {"maxLines": 2}) as bot:
        alice = bot.person("alice")
        model.script(Call("irc_who"), "Just us.")
        alice.say("#chan", "bot: who is here?")
        alice.expect("Just us")
        assert "alice" in model.requests[-1].tool_results[0]

Ircd, Inspircd  person, mode, drop, restart; Inspircd also has login
ScriptedIrcd    send, expect, sync, heard, messages, drop: raw lines to and from one bot
Bot             person, stop, kill, restart, wait_joined, log, wait_log, children, runtime_pid,
                thread_count, fd_count, data_dir; its docstring has the options
Person          say, act, join, part, rename, quit, do, send; expect, expect_raw, heard, messages;
                sync, the barrier for asserting that something did not happen
Model           script, when, default; requests, wait. A reply is text, Say, Call, a list of Calls
                after optional text, Fail, Cut, Hang or Empty; a Gate holds one midway
Request         path, headers, body, size, model, messages, system, last_user, tool_names,
                tool_results, text, hung_up, finished
github          a stand-in for GitHub, over HTTPS: see that package
Site            a web server that records posted alerts and serves pages
talk            ask, idle, configure and other things that tests often have people do
wait_for        polls a condition: tests never sleep
"""

from .bot import API_KEY, MODEL_NAME, Bot
from .inspircd import Inspircd
from .ircd import Ircd, free_port
from .message import Message
from .model.replies import Call, Cut, Empty, Fail, Gate, Hang, Say
from .model.request import Request
from .model.server import Model
from .person import Person
from .processes import MissingProgram, alive, rss
from .runtime import cached_runtime
from .scripted_ircd import ScriptedIrcd
from .waiting import wait_for
from .website import Site

__all__ = [
    "API_KEY",
    "MODEL_NAME",
    "Bot",
    "Call",
    "Cut",
    "Empty",
    "Fail",
    "Gate",
    "Hang",
    "Inspircd",
    "Ircd",
    "Message",
    "MissingProgram",
    "Model",
    "Person",
    "Request",
    "Say",
    "ScriptedIrcd",
    "Site",
    "alive",
    "cached_runtime",
    "free_port",
    "rss",
    "wait_for",
]
