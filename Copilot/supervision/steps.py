"""What the supervisor sees of a task. Texts are cut down as they come in."""

import contextlib
import json
import re
import zlib
from dataclasses import dataclass

MAX_TEXT = 400
MAX_CALLS = 12

# What differs between two runs of one command: the shell's id, a test run's time, an address.
_NOISE = re.compile(r"(?<=shellId: )\S+ |\bin \d+\.\d+ ?m?s\b|(?<= at )0x[0-9a-f]+")
# The runtime reports any command that ran as a success. One that says nothing, such as a grep
# without a match, has not failed.
_BAD_EXIT = re.compile(r"\S\s*<[^<>]*exit code [1-9]\d*>$")


@dataclass(frozen=True)
class Call:
    """A finished tool call. Two are equal if they did the same and got the same."""

    tool: str
    arguments: str
    result: str
    ok: bool

    def __post_init__(self) -> None:
        object.__setattr__(self, "arguments", _bounded(_canonical(self.arguments)))
        object.__setattr__(self, "result", _bounded(_NOISE.sub("", self.result).strip()))

    @property
    def failed(self) -> bool:
        return not self.ok or bool(_BAD_EXIT.search(self.result))


@dataclass(frozen=True)
class Step:
    """One model reply with its tool calls, in the task `task`, which was asked for `request`."""

    request: str
    text: str
    calls: tuple[Call, ...]
    task: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "request", _bounded(self.request))
        object.__setattr__(self, "text", _bounded(self.text))
        object.__setattr__(self, "calls", self.calls[:MAX_CALLS])


def _canonical(arguments: str) -> str:
    with contextlib.suppress(ValueError, RecursionError):
        parsed = json.loads(arguments)
        # A model words the description of one command anew each time.
        if isinstance(parsed, dict) and "command" in parsed:
            parsed.pop("description", None)
        return json.dumps(parsed, sort_keys=True, ensure_ascii=False)
    return arguments


def _bounded(text: str) -> str:
    """Both ends of a long text, around a checksum that keeps different texts different."""
    if len(text) <= MAX_TEXT:
        return text
    end = (MAX_TEXT - 10) // 2
    return f"{text[:end]}…{zlib.crc32(text.encode(errors='replace')):08x}…{text[-end:]}"
