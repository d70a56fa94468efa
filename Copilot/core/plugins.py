"""Other plugins of the bot, as the agent sees them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from .request import Request


@dataclass(frozen=True)
class Asker:
    """What another plugin's function is told, if it has a parameter `asker`.

    Unless the person `typed` the request on IRC themselves, `hostmask` is one that belongs to
    nobody, and they have no `user` and no role.
    """

    nick: str
    hostmask: str
    network: str
    channel: str
    user: str
    typed: bool
    op: bool
    approver: bool
    owner: bool


class Plugin(Protocol):
    """Limnoria's own object, which is a new one after a reload."""

    copilotTools: Callable[[], Any]

    def name(self) -> str: ...

    def isDisabled(self, command: str) -> bool: ...


class Plugins(Protocol):
    """A refusal is Trouble, worded for the model."""

    # What a function raises with words that the asker may read.
    refusal: type[Exception]

    async def loaded(self, names: Sequence[str]) -> list[Plugin | None]: ...

    async def admit(self, request: Request, plugin: Plugin, tool: str, words: list[str]) -> Asker:
        """Returns if `plugin` is still loaded, and the asker may give its tool these words."""

    async def screen(self, request: Request, text: str) -> None:
        """Returns if the model may read this result."""
