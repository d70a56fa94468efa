"""Searches the web through a SearXNG instance. It imports requests, so import it late."""

import re
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from ..core.background import in_thread
from ..core.errors import Trouble
from ..core.i18n import _
from ..text.plain import one_line
from .findings import Findings, Hit
from .transport import NoResponse, Transport

MAX_SECONDS = 15.0
_MAX_BYTES = 2_000_000
_HEADERS = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
# "!name" would pick an engine, even one that the owner left off, and "!!" a site to go on to.
_BANG = re.compile(r"(?<!\S)!+(?!=)")


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Answer(BaseModel):
    answer: str | None = None


class _Infobox(BaseModel):
    infobox: str | None = None
    id: str | None = None
    content: str | None = None


class _Reply(BaseModel):
    results: list[_Result]
    answers: list[_Answer | str] = []
    infoboxes: list[_Infobox] = []
    unresponsive_engines: list[list[str]] = []


async def search(instance: str, query: str, seconds: float = MAX_SECONDS) -> Findings:
    """Raises Trouble with the cause. The instance may be private. Cancelling hangs up."""
    transport = Transport()
    try:
        return await in_thread(_search, transport, instance, _BANG.sub("", query), seconds)
    except NoResponse as error:
        problem = _("SearXNG failed: %s. The owner can check it, and plugins.Copilot.web.search.")
        raise Trouble(problem % error, detail="web search") from None
    finally:
        transport.abort()


def _search(transport: Transport, instance: str, query: str, seconds: float) -> Findings:
    # Posted, so that the query stays out of access logs.
    form = urlencode({"q": query, "format": "json"}).encode()
    with transport.request("POST", f"{instance}/search", _HEADERS, form, seconds=seconds) as sent:
        status, body = sent.status, sent.read(_MAX_BYTES)
    try:
        if status == 200:
            return _findings(_Reply.model_validate_json(body))
    except ValidationError:
        pass
    raise Trouble(_cause(status), detail=f"HTTP status {status}")


def _findings(reply: _Reply) -> Findings:
    answers = (each if isinstance(each, str) else each.answer for each in reply.answers)
    # Wikipedia's articles come as infoboxes alone.
    hits = [Hit(box.infobox or "", box.id or "", box.content or "") for box in reply.infoboxes[:1]]
    hits += [Hit(each.title or "", each.url or "", each.content or "") for each in reply.results]
    found = Findings.of(" ".join(filter(None, answers)), hits)
    if reply.unresponsive_engines and not found.text:
        failed = one_line(", ".join(map(": ".join, reply.unresponsive_engines)), 200)
        raise Trouble(_("SearXNG found nothing, and these of its engines failed: %s") % failed)
    return found


def _cause(status: int) -> str:
    if status == 403:
        return _(
            "SearXNG refuses to answer in JSON. The owner can add json to search.formats in its "
            "settings.yml."
        )
    if status == 429:
        return _(
            "SearXNG is rate-limiting me. The owner can add my address to pass_ip in its "
            "limiter.toml."
        )
    if 300 <= status < 400:
        return _("SearXNG redirects me. The owner can set plugins.Copilot.web.search to where.")
    if status >= 500:
        return _("SearXNG is down or failing (HTTP %d). The owner can check its log.") % status
    other = _("What answers at plugins.Copilot.web.search is not SearXNG's JSON (HTTP %d).")
    return other % status
