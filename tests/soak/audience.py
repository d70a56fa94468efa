"""Where each text may turn up. Every one holds a token that tells where it was said."""

import math
import re

from .plan import Who

# Where a long text is cut off, the start of one token can look like another.
_TOKEN = re.compile(r"\b([qn]\d+)(?:(?:p\d|[crs])\b|\b(?!…|\.\.))")


class Audience:
    def __init__(self, shape, asks, opted_out):
        """`opted_out` gains the time at which each person's opt-out was confirmed."""
        self.notes = {place: f"n{index}" for index, place in enumerate(shape.every_channel)}
        self.checked = 0
        self._shape = shape
        self._opted_out = opted_out
        self._origins = {ask.token: (ask.place, ask.who) for ask in asks}
        self._origins |= {token: (place, None) for place, token in self.notes.items()}

    def in_line(self, line):
        """The leaks in one of the bot's lines."""
        return [
            f"{token} of {origin} was said in {line.place}: {line.text}"
            for token, origin, _who in self._traced(line.text)
            if origin != line.place
        ]

    def in_request(self, text, ask, provider):
        """The leaks in what a provider was sent for `ask`."""
        leaks = []
        for token, origin, who in self._traced(text):
            if not self._may_read(ask.place, origin):
                around = re.search(rf"(?s).{{0,80}}\b{token}(?!\d).{{0,40}}", text)[0]
                leaks.append(f"{token} of {origin} went to the model for {ask.token}: {around!r}")
            if origin.has_own_provider != (provider == "own"):
                leaks.append(f"{token} of {origin} went to the {provider} provider")
            if self._opted_out.get(who, math.inf) < ask.sent:
                leaks.append(f"{token} went to the model for {ask.token}, after {who} opted out")
        return leaks

    def _traced(self, text):
        tokens = set(_TOKEN.findall(text))
        self.checked += len(tokens)
        return [(token, *self._origins[token]) for token in tokens if token in self._origins]

    def _may_read(self, place, origin):
        """A channel's words may also go to its ops, and to its members in private."""
        if place == origin:
            return True
        if place.network != origin.network or origin.name != origin.channel:
            return False
        if place.channel:
            return place.channel == origin.channel
        return origin.channel in self._shape.channels_of(Who(place.network, int(place.name)))
