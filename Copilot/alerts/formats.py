"""An alert as each kind of webhook wants it. People's text stays text and pings nobody."""

import html
import json
import re
from dataclasses import dataclass

from ..core.alert import Event
from ..core.settings import Webhook
from .events import Alert

_DISCORD_LENGTH = 2000
_DISCORD_SUPPRESS_EMBEDS = 4
_WAITING_FOR_SOMEONE = (Event.QUESTION, Event.APPROVAL, Event.SPIRALING)

_RECOGNISED = {
    # Discord takes Slack's format under /slack.
    "slack": r"hooks\.slack(-gov)?\.com/|(\w+\.)?discord(app)?\.com/.*/slack/?(\?|$)",
    "discord": r"(\w+\.)?discord(app)?\.com/",
    "ntfy": r"ntfy[.:/]",
}


@dataclass(frozen=True)
class Payload:
    body: bytes
    headers: dict[str, str]


def format_of(webhook: Webhook) -> str:
    """The webhook's format, with `auto` decided by its host."""
    if webhook.format != "auto":
        return webhook.format
    for name, pattern in _RECOGNISED.items():
        if re.match(rf"https?://([^/@]*@)?({pattern})", webhook.url, re.IGNORECASE):
            return name
    return "json"


def render(alert: Alert, format: str) -> Payload:
    line = alert.line()
    match format:
        case "discord":
            escaped = re.sub(r"[\\*_~`|<\[\]]", r"\\\g<0>", line)
            return _json(
                content=escaped[:_DISCORD_LENGTH],
                allowed_mentions={"parse": []},
                flags=_DISCORD_SUPPRESS_EMBEDS,
            )
        case "slack":
            escaped = html.escape(line, quote=False)
            return _json(text=escaped, mrkdwn=False, unfurl_links=False, unfurl_media=False)
        case "ntfy":
            headers = {
                "Content-Type": "text/plain; charset=utf-8",
                "Title": "Copilot",
                "Priority": "high" if alert.event in _WAITING_FOR_SOMEONE else "default",
            }
            return Payload(line.encode(), headers)
        case _:
            return _json(
                event=alert.event,
                network=alert.network,
                channel=alert.public_channel,
                summary=alert.summary,
                detail=alert.detail,
                repeats=alert.repeats,
                text=line,
            )


def _json(**fields: object) -> Payload:
    return Payload(json.dumps(fields).encode(), {"Content-Type": "application/json"})
