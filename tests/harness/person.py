"""Someone on IRC."""

import re
import socket
import uuid

from .connection import Connection, listing
from .waiting import TIMEOUT

_BARRIER = "barrier-"


class Person:
    """Each action but `send` returns once the server has handled it, so what several people do
    reaches the bot in the order in which the test does it."""

    def __init__(self, port, nick, *, ident=None, caps=(), bot="bot", motd=True, host=""):
        """`host` is the loopback address that they come from."""
        self.nick = nick
        self.ident = ident or re.sub(r"[^a-z0-9]", "", nick.lower())[-18:] or "user"
        self.bot = bot
        self._cursor = 0
        sock = socket.create_connection(("127.0.0.1", port), source_address=(host, 0))
        self._connection = Connection(sock, _keep_alive)
        if caps:
            self._ask("CAP REQ :" + " ".join(caps), lambda m: m.params[1:2] == ["ACK"])
            self.send("CAP END")
        self.send(f"NICK {nick}")
        last = ("376", "422") if motd else ("004",)
        self._ask(f"USER {self.ident} 0 * :{nick}", lambda m: m.command in last)

    @property
    def messages(self):
        """Everything received so far."""
        return list(self._connection.messages)

    @property
    def heard(self):
        """The bot's PRIVMSGs and NOTICEs so far."""
        return [message for message in self.messages if self._from_bot(message)]

    def send(self, raw):
        """Sends a line without waiting. Returns the time.perf_counter() of sending."""
        return self._connection.send(raw)

    def do(self, raw):
        """Like `send`, but waits until the server has handled the line."""
        sent = self.send(raw)
        token = uuid.uuid4().hex
        self._ask(f"PING {token}", lambda m: m.command == "PONG" and m.text == token)
        return sent

    def say(self, target, text):
        return self.do(f"PRIVMSG {target} :{text}")

    def act(self, target, text):
        return self.say(target, f"\x01ACTION {text}\x01")

    def join(self, *channels):
        for channel in channels:
            self._ask(f"JOIN {channel}", lambda m: m.command == "366")

    def part(self, channel):
        self.do(f"PART {channel}")

    def rename(self, nick):
        self._ask(f"NICK {nick}", lambda m: m.command == "NICK" and m.text == nick)
        self.nick = nick

    def quit(self, reason="Bye"):
        self._ask(f"QUIT :{reason}", lambda m: m.command == "ERROR")
        self.close()

    def close(self):
        self._connection.close()

    def expect(self, pattern="", *, target=None, timeout=TIMEOUT):
        """The bot's next line whose text matches. It and all lines before it are consumed."""

        def wanted(message):
            return (
                self._from_bot(message)
                and (target is None or message.target.lower() == target.lower())
                and re.search(pattern, message.text)
            )

        index = self._connection.find(wanted, self._cursor, timeout)
        if index is None:
            consumed = filter(self._from_bot, self.messages[: self._cursor])
            fresh = filter(self._from_bot, self.messages[self._cursor :])
            raise TimeoutError(
                f"{self.nick} did not hear {pattern!r}{f' in {target}' if target else ''}.\n"
                f"Consumed earlier:{listing(consumed)}\nHeard since:{listing(fresh)}"
            )
        self._cursor = index + 1
        return self._connection.messages[index]

    def expect_raw(self, pattern, *, timeout=TIMEOUT):
        """The first line ever received, from anyone, that matches whole. Consumes nothing."""
        index = self._connection.find(lambda m: re.search(pattern, m.line), 0, timeout)
        if index is None:
            raise TimeoutError(f"{self.nick} did not get {pattern!r} in:{listing(self.messages)}")
        return self._connection.messages[index]

    def sync(self, timeout=TIMEOUT):
        """Waits until the bot's main loop has handled all that was said before, and what it
        queued meanwhile has arrived. It needs a person whom the bot does not ignore."""
        # Twice, because the plugin's outbox sends on the loop's next turn, after the first reply.
        for token in (_BARRIER + uuid.uuid4().hex, _BARRIER + uuid.uuid4().hex):
            self._connection.exchange(
                f"PRIVMSG {self.bot} :@utilities echo {token}",
                lambda m, token=token: m.nick != self.nick and token in m.text,
                timeout,
            )

    def _ask(self, line, wanted):
        return self._connection.exchange(line, wanted)

    def _from_bot(self, message):
        return (
            message.command in ("PRIVMSG", "NOTICE")
            and message.nick.lower() == self.bot.lower()
            and not re.search(_BARRIER + "[0-9a-f]{32}$", message.text)
        )


def _keep_alive(connection, message):
    if message.command == "PING":
        connection.send(f"PONG :{message.text}")
