"""Reads `web.search`."""

from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.settings import Access, WebSearch
from ..providers.urls import parse_url, unwrap
from . import access, credentials
from .values import level_of, provider_host, value


def instance(text: str) -> str:
    """A SearXNG's URL as people paste it, without its search page; or nothing, for GitHub."""
    if unwrap(text).lower() == "github":
        return ""
    try:
        url = parse_url(text.partition("?")[0])
    except Trouble:
        raise Trouble(
            _(
                "That is 'github', or the URL of a SearXNG instance without a password, such as "
                "http://127.0.0.1:8888."
            )
        ) from None
    return url.origin + url.path.removesuffix("/search")


def is_meant_for_others(network: str, channel: str) -> bool:
    """Whether `github` is only inherited here, where talk was sent to a provider of its own."""

    def destination(*level: str) -> tuple[str, str]:
        return value("provider", *level), provider_host(*level)

    chosen = value("web.search", network, channel)
    if not chosen or instance(chosen) or value("provider", network, channel) == "github":
        return False
    return destination(network, channel) != destination(*level_of("web.search", network, channel))


def chosen(network: str, channel: str, log: Log) -> WebSearch | None:
    text = value("web.search", network, channel)
    if not text or is_meant_for_others(network, channel):
        return None
    if url := instance(text):
        return WebSearch(url)
    try:
        address = access.runtime(network, channel, log)
        token, source = credentials.github(network, channel, address)
    except Trouble as trouble:
        # That must not keep another provider from answering.
        return WebSearch(problem=str(trouble))
    log.hide(token)
    return WebSearch(github=Access(address, None, github_token=token, token_source=source))
