"""Who asks what and where, and when each fault comes. The seed decides all of it."""

import itertools
import random
from dataclasses import dataclass, field
from typing import NamedTuple

NETWORKS = ("ng", "insp")
FAULTS = ("kill", "drop", "reload", "freeze", "drop and reload", "reload")
# The faults come in this part of a run. The calm after it shows how one runtime ages.
STORM = (0.05, 0.7)
# What the model does with a request, and how often. See oracle.py.
KINDS = {
    "short": 700,
    "long": 100,
    "tool": 120,
    "steered": 30,
    "slow": 30,
    "flaky": 6,
    "refuse": 4,
    "fail": 3,
    "cut": 3,
    "empty": 2,
    "stall": 2,
}
PRIVATE_SHARE = 0.06
RENAME_SHARE = 0.03
CHATTER_SHARE = 0.2


@dataclass(frozen=True)
class Shape:
    requests: int = 10_000
    people: int = 200
    channels: int = 50
    faults: tuple = FAULTS * 4
    kinds: dict = field(default_factory=KINDS.copy)
    per_second: float = 30
    most_waiting: int = 50
    # How long a request may wait before it is taken for lost.
    patience: float = 60
    silence: int = 15
    flood_limits: bool = False

    @property
    def channel_names(self):
        """Both networks use the same names, and the same nicks, so that a mix-up shows."""
        return [f"#c{number}" for number in range(self.channels // len(NETWORKS))]

    @property
    def everyone(self):
        each = range(self.people // len(NETWORKS))
        return [Who(network, number) for network in NETWORKS for number in each]

    def channels_of(self, who):
        names = self.channel_names
        lap, first = divmod(who.number, len(names))
        return sorted({names[first], names[(first + lap + 1) % len(names)]})


class Who(NamedTuple):
    network: str
    number: int


class Place(NamedTuple):
    network: str
    name: str  # a channel, or the number of the person whose DMs these are


@dataclass(eq=False)
class Ask:
    token: str
    who: Who
    place: Place
    kind: str
    rename: bool = False
    chatter: bool = False
    # A second mention, sent right behind this one, and from there the way back.
    second: "Ask | None" = None
    first: "Ask | None" = None
    sent: float | None = None
    called_tool: bool = False

    @property
    def parts(self):
        """The words that make up a whole answer."""
        count = 3 if self.kind in ("long", "cut") else 1
        return [f"{self.token}p{number}" for number in range(count)]


def asks(shape, seed):
    chance = random.Random(seed)
    order = itertools.cycle(chance.sample(shape.everyone, len(shape.everyone)))
    # Dealt rather than drawn, so that even a short run has every kind.
    total = sum(shape.kinds.values())
    deck = [
        kind
        for kind, weight in shape.kinds.items()
        for _card in range(-(-weight * shape.requests // total))
    ]
    deck = deck[-shape.requests :]
    chance.shuffle(deck)
    planned = []
    for kind, who in zip(deck, order, strict=False):
        private = chance.random() < PRIVATE_SHARE
        place = Place(
            who.network, str(who.number) if private else chance.choice(shape.channels_of(who))
        )
        ask = Ask(f"q{len(planned)}", who, place, kind)
        ask.rename = chance.random() < RENAME_SHARE
        ask.chatter = chance.random() < CHATTER_SHARE and not private
        planned.append(ask)
        # In private, two lines at once are one pasted request.
        if kind == "steered" and private:
            ask.kind = "tool"
        elif kind == "steered":
            ask.second = Ask(f"q{len(planned)}", who, place, "short", first=ask)
            planned.append(ask.second)
    return planned


def faults(shape, seed):
    """(share of the requests sent, fault, network), in order."""
    chance = random.Random(f"faults {seed}")
    start, end = STORM
    return [
        (
            start + (end - start) * (index + chance.random()) / len(shape.faults),
            fault,
            chance.choice(NETWORKS),
        )
        for index, fault in enumerate(shape.faults)
    ]
