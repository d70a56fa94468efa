"""The people, and a record of all that the bot says to them."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

from harness import Person

from .lines import Line, place_of

# InspIRCd takes a second to admit each person, and ngIRCd lets only ten wait to be accepted.
_AT_ONCE = {"ng": 8, "insp": 50}


class Member(Person):
    def __init__(self, server, network, nick, channels):
        super().__init__(server.port, nick)
        self.network = network
        self._read = 0
        self.join(*channels)

    def joins_seen(self):
        return sum(each.command == "JOIN" and each.nick == self.bot for each in self.messages)

    def news(self):
        """What the bot has done since the last call."""
        fresh = self._connection.messages[self._read :]
        self._read += len(fresh)
        return [message for message in fresh if message.nick == self.bot]


class Crowd(contextlib.ExitStack):
    """Each network's owner sits in all its channels, and listens for everyone."""

    def __init__(self, shape, servers):
        super().__init__()
        self.lines = []
        self.disconnections = []
        self.drops = []
        self.renames = 0
        self._servers = servers
        self.owners, self.members = {}, {}
        for network in servers:
            self.owners[network] = self.connect(network, "owner", shape.channel_names)
            people = [who for who in shape.everyone if who.network == network]
            with ThreadPoolExecutor(_AT_ONCE[network]) as pool:
                arrivals = pool.map(
                    lambda who: self.connect(who.network, f"p{who.number}", shape.channels_of(who)),
                    people,
                )
            self.members.update(zip(people, arrivals, strict=True))

    def connect(self, network, nick, channels=()):
        member = Member(self._servers[network], network, nick, channels)
        self.callback(member.close)
        return member

    def rename(self, who):
        self.renames += 1
        self.members[who].rename(f"p{who.number}x{self.renames}")

    def listen(self):
        """Returns the new lines."""
        fresh = []
        for member in (*self.owners.values(), *self.members.values()):
            is_owner = member.nick == "owner"
            for message in member.news():
                if message.command == "QUIT" and is_owner:
                    self.disconnections.append(f"{member.network}: {message.text}")
                    self.drops.append((member.network, message.time))
                elif message.command in ("PRIVMSG", "NOTICE"):
                    place = place_of(member.network, message.target)
                    if place and is_owner == ("#" in place.name):
                        fresh.append(Line(message.time, place, message.text))
        self.lines += fresh
        return fresh
