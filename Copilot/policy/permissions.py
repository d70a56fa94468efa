"""Whether an action is allowed, needs an approver, or is denied. Pure."""

from ..core.action import Action, Kind
from ..core.settings import Permissions, Rule

_WHILE_PLANNING = (Kind.FREE, Kind.READ, Kind.WEB, Kind.SUBAGENT)


def decide(action: Action, permissions: Permissions, *, plan: bool) -> Rule:
    rules: dict[Kind, Rule] = {
        Kind.READ: permissions.read,
        Kind.WRITE: permissions.write,
        Kind.SHELL: permissions.shell,
        Kind.WEB: permissions.web,
        Kind.MCP: "ask",
        Kind.IRC: "ask",
    }
    rule = rules.get(action.kind, "allow")
    if rule == "deny" or (plan and action.kind not in _WHILE_PLANNING):
        return "deny"
    if permissions.full:
        return "allow"
    # What a job wrote runs later only if someone merges it, and is named then.
    return "ask" if action.secret or (action.runs_later and not permissions.job) else rule
