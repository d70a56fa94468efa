"""Whether a member of a channel may speak there. Throughout, None means that it cannot be told."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Any

from .names import matches
from .quiets import Quiets, has_quiets

# Solanum's start with $ and Unreal's with ~. InspIRCd's and Ergo's are told by the colon alone.
_EXTBAN = re.compile(r"(?P<kind>[$~][~\w-]+|!?[A-Za-z-]+(?=:))(?::(?P<value>.*))?")
_MUTES = {"m", "mute", "~q", "~quiet"}
_TIMED = {"~t", "~time"}
_ACCOUNTS = {"$a", "R", "account", "~a", "~account"}
_NO_ACCOUNT = {"U", "unauthed"}
# These forbid something else, such as joining, inviting or changing nick.
_HARMLESS = {
    *("A", "blockinvite", "C", "noctcp", "N", "nonick", "p", "partmsg", "Q", "nokick"),
    *("S", "stripcolor", "T", "nonotice"),
    *("~f", "~forward", "~j", "~join", "~n", "~nickchange", "~p", "~partmsg"),
}
_FORWARD = re.compile(r"\$?#.*")
_ADDRESS_MASK = re.compile(r"(?=.*\d)[\d.*?/]+|[\da-f*?]*:[\da-f:.*?/]*")


def may_speak(irc: Any, channel: str, nick: str, quiets: Quiets) -> bool | None:
    """True only if nothing that the bot can see might stop them. Exceptions (+e) do not count,
    as many servers show them only to ops."""
    state = irc.state.channels.get(channel)
    if state is None or nick not in state.users or channel in irc.startedSync:
        return None
    member, voiced = _Member.of(irc, nick), state.isVoicePlus(nick)
    stops: list[bool | None] = []
    if "M" in state.modes or ("R" in state.modes and has_quiets(irc)):
        logged_out = _not(member.is_logged_in("*"))
        # Servers differ on whether a voice makes up for that.
        stops.append(None if logged_out and voiced else logged_out)
    if not voiced:
        quieted = quiets.masks(irc, channel)
        stops.append("m" in state.modes)
        stops.append(None if quieted is None or "U" in state.modes else False)
        stops += [member.is_silenced_by(str(mask)) for mask in (*state.bans, *(quieted or ()))]
    if any(stops):
        return False
    return None if None in stops else True


def is_op_moderated(irc: Any, channel: str) -> bool:
    """Whether a line from someone who may not speak goes to the ops, instead of being refused."""
    state = irc.state.channels.get(channel)
    return bool(state) and ("U" in state.modes or ("z" in state.modes and has_quiets(irc)))


@dataclass(frozen=True)
class _Member:
    irc: Any
    hostmask: str | None
    # Empty for someone who is not logged in.
    account: str | None

    @classmethod
    def of(cls, irc: Any, nick: str) -> "_Member":
        state = irc.state
        followed = "account-notify" in state.capabilities_ack and nick in state.nicksToAccounts
        account = (state.nicksToAccounts[nick] or "") if followed else None
        return cls(irc, state.nicksToHostmasks.get(nick), account)

    def is_silenced_by(self, mask: str) -> bool | None:
        extban = _EXTBAN.fullmatch(mask)
        if not extban:
            return self._has_hostmask(mask)
        kind, value = extban["kind"], extban["value"] or ""
        if kind.startswith(("$~", "!")):
            return _not(self.is_silenced_by(re.sub(r"[~!]", "", mask, count=1)))
        if kind in _MUTES:
            return self.is_silenced_by(value)
        if kind in _TIMED:
            return self.is_silenced_by(value.partition(":")[2])
        if kind in _ACCOUNTS:
            name = _FORWARD.sub("", value) or "*"
            # Unreal's word for no account.
            return _not(self.is_logged_in("*")) if name == "0" else self.is_logged_in(name)
        if kind in _NO_ACCOUNT:
            if self.account:
                return False
            matches = self.is_silenced_by(value)
            return None if matches and self.account is None else matches
        return False if kind in _HARMLESS else None

    def is_logged_in(self, pattern: str) -> bool | None:
        if self.account is None:
            return None
        return bool(self.account) and matches(self.irc, pattern, self.account)

    def _has_hostmask(self, mask: str) -> bool | None:
        if mask.startswith("$") and "$#" in mask:
            return self.is_silenced_by(mask.partition("$#")[0])
        if self.hostmask is None or "@" not in mask or mask.startswith(("$", "~")):
            return None
        who, _, host = self.hostmask.rpartition("@")
        who_mask, _, host_mask = mask.rpartition("@")
        host_mask = _FORWARD.sub("", host_mask).lower()
        if not matches(self.irc, who_mask, who):
            return False
        if matches(self.irc, host_mask, host):
            return True
        return _has_address(host_mask, host) if _ADDRESS_MASK.fullmatch(host_mask) else False


def _has_address(mask: str, host: str) -> bool | None:
    """The server also knows the address behind a name or a cloak, which the bot does not."""
    try:
        address = ipaddress.ip_address(host)
        return "/" in mask and address in ipaddress.ip_network(mask, strict=False)
    except ValueError:
        return None


def _not(truth: bool | None) -> bool | None:
    return None if truth is None else not truth
