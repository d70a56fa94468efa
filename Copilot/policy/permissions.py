"""Whether an action is allowed, needs an approver, or is denied. Pure."""

from ..core.action import Action, Command, Kind
from ..core.settings import Permissions, Rule

_WHILE_PLANNING = (Kind.FREE, Kind.READ, Kind.WEB, Kind.SUBAGENT)


def decide(
    action: Action,
    permissions: Permissions,
    *,
    plan: bool,
    sandboxed: bool = False,
    approvers_own: bool = False,
) -> Rule:
    """`approvers_own` tells whether approvers have typed all that the task acts on."""
    rules: dict[Kind, Rule] = {
        Kind.READ: permissions.read,
        Kind.WRITE: permissions.write,
        Kind.SHELL: permissions.shell,
        Kind.WEB: permissions.web,
        Kind.MCP: "ask",
        Kind.IRC: "ask",
    }
    rule = rules.get(action.kind, "allow")
    if rule == "deny":
        return "deny"
    # Outside the sandbox, git would run what the workspace's configuration names.
    may_look = sandboxed and approvers_own and permissions.read != "deny"
    if plan and action.kind not in _WHILE_PLANNING:
        if not (may_look and action.only_looks):
            return "deny"
        rule = permissions.read

    def is_free(command: Command) -> bool:
        if command.looks and may_look and permissions.read == "allow":
            return True
        return not plan and any(command.words[: len(each)] == each for each in permissions.commands)

    if permissions.full or (sandboxed and action.commands and all(map(is_free, action.commands))):
        return "allow"
    # What a job wrote runs later only if someone merges it, and is named then.
    return "ask" if action.secret or (action.runs_later and not permissions.job) else rule
