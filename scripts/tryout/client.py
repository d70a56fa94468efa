"""Just enough of an IRC client."""

import contextlib
import queue
import socket
import threading
from typing import NamedTuple, Self

from supybot import ircmsgs, ircutils

from .ircd import CHANNEL, Server
from .services import HOST, Failure


class Line(NamedTuple):
    nick: str
    private: bool
    text: str


class Client:
    """Someone in the channel."""

    def __init__(self, server: Server, nick: str) -> None:
        self.server = server
        self._socket = socket.create_connection((HOST, server.port))
        # Importing Limnoria gives every socket a timeout, which a quiet chat would run into.
        self._socket.settimeout(None)
        self._lines: queue.SimpleQueue[Line | None] = queue.SimpleQueue()
        self._joined = threading.Event()
        self._left = False
        threading.Thread(target=self._read, daemon=True).start()
        self._send(f"PASS {server.password}")
        self._send(f"NICK {nick}")
        self._send(f"USER {nick} 0 * :{nick}")
        self._send(f"JOIN {CHANNEL}")
        if not self._joined.wait(10):
            raise Failure(f"The IRC server did not let {nick} into {CHANNEL}.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._left = True
        self._socket.close()

    def say(self, target: str, text: str) -> None:
        self._send(f"PRIVMSG {target} :{' '.join(text.splitlines())}")

    def hear(self, timeout: float | None = None) -> Line:
        """The next thing that anyone says, as plain text."""
        try:
            line = self._lines.get(timeout=timeout)
        except queue.Empty:
            raise Failure("The bot does not answer.") from None
        if line is None:
            raise Failure("The IRC server has gone.")
        return line

    def _send(self, line: str) -> None:
        self._socket.sendall(line.encode(errors="replace") + b"\r\n")

    def _read(self) -> None:
        with contextlib.suppress(OSError), self._socket.makefile("rb") as stream:
            for raw in stream:
                self._handle(ircmsgs.IrcMsg(raw.decode(errors="replace")))
        if not self._left:
            self._lines.put(None)

    def _handle(self, message: ircmsgs.IrcMsg) -> None:
        match message.command, *message.args:
            case "PING", token:
                self._send(f"PONG :{token}")
            case "366", *_:
                self._joined.set()
            case "PRIVMSG" | "NOTICE", target, text:
                plain = ircutils.stripFormatting(text)
                self._lines.put(Line(message.nick, target != CHANNEL, plain))
