"""What the model can be told to do."""

import threading
import uuid
from dataclasses import KW_ONLY, dataclass, field

from ..waiting import TIMEOUT

CHARACTERS_PER_TOKEN = 4


class Gate:
    """Among the deltas of a Say, holds the reply at that point until it is opened."""

    def __init__(self):
        self.reached = threading.Event()
        self.opened = threading.Event()

    def wait(self, timeout=TIMEOUT):
        """Waits until a reply is being held here."""
        if not self.reached.wait(timeout):
            raise TimeoutError("No reply reached the gate")

    def open(self):
        self.opened.set()


@dataclass
class Say:
    """Text, or a list of deltas and Gates. It starts after `delay` seconds and flows at `rate`
    deltas a second, for which plain text is cut into tokens. `usage` is (input, output, cached)
    tokens, True for an estimate or False to report none; the input includes what is cached.
    `finish` is its finish_reason in chat completions, where None leaves that out."""

    text: str | list[str | Gate] = ""
    _: KW_ONLY
    delay: float = 0
    rate: float | None = None
    usage: bool | tuple[int, int, int] = True
    finish: str | None = "stop"

    @property
    def deltas(self):
        if not isinstance(self.text, str):
            return self.text
        size = CHARACTERS_PER_TOKEN if self.rate else len(self.text) or 1
        return [self.text[start : start + size] for start in range(0, len(self.text), size)]


class Cut(Say):
    """Says its text, then the connection dies. The runtime tries six times."""


class Hang(Say):
    """Says its text, if any, then nothing more until the client hangs up."""


Empty = Say()


class Call:
    """A tool call. A list of them, perhaps after some text, is one reply."""

    def __init__(self, name, /, **arguments):
        self.name = name
        self.arguments = arguments


@dataclass
class Fail:
    """An HTTP error. A text body is wrapped as providers do; a dict or bytes is sent as it is."""

    status: int
    body: str | dict | bytes = "Scripted failure"
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Answer:
    """A finished reply, for a wire format to spell out."""

    text: str
    calls: dict[str, Call]
    usage: tuple[int, int, int] | None
    finish: str | None = "stop"

    @classmethod
    def of(cls, say, calls, request):
        text = "".join(delta for delta in say.deltas if isinstance(delta, str))
        usage = say.usage or None
        if usage is True:
            usage = (request.size // CHARACTERS_PER_TOKEN, len(text) // CHARACTERS_PER_TOKEN + 1, 0)
        return cls(text, {new_id("call"): call for call in calls}, usage, say.finish)


def new_id(kind):
    return f"{kind}_{uuid.uuid4().hex[:16]}"
