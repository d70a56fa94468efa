"""Reads one of the bot's lines: whom it names, and what it settles."""

import re
from dataclasses import dataclass

from .plan import Place, Who

_INTERRUPTIONS = r"which cut this task off|A restart cut off my task"
_DOUBT = "may not have arrived whole"
_REFUSALS = r"requests a minute from each person|You have opted out, so"
_MODEL_FAULTS = r"The provider|The model (gave|was silent|call failed)"
_EXPLANATIONS = (
    rf"{_INTERRUPTIONS}|{_DOUBT}|{_REFUSALS}|{_MODEL_FAULTS}|could not get started|before I got to"
    r"|runtime (keeps failing|does not start|hung)|Too many requests are waiting|disk is full"
    r"|They renew at 00:00"
)
OPTED_OUT = r"the model sees nothing that you say|opted out until"
# These settle nothing, and are no fault.
_NOTICES = (
    r"You are number \d+ in line|once your earlier request is done"
    r"|^\x01ACTION is |^↪ |I repaired it|set it aside|filler"
    r"|An AI model now reads|still getting started|I had read has opted out"
    rf"|due q\d+r$|Note \d+: the motto|I store this channel's lines|{OPTED_OUT}"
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
        if not self.place.channel:
            return [Who(self.place.network, int(self.place.name))]
        numbers = dict.fromkeys(re.findall(r"\bp(\d+)(?:x\d+)?\b", self.text))
        return [Who(self.place.network, int(number)) for number in numbers]

    @property
    def explains(self):
        return bool(re.search(_EXPLANATIONS, self.text))

    @property
    def refuses(self):
        return bool(re.search(_REFUSALS, self.text))

    @property
    def blames_model(self):
        return bool(re.search(_MODEL_FAULTS, self.text))

    @property
    def follows_restart(self):
        return bool(re.search("A restart cut|I restarted", self.text))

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
    if target.startswith(("#", "@#")):
        return Place(network, target)
    found = re.fullmatch(r"p(\d+)(x\d+)?", target)
    return found and Place(network, found[1])
