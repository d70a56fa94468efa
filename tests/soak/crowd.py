"""The people, and a record of all that the bot says to them."""

import contextlib
import itertools
from concurrent.futures import ThreadPoolExecutor

from harness import Person

from .lines import OPTED_OUT, Line, place_of
from .plan import WITH_OPS

# InspIRCd takes a second to admit each person, and ngIRCd lets only ten wait to be accepted.
_AT_ONCE = {"ng": 8, "insp": 50}


class Member(Person):
    def __init__(self, server, network, nick, channels, host):
        super().__init__(server.port, nick, host=host)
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

    def __init__(self, shape, servers, channels):
        super().__init__()
        self.lines = []
        self.disconnections = []
        self.drops = []
        self.renames = 0
        # When each person's opt-out was confirmed.
        self.opted_out = {}
        self._shape = shape
        self._servers = servers
        # The limits, and Limnoria's flood guard, also go by host.
        self._hosts = itertools.product(range(1, 255), repeat=2)
        self.owners, self.members = {}, {}
        for network in servers:
            self.owners[network] = self.connect(network, "owner", channels)
            people = [who for who in shape.everyone if who.network == network]
            with ThreadPoolExecutor(_AT_ONCE[network]) as pool:
                arrivals = pool.map(
                    lambda who: self.connect(who.network, f"p{who.number}", shape.channels_of(who)),
                    people,
                )
            self.members.update(zip(people, arrivals, strict=True))
        for place in shape.every_channel:
            if place.is_closed:
                servers[place.network].mode(place.name, "+s")
        for who in shape.everyone:
            if channel := shape.op_in(who):
                servers[WITH_OPS].mode(channel, f"+o p{who.number}")
        self.give_ops("owner")

    def give_ops(self, nick):
        for channel in self._shape.channel_names:
            self._servers[WITH_OPS].mode(channel, f"+o {nick}")

    def connect(self, network, nick, channels=()):
        host = "127.1.{}.{}".format(*next(self._hosts))
        member = Member(self._servers[network], network, nick, channels, host)
        self.callback(member.close)
        return member

    def rename(self, who):
        self.renames += 1
        self.members[who].rename(f"p{who.number}x{self.renames}")

    def sync(self):
        """Until the bot has handled all that was said before."""
        for owner in self.owners.values():
            owner.sync(timeout=120)

    def opt_out(self, who):
        member = self.members[who]
        member.say(member.bot, "copilot optout")
        self.opted_out[who] = member.expect(OPTED_OUT, target=member.nick, timeout=60).time

    def listen(self):
        """Returns the new lines."""
        fresh = []
        for member in (*self.owners.values(), *self.members.values()):
            is_owner = member.nick == "owner"
            for message in member.news():
                if message.command == "QUIT" and is_owner:
                    self.disconnections.append(f"{member.network}: {message.text}")
                    if "Dropped" in message.text:
                        self.drops.append((member.network, message.time))
                elif message.command in ("PRIVMSG", "NOTICE"):
                    place = place_of(member.network, message.target)
                    if place and is_owner == bool(place.channel):
                        fresh.append(Line(message.time, place, message.text))
        self.lines += fresh
        return fresh
