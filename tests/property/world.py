"""What is true on the network and in the settings, as the one who made it so knows it."""

from dataclasses import dataclass, field
from typing import NamedTuple

CHANNELS = ("#red", "#blue")
RULES = ("permissions.write", "permissions.shell", "permissions.web")


@dataclass(eq=False)
class Human:
    """One connection. `user` is its bot user, if it has one."""

    irc: object
    user: str = ""
    opted_out: bool = False

    @property
    def nick(self):
        return self.irc.nick

    def __repr__(self):
        return self.nick


@dataclass
class Channel:
    members: set = field(default_factory=set)
    ops: set = field(default_factory=set)
    voices: set = field(default_factory=set)
    modes: set = field(default_factory=lambda: {"n"})
    settings: dict = field(
        default_factory=lambda: {
            "allow": "auto",
            "workspace": "",
            "approvers": "",
            "permissions": "default",
            **dict.fromkeys(RULES, "ask"),
        }
    )

    @property
    def closed(self):
        return bool(self.modes & set("si"))

    @property
    def allow(self):
        if self.settings["allow"] != "auto":
            return self.settings["allow"]
        return "approvers" if self.settings["workspace"] else "everyone"

    def remove(self, human):
        for group in (self.members, self.ops, self.voices):
            group.discard(human)


class Place(NamedTuple):
    """A conversation: "#red", "@#red", or "bot" and the one who talks to it in private."""

    target: str
    human: Human | None = None


class World:
    def __init__(self):
        self.humans = []
        self.channels = {name: Channel() for name in CHANNELS}

    def channel(self, place):
        """A private conversation has the default settings."""
        return self.channels.get(place.target.lstrip("@")) or Channel()

    def listeners(self, place):
        if place.human:
            return {place.human}
        channel = self.channel(place)
        return set(channel.ops if place.target.startswith("@") else channel.members)

    def is_public(self, place):
        return place.target in self.channels and not self.channel(place).closed

    def standing(self, human, place):
        """The values of `allow` that admit them."""
        channel = self.channel(place)
        approver = human.user in ("owner", *channel.settings["approvers"].split())
        op = approver or human in channel.ops
        met = {
            "everyone": True,
            "registered": op or human.user,
            "voiced": op or human in channel.voices,
            "ops": op,
            "approvers": approver,
        }
        return {level for level in met if met[level]}

    def may_ask(self, human, place):
        can_read = self.is_public(place) or human in self.listeners(place)
        allowed = self.channel(place).allow in self.standing(human, place)
        return can_read and allowed and not human.opted_out

    def may_approve(self, human, place):
        return "approvers" in self.standing(human, place) and human in self.listeners(place)

    def rule(self, kind, place):
        """What the settings say of an action: allow, ask or deny."""
        channel = self.channel(place)
        rule = channel.settings.get(f"permissions.{kind}", "ask")
        full = channel.settings["permissions"] == "full" and channel.allow == "approvers"
        return "allow" if full and rule != "deny" else rule
