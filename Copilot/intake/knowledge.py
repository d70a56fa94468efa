"""Which channels a request reaches, and what it may draw on there."""

from typing import Any

from ..core.errors import Trouble
from ..core.knowledge import Knowledge
from ..core.log import Log
from ..core.request import ConversationId
from ..core.settings import Access
from ..irc.names import fold
from ..settings import access
from ..settings.values import value
from ..store.recordings import Recordings
from . import readers


def knowledge_of(irc: Any, channel: str, recordings: Recordings, *, full: bool) -> Knowledge:
    """Under `full` permissions the model reads nothing that anyone but an approver may write."""
    network, name = irc.network, fold(irc, channel)
    docs, url = tuple(value("docs", network, channel)), value("docs.url", network, channel)
    if not channel:
        return Knowledge("", docs=docs, docs_url=url)
    instructions = value("systemPrompt", network, channel)
    return Knowledge(
        name,
        readers.audience_of(irc, channel),
        docs,
        url,
        factoids="" if full else _factoids(irc, channel),
        has_history=not full and ConversationId(network, name) in recordings.days,
        instructions="" if full or instructions == value("systemPrompt", network) else instructions,
    )


def may_go_to(providers: tuple[Access | None, ...], network: str, channel: str, log: Log) -> bool:
    """A channel's words go to no provider that the owner has not named for that channel."""
    try:
        first = access.first_choice(network, channel, log)
        fallback = access.fallback(first, network, channel, log)
    except Trouble:
        return False
    named = {each.source for each in (first, fallback) if each}
    return all(each.source in named for each in providers if each)


def _factoids(irc: Any, channel: str) -> str:
    plugin = irc.getCallback("Factoids")
    return str(plugin.makeFilename(channel)) if plugin else ""
