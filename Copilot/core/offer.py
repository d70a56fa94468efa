"""An answer that nobody has asked the agent for, before it is decided whether to post it."""

from dataclasses import dataclass

from .exchange import Exchange


@dataclass(frozen=True)
class Offer:
    lines: tuple[str, ...]
    exchange: Exchange
