"""The two ways to talk to the bot: a chat, and a single question."""

import re
import sys
import threading
import time
from collections.abc import Iterator

from .bot import NICK, OWNER
from .client import Client
from .ircd import CHANNEL
from .manual import QUESTION
from .services import HOST, Failure, note

MARKER = "[AI] "
MORE = re.compile(r" ?\([^()]*copilot more[^()]*\)$")
WATCHER = "watcher"
OVER = re.compile(rf"{WATCHER}: State: (idle|held)")
PATIENCE = 300
WELCOME = f"""
You are the bot's owner, in {CHANNEL}. What you type is addressed to the bot.
  @copilot status       a line that starts with @ is a command
  /msg copilot doctor   says something in private
  /quit                 or Ctrl-D ends it all
For your own IRC client: {HOST}, port {{port}}, no TLS, server password {{password}}.
Join {CHANNEL} and say "{NICK}: hello". The username "{OWNER}" makes you the owner there too.

Ask about this plugin, such as: {QUESTION}
"""


def chat(owner: Client) -> None:
    note(WELCOME.format(port=owner.server.port, password=owner.server.password))
    threading.Thread(target=_show, args=(owner,), daemon=True).start()
    for text in filter(None, map(str.strip, sys.stdin)):
        if text == "/quit":
            break
        if text.startswith("/msg "):
            owner.say(NICK, text.removeprefix("/msg "))
        elif text.startswith(("@", f"{NICK}:")):
            owner.say(CHANNEL, text)
        else:
            owner.say(CHANNEL, f"{NICK}: {text}")


def _show(owner: Client) -> None:
    try:
        while line := owner.hear():
            print(f"*{line.nick}*" if line.private else f"<{line.nick}>", line.text, flush=True)
    except Failure as failure:
        note(str(failure))


def ask(owner: Client, question: str) -> None:
    """Prints the whole answer as it comes."""
    lines: list[str] = []
    with Client(owner.server, WATCHER) as watcher:
        owner.say(CHANNEL, f"{NICK}: {question}")
        while True:
            for text in _answer(owner, watcher):
                lines.append(text)
                print(MORE.sub("", text), flush=True)
            if not MORE.search(lines[-1]):
                break
            owner.say(CHANNEL, "@copilot more")
    if not any(text.startswith(MARKER) for text in lines):
        raise Failure("That was not an answer from the model.")


def _answer(owner: Client, watcher: Client) -> Iterator[str]:
    """An answer has no end marker, so someone else asks for the status until it is idle. The
    replies to that are told from the answer by the nick that they start with."""
    yield owner.hear(PATIENCE).text
    watcher.say(CHANNEL, "@copilot status")
    while line := owner.hear(PATIENCE):
        if line.nick != NICK:
            continue
        if not line.text.startswith(f"{WATCHER}: "):
            yield line.text
        elif OVER.match(line.text):
            return
        else:
            time.sleep(0.3)
            watcher.say(CHANNEL, "@copilot status")
