"""Settings that are valid, but do not do what the owner is likely to expect."""

from collections.abc import Iterable
from typing import Any

from ..core.i18n import _
from ..intake.approvers import Approvers
from ..intake.botcommands import is_never_allowed
from ..knowledge.docs.sources import is_url
from ..settings import websearch
from ..settings.values import level_of, node, value


def of_settings(irc: Any, approvers: Approvers, channel: str | None = None) -> dict[str, str]:
    """By setting: what holds in a channel, or in private if that is empty, or else anywhere."""
    if channel is None:
        setting = node("tools.commands")
        commands = set(setting()).union(*(each() for _name, each in setting.getValues(True)))
    else:
        commands = set(value("tools.commands", irc.network, channel))
    problems = {
        "approvers": approvers.problem("" if channel is None else irc.network, channel or ""),
        "tools.commands": _of_commands(irc, commands),
        "docs.url": _of_docs(irc.network, channel or ""),
        "web.search": _of_search(irc.network, channel or ""),
        **{name: _lock(name, irc.network, channel or "") for name in ("workspace", "mcpServers")},
    }
    return {name: problem for name, problem in problems.items() if problem}


def _of_commands(irc: Any, listed: Iterable[str]) -> str:
    never = set(filter(is_never_allowed, listed))
    plugins = {name.partition(".")[0] for name in listed if name not in never}
    missing = {name for name in plugins if irc.getCallback(name) is None}
    findings = (
        (missing, _("Load these for plugins.Copilot.tools.commands: %s")),
        (never, _("I never run these, so take them out of plugins.Copilot.tools.commands: %s")),
    )
    return ". ".join(text % ", ".join(sorted(names)) for names, text in findings if names)


def _of_docs(network: str, channel: str) -> str:
    directories = sum(not is_url(each) for each in value("docs", network, channel))
    urls = len(value("docs.url", network, channel).split())
    line = _("There are %d directories of docs, so give plugins.Copilot.docs.url a URL for each.")
    return line % directories if 0 < urls < directories else ""


def _of_search(network: str, channel: str) -> str:
    unused = _(
        "plugins.Copilot.web.search is github only by inheritance, and the provider here is "
        'another, so I do not search. Set it here too, or to "".'
    )
    return unused if websearch.is_meant_for_others(network, channel) else ""


def _lock(name: str, network: str, channel: str) -> str:
    inherited = value(name, network, channel) and not level_of(name, network, channel)[1]
    if not inherited or value("allow", network, channel) != "auto":
        return ""
    locked = _(
        "plugins.Copilot.%s is set for every channel, so in each I answer only approvers. Set it "
        "for one with config channel, or set plugins.Copilot.allow to approvers if you mean that."
    )
    return locked % name
