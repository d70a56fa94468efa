"""An IRC server that says what a test tells it to, for what no packaged server does."""

import contextlib
import re
import socket
import threading
import uuid

from .connection import Connection, listing
from .waiting import TIMEOUT

CAPS = ("account-tag", "batch", "message-tags", "server-time")
ISUPPORT = ("CASEMAPPING=rfc1459", "CHANTYPES=#", "PREFIX=(ov)@+", "STATUSMSG=@+", "NICKLEN=31")


class ScriptedIrcd:
    """Registers one bot and lets it join channels, where it finds `members` ("@alice", "bob")."""

    def __init__(self, *, caps=CAPS, isupport=ISUPPORT, members=(), quiets=()):
        self._caps = caps
        self._isupport = isupport
        self._members = members
        self._quiets = quiets
        self._connection = None
        self.answers_pings = True
        self._cursor = 0
        self._nick = "*"
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    def stop(self):
        with contextlib.suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self._acceptor.join()
        self.drop()

    def drop(self):
        if self._connection:
            self._connection.close()

    @property
    def messages(self):
        """Everything that the bot has sent on its current connection."""
        return list(self._connection.messages)

    @property
    def heard(self):
        """Its PRIVMSGs and NOTICEs."""
        return [message for message in self.messages if message.command in ("PRIVMSG", "NOTICE")]

    def send(self, *lines):
        for line in lines:
            self._connection.send(line)

    def expect(self, pattern, *, timeout=TIMEOUT):
        """The bot's next whole line that matches. It and all lines before it are consumed."""
        index = self._connection.find(lambda m: re.search(pattern, m.line), self._cursor, timeout)
        if index is None:
            fresh = listing(self.messages[self._cursor :])
            raise TimeoutError(f"The bot did not send {pattern!r}, but:{fresh}")
        self._cursor = index + 1
        return self._connection.messages[index]

    def sync(self):
        """Waits until the bot's main loop has handled every line so far, and sent its replies."""
        # Twice, because a PONG overtakes the replies that were queued before it.
        for token in (uuid.uuid4().hex, uuid.uuid4().hex):
            self._connection.exchange(f"PING :{token}", lambda m, token=token: m.text == token)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                sock, _ = self._listener.accept()
                self.drop()
                self._cursor = 0
                self._connection = Connection(sock, self._answer)

    def _answer(self, connection, message):
        for line in self._replies(message):
            connection.send(line if line.startswith(":") else f":irc.test {line}")

    def _replies(self, message):
        nick = self._nick
        match [message.command, *message.params]:
            case ["CAP", "LS", *_]:
                yield f"CAP * LS :{' '.join(self._caps)}"
            case ["CAP", "REQ", caps]:
                yield f"CAP * ACK :{caps}"
            case ["NICK", new]:
                self._nick = new
            case ["CAP", "END"]:
                yield f"001 {nick} :Welcome"
                yield f"005 {nick} {' '.join(self._isupport)} :are supported by this server"
                yield f"376 {nick} :End of MOTD"
            case ["JOIN", channels, *_]:
                for channel in channels.split(","):
                    yield f":{nick}!limnoria@bot.test JOIN {channel}"
                    yield f"353 {nick} = {channel} :{' '.join([nick, *self._members])}"
                    yield f"366 {nick} {channel} :End of NAMES"
            case ["MODE", channel, "+q"]:
                for mask in self._quiets:
                    yield f"728 {nick} {channel} q {mask} op 1"
                yield f"729 {nick} {channel} q :End of Channel Quiet List"
            case ["WHO", mask, *_]:
                yield f"315 {nick} {mask} :End of WHO"
            case ["PING", token] if self.answers_pings:
                yield f"PONG irc.test :{token}"
