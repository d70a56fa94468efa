"""The quiet lists (+q) of the channels where the agent is on. Limnoria keeps none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from supybot import ircmsgs

from .names import fold
from .routes import next_turn


def _mode_kinds(irc: Any) -> list[str]:
    """Lists, modes with a parameter, modes with one only when they are set, and flags."""
    return f"{irc.state.supported.get('chanmodes') or ''},,,".split(",")[:4]


def has_quiets(irc: Any) -> bool:
    """On other servers, +q makes someone the channel's owner."""
    return "q" in _mode_kinds(irc)[0] and "q" not in (irc.state.supported.get("prefix") or ())


@dataclass
class _List:
    # Limnoria's record of the channel, which is a new one after each join.
    state: Any
    masks: set[str] = field(default_factory=set)
    whole: bool = False


class Quiets:
    def __init__(self) -> None:
        self._lists: dict[tuple[str, str], _List] = {}
        self._unasked: set[tuple[Any, str]] = set()

    def follow(self, irc: Any, channel: str) -> None:
        state = irc.state.channels.get(channel)
        if state and has_quiets(irc) and not self._list(irc, channel):
            self._lists[irc.network, fold(irc, channel)] = _List(state)
            self._unasked.add((irc, fold(irc, channel)))

    def forget(self, irc: Any, channel: str) -> None:
        self._lists.pop((irc.network, fold(irc, channel)), None)

    def masks(self, irc: Any, channel: str) -> frozenset[str] | None:
        """None while they are not known."""
        if not has_quiets(irc):
            return frozenset()
        known = self._list(irc, channel)
        return frozenset(known.masks) if known and known.whole else None

    def any_unasked(self) -> bool:
        return bool(self._unasked)

    def fetch(self) -> None:
        """Only in a turn that no line wants, because in Limnoria's queue MODE goes first."""
        for irc, channel in list(self._unasked):
            if not self._list(irc, channel):
                self._unasked.remove((irc, channel))
            elif not next_turn(irc):
                self._unasked.remove((irc, channel))
                irc.queueMsg(ircmsgs.mode(channel, "+q"))

    def hear(self, irc: Any, msg: Any) -> None:
        match [msg.command, *msg.args]:
            case ["728", _, channel, "q", mask, *_] if known := self._list(irc, channel):
                known.masks.add(mask)
            case ["729", _, channel, "q", *_] if known := self._list(irc, channel):
                known.whole = True
            case ["MODE", channel, modes, *values] if known := self._list(irc, channel):
                for adding, mask in _quiet_changes(irc, modes, values):
                    known.masks = {old for old in known.masks if fold(irc, old) != fold(irc, mask)}
                    if adding:
                        known.masks.add(mask)

    def _list(self, irc: Any, channel: str) -> _List | None:
        known = self._lists.get((irc.network, fold(irc, channel)))
        return known if known and known.state is irc.state.channels.get(channel) else None


def _quiet_changes(irc: Any, modes: str, values: Sequence[str]) -> Iterator[tuple[bool, str]]:
    # Not ircutils.separateModes, which gives the parameter of +f or +j to the next mode.
    lists, always, when_set, _flags = _mode_kinds(irc)
    always += lists + "".join(irc.state.supported.get("prefix") or "ov")
    adding, rest = True, iter(values)
    for mode in modes:
        if mode in "+-":
            adding = mode == "+"
        elif mode in always or (adding and mode in when_set):
            value = next(rest, "")
            if mode == "q" and value:
                yield adding, value
