"""Reads the registry into the frozen settings of one request."""

from functools import partial

from supybot import conf

from ..core.errors import Trouble
from ..core.log import Log
from ..core.request import Person
from ..core.settings import (
    Alerting,
    JobSettings,
    Limits,
    Permissions,
    Rule,
    Rules,
    Settings,
    Webhook,
)
from ..workspace import commandline
from . import values, websearch
from .values import reveal, value


def allow(network: str, channel: str) -> str:
    chosen = str(value("allow", network, channel))
    if chosen != "auto":
        return chosen
    equipped = value("workspace", network, channel) or value("mcpServers", network, channel)
    return "approvers" if equipped else "everyone"


def limits(network: str, channel: str) -> Limits:
    def limit(name: str) -> int:
        return int(value(f"limits.{name}", network, channel))

    credits = value("limits.dailyCredits")
    return Limits(
        per_minute=limit("perMinute"),
        person_tokens=limit("personDailyTokens"),
        conversation_tokens=limit("dailyTokens"),
        total_tokens=limit("totalDailyTokens"),
        steps=limit("steps"),
        seconds=limit("seconds"),
        silence=limit("silence"),
        queue=limit("queue"),
        concurrent=limit("concurrent"),
        credits=None if credits.lower() in ("auto", "") else float(credits),
    )


def page_url() -> str:
    public = conf.supybot.servers.http.publicUrl()
    return f"{public.rstrip('/')}/copilot/" if public and value("pages") else ""


def alerting(network: str, channel: str, log: Log) -> Alerting:
    get = partial(value, network=network, channel=channel)
    try:
        url = reveal("webhook.url", network, channel)
    except Trouble as trouble:
        log.warning(str(trouble))
        url = ""
    log.hide(url)
    webhook = Webhook(url, get("webhook.format")) if url else None
    return Alerting(get("alertChannel"), webhook, frozenset(get("webhook.events")))


def settings(
    network: str, channel: str, person: Person, approvers: frozenset[int], log: Log
) -> Settings:
    get = partial(value, network=network, channel=channel)
    allowed = allow(network, channel) if channel else "approvers"
    equipped = bool(channel) or "approvers" in person.standing
    workspace = get("workspace") if equipped else ""
    permissions = _permissions(network, channel, person, allowed)
    rules = Rules(*(get(f"supervisor.{name}") for name in ("interval", "window", "corrections")))
    return Settings(
        approvers=approvers,
        # Ops can set a channel's, and under `full` only approvers may instruct the model.
        system_prompt=value("systemPrompt", network, "" if permissions.full else channel),
        backlog_lines=get("backlogLines"),
        compact_at=get("compactAt"),
        workspace=workspace,
        private_paths=values.private_paths() if workspace else (),
        mcp_file=get("mcpServers") if equipped else "",
        sandbox=get("sandbox"),
        read_paths=tuple(get("sandbox.readPaths")),
        permissions=permissions,
        commands=frozenset(name.lower() for name in get("tools.commands")),
        joinable=frozenset(get("tools.joinable")),
        allow_hosts=frozenset(get("web.allowHosts")),
        limits=limits(network, channel),
        supervision=rules if get("supervisor.enabled") else None,
        supervisor_model=get("supervisor.model"),
        alerting=alerting(network, channel, log),
        page_url=page_url(),
        jobs=_jobs(network, channel) if workspace else JobSettings(),
        plugins=tuple(get("tools.plugins")),
        web_search=websearch.chosen(network, channel, log),
        self_approval=get("selfApproval"),
    )


def _jobs(network: str, channel: str) -> JobSettings:
    setup, check, remote = (
        value(f"workspace.{name}", network, channel).strip()
        for name in ("setup", "check", "remote")
    )
    return JobSettings(setup, check, remote, value("systemPrompt", network))


def _permissions(network: str, channel: str, person: Person, allowed: str) -> Permissions:
    # A trigger or an alias may speak for an approver in words that a stranger chose.
    borrowed = not person.typed and allowed != "everyone"

    def rule(name: str) -> Rule:
        chosen: Rule = value(f"permissions.{name}", network, channel)
        return "ask" if borrowed and chosen == "allow" else chosen

    wanted = value("permissions", network, channel) == "full"
    full = wanted and allowed == "approvers" and person.approver
    withheld = wanted and not full
    listed = () if borrowed else value("permissions.commands", network, channel)
    commands = tuple(map(commandline.words_of, listed))
    return Permissions(
        rule("read"), rule("write"), rule("shell"), rule("web"), full, withheld, commands
    )
