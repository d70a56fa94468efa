"""Who asks what and where, and when each fault comes. The seed decides all of it."""

import itertools
import random
from dataclasses import dataclass, field
from typing import NamedTuple

NETWORKS = ("ng", "insp")
# Only this one has messages to a channel's ops.
WITH_OPS = "insp"
FAULTS = ("kill", "drop", "reload", "full disk", "freeze", "drop and reload", "reload")
# The bot is killed in this part of a run, so that one process lives through all the rest.
CRASHES = (0.03, 0.18)
# The other faults come in this part. The calm after it shows how one runtime ages.
STORM = (0.18, 0.7)
# From here on the crowd eases off, to a rate that leaves a small machine some room.
EASE = 0.87
# What the model does with a request, and how often. See oracle.py.
KINDS = {
    "short": 560,
    "long": 100,
    "tool": 80,
    "steered": 30,
    "slow": 30,
    "docs": 30,
    "notes": 20,
    "history": 30,
    "pry": 30,
    "spill": 20,
    "remind": 30,
    "memo": 15,
    "outage": 5,
    "flaky": 6,
    "refuse": 4,
    "fail": 3,
    "cut": 3,
    "empty": 2,
    "stall": 2,
}
PRIVATE_SHARE = 0.04
OPS_SHARE = 0.3
RENAME_SHARE = 0.03
CHATTER_SHARE = 0.2
# Once in so many requests someone asks too fast, and someone opts out.
EXCESS_EVERY = 1250
# Six are admitted, two refused in two channels, and the last is not told again.
_BURST = 9


class Who(NamedTuple):
    network: str
    number: int


class Place(NamedTuple):
    network: str
    name: str  # "#c1", its ops "@#c1", or the number of the person whose DMs these are

    @property
    def channel(self):
        return self.name.lstrip("@") if "#" in self.name else ""

    @property
    def is_closed(self):
        return bool(self.channel) and (self.name[0] == "@" or int(self.channel[2:]) % 3 == 1)

    @property
    def has_own_provider(self):
        return bool(self.channel) and int(self.channel[2:]) % 5 == 2


@dataclass(frozen=True)
class Shape:
    requests: int = 10_000
    people: int = 400
    channels: int = 50
    faults: tuple = FAULTS * 4
    crashes: int = 4
    jobs: int = 40
    kinds: dict = field(default_factory=KINDS.copy)
    # Whether some ask too fast, and some opt out.
    excesses: bool = True
    per_second: float = 30
    eased_per_second: float = 10
    most_waiting: int = 50
    # How long a request may wait before it is taken for lost.
    patience: float = 60
    full_disk_seconds: float = 5
    longest_reminder: int = 20
    # How late a reminder may be.
    lateness: float = 5
    flood_limits: bool = False

    @property
    def channel_names(self):
        """Both networks use the same names, and the same nicks, so that a mix-up shows."""
        return [f"#c{number}" for number in range(self.channels // len(NETWORKS))]

    @property
    def everyone(self):
        each = range(self.people // len(NETWORKS))
        return [Who(network, number) for network in NETWORKS for number in each]

    @property
    def every_channel(self):
        return [Place(network, name) for network in NETWORKS for name in self.channel_names]

    def rate(self, progress):
        return self.per_second if progress < EASE else min(self.per_second, self.eased_per_second)

    def channels_of(self, who):
        names = self.channel_names
        lap, first = divmod(who.number, len(names))
        return [names[first], names[(first + 1 + lap % (len(names) - 1)) % len(names)]]

    def op_in(self, who):
        is_op = who.network == WITH_OPS and who.number % 2 == 0
        return self.channels_of(who)[0] if is_op else None

    def members(self, place):
        return [
            who
            for who in self.everyone
            if who.network == place.network and place.channel in self.channels_of(who)
        ]


@dataclass(eq=False)
class Ask:
    token: str
    who: Who
    place: Place
    kind: str
    rename: bool = False
    chatter: bool = False
    # They do not mind the limit on requests a minute.
    hasty: bool = False
    # They opt out just before.
    opts_out: bool = False
    memo_for: Who | None = None
    # A second mention, sent right behind this one, and from there the way back.
    second: "Ask | None" = None
    first: "Ask | None" = None
    sent: float | None = None
    # It was over the rate, or they had opted out.
    refusable: bool = False
    reached_model: bool = False
    called_tool: bool = False

    @property
    def number(self):
        return int(self.token[1:])

    @property
    def parts(self):
        """The words that make up a whole answer."""
        count = 3 if self.kind in ("long", "cut") else 1
        return [f"{self.token}p{number}" for number in range(count)]


def asks(shape, seed):
    chance = random.Random(seed)
    people = chance.sample(shape.everyone, len(shape.everyone))
    excesses = -(-shape.requests // EXCESS_EVERY) if shape.excesses else 0
    hasty, order = people[:excesses], itertools.cycle(people[excesses:])
    deck = _deck(shape, chance)
    marks = [int(len(deck) * (index + 0.1) / excesses) for index in range(excesses)]
    planned = []

    def add(*arguments, **fields):
        planned.append(Ask(f"q{len(planned)}", *arguments, **fields))
        return planned[-1]

    for index, (kind, who) in enumerate(zip(deck, order, strict=False)):
        if index in marks:
            eager = hasty.pop()
            for name in itertools.islice(itertools.cycle(shape.channels_of(eager)), _BURST):
                add(eager, Place(eager.network, name), "short", hasty=True)
        place = _place(shape, who, chance)
        ask = add(who, place, _fitting(kind, place, index / len(deck)))
        ask.rename = chance.random() < RENAME_SHARE
        ask.chatter = chance.random() < CHATTER_SHARE and bool(place.channel)
        if ask.kind == "memo":
            ask.memo_for = chance.choice([each for each in shape.members(place) if each != who])
        elif ask.kind == "steered":
            ask.second = add(who, place, "short", first=ask)
    for mark in marks:
        later = planned[mark + len(deck) // excesses // 2 :]
        leaver = next(ask for ask in later if not (ask.hasty or ask.first or ask.second))
        leaver.opts_out, leaver.chatter = True, bool(leaver.place.channel)
    return planned


def _deck(shape, chance):
    """Dealt rather than drawn, so that even a short run has every kind."""
    total = sum(shape.kinds.values())
    deck = [
        kind
        for kind, weight in shape.kinds.items()
        for _card in range(-(-weight * shape.requests // total))
    ]
    deck = deck[-shape.requests :]
    chance.shuffle(deck)
    return deck


def _place(shape, who, chance):
    if chance.random() < PRIVATE_SHARE:
        return Place(who.network, str(who.number))
    name = chance.choice(shape.channels_of(who))
    to_ops = name == shape.op_in(who) and chance.random() < OPS_SHARE
    return Place(who.network, "@" * to_ops + name)


def _fitting(kind, place, share):
    is_channel = place.name == place.channel
    fits = {
        # In private, two lines at once are one pasted request.
        "steered": bool(place.channel),
        "memo": is_channel,
        "notes": is_channel,
        "history": is_channel,
        "spill": place.is_closed,
        # A later one would keep the run waiting.
        "stall": share < STORM[1] + 0.05,
    }
    return kind if fits.get(kind, True) else "pry"


def faults(shape, seed):
    """(share of the requests sent, fault, network), in order."""
    chance = random.Random(f"faults {seed}")
    return [
        (
            start + (end - start) * (index + chance.random()) / len(names),
            fault,
            chance.choice(NETWORKS),
        )
        for (start, end), names in ((CRASHES, ["crash"] * shape.crashes), (STORM, shape.faults))
        for index, fault in enumerate(names)
    ]
