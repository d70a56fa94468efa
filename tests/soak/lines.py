"""Reads one of the bot's lines: whom it names, and what it settles."""

import re
from dataclasses import dataclass

from .plan import Place, Who

_INTERRUPTIONS = r"which cut this task off|A restart cut off my task"
_DOUBT = "may not have arrived whole"
_EXPLANATIONS = (
    rf"{_INTERRUPTIONS}|{_DOUBT}|could not get started"
    r"|before I got to|The provider|The model (gave|was silent|call failed)"
    r"|runtime (keeps failing|does not start|hung)|Too many requests are waiting"
)
# These settle nothing, and are no fault.
_NOTICES = (
    r"You are number \d+ in line|once your earlier request is done"
    r"|^\x01ACTION is |I repaired it|set it aside|filler"
    r"|An AI model now reads|still getting started"
)


@dataclass(frozen=True, eq=False)
class Line:
    time: float
    place: Place
    text: str

    @property
    def parts(self):
        return re.findall(r"\bq\d+p\d\b", self.text)

    @property
    def gist(self):
        """What stays the same when a line is sent again, perhaps to a new nick."""
        return " ".join(self.parts) or re.sub(r"x\d+\b", "", self.text)

    @property
    def trails_off(self):
        """The plugin's mark on an answer that it did not see the end of."""
        return self.text.endswith("…")

    @property
    def named(self):
        if "#" not in self.place.name:
            return [Who(self.place.network, int(self.place.name))]
        numbers = dict.fromkeys(re.findall(r"\bp(\d+)(?:x\d+)?\b", self.text))
        return [Who(self.place.network, int(number)) for number in numbers]

    @property
    def explains(self):
        return bool(re.search(_EXPLANATIONS, self.text))

    @property
    def interrupts(self):
        return bool(re.search(_INTERRUPTIONS, self.text))

    @property
    def doubts(self):
        """It follows an answer that the server had not confirmed, which may well have arrived."""
        return _DOUBT in self.text

    @property
    def expected(self):
        return bool(self.parts or self.explains or re.search(_NOTICES, self.text))


def place_of(network, target):
    """None for the owner's DMs."""
    if target.startswith("#"):
        return Place(network, target)
    found = re.fullmatch(r"p(\d+)(x\d+)?", target)
    return found and Place(network, found[1])
