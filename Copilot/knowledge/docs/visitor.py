"""Asks one site for one thing at a time, as its robots.txt allows."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from protego import Protego

from ...core.errors import Trouble
from ...core.i18n import _
from ...web.transport import MAX_REDIRECTS, READER_HEADERS, NoResponse, Response, Transport
from .limits import Limits
from .names import format_of
from .parsing.messages import Format
from .prefix import Prefix
from .shelf import Shelf

_AGENT = "limnoria-copilot"
_ROBOTS_BYTES = 500_000
_MOST_FAILURES = 5
_LONGEST_WAIT = 300
_FORMATS = {
    "text/html": Format.HTML,
    "application/xhtml+xml": Format.HTML,
    "text/markdown": Format.MARKDOWN,
    "text/x-markdown": Format.MARKDOWN,
    "text/x-rst": Format.RST,
    "application/pdf": Format.PDF,
}


class Absent(Exception):
    """There is nothing there for us. The message is a clause that says why."""


class Unavailable(Exception):
    """There may be something there, but not now. The message is a clause that says why."""


class Spent(Exception):
    """The crawl has reached a limit. The message is a sentence that names it."""


@dataclass(frozen=True)
class Page:
    """`url` is where redirects led. It has no body if it is unchanged."""

    url: str
    format: Format | None
    charset: str
    etag: str
    modified: str
    body: bytes | None


class Visitor:
    def __init__(self, prefix: Prefix, shelf: Shelf, transport: Transport, limits: Limits) -> None:
        self._prefix = prefix
        self._shelf = shelf
        self._transport = transport
        self._limits = limits
        self._robots = Protego.parse("")
        self._pause = limits.pause_seconds
        self._next = time.monotonic()
        self._deadline = self._next + limits.crawl_seconds
        self._bytes = self._failures = 0

    def read_robots(self) -> list[str]:
        """Returns the sitemaps that it names. Without an answer, nothing may be read."""
        try:
            body = self.get(f"{self._prefix.origin}/robots.txt", self._prefix.on_host).body or b""
        except Absent:
            return []
        except Unavailable as error:
            raise Trouble(_("The site cannot be read: %s.") % error) from None
        self._robots = Protego.parse(body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace"))
        if (delay := self._robots.crawl_delay(_AGENT) or 0) > self._pause:
            self._pause, self._next = delay, time.monotonic() + delay
        return list(self._robots.sitemaps)

    def get(self, url: str, admit: Callable[[str], str], *, page: bool = False) -> Page:
        """Goes only where `admit` allows. A `page` is downloaded only if it is a changed one."""
        for _hop in range(MAX_REDIRECTS + 1):
            if not self._robots.can_fetch(url, _AGENT):
                raise Absent(_("robots.txt forbids it"))
            response, target, body = self._ask(url, page)
            if target:
                if not (url := admit(target)):
                    raise Absent(_("it redirects outside the source's URL"))
            elif response.status != 429:
                return self._page(url, response, body)
            elif (wait := response.headers.get("Retry-After", "")).isdecimal():
                if int(wait) > _LONGEST_WAIT:
                    break
                self._next = max(self._next, time.monotonic() + int(wait))
                self._pause *= 2
            else:
                break
        if response.status == 429:
            raise Trouble(_("The site asks for fewer requests."))
        raise self._failed(_("it redirects too often"))

    def _ask(self, url: str, page: bool) -> tuple[Response, str, bytes]:
        self._wait_for_turn()
        stamp = self._shelf.stamp(url) if page else []
        conditions = zip(("If-None-Match", "If-Modified-Since"), stamp, strict=False)
        headers = READER_HEADERS | {name: value for name, value in conditions if value}
        seconds, body = self._limits.request_seconds, b""
        try:
            with self._transport.request("GET", url, headers, seconds=seconds) as response:
                if response.status == 200 and (not page or _format(url, response)):
                    body = _body(response, self._limits.document_bytes + 1)
                    self._bytes += len(body)
                return response, response.redirect(url), body
        except NoResponse as error:
            self._shelf.go_on()
            raise self._failed(str(error)) from None

    def _wait_for_turn(self) -> None:
        if max(self._next, time.monotonic()) > self._deadline:
            minutes = self._limits.crawl_seconds / 60
            raise Spent(_("Only as much as %d minutes allow is read in a day.") % minutes)
        if self._bytes >= self._limits.crawl_bytes:
            megabytes = self._limits.crawl_bytes / 1e6
            raise Spent(_("Only %g MB of it are read in a day.") % megabytes)
        self._shelf.go_on(after=self._next - time.monotonic())
        self._next = time.monotonic() + self._pause

    def _page(self, url: str, response: Response, body: bytes) -> Page:
        status, headers = response.status, response.headers
        cause = _("the server answered with HTTP status %d") % status
        if status >= 500 or status == 408:
            raise self._failed(cause)
        self._failures = 0
        if status not in (200, 304):
            raise Absent(cause)
        etag, modified = headers.get("ETag", ""), headers.get("Last-Modified", "")
        content = body if status == 200 else None
        return Page(url, _format(url, response), response.charset, etag, modified, content)

    def _failed(self, cause: str) -> Exception:
        self._failures += 1
        if self._failures >= _MOST_FAILURES:
            return Trouble(_("The site cannot be read: %s.") % cause)
        return Unavailable(cause)


def _body(response: Response, most: int) -> bytes:
    body = bytearray()
    # Only a read that finds nothing shows that the connection broke before the end.
    while len(body) < most and (more := response.read(min(2**18, most - len(body)))):
        body += more
    return bytes(body)


def _format(url: str, response: Response) -> Format | None:
    if response.mime not in ("text/plain", "application/octet-stream"):
        return _FORMATS.get(response.mime)
    if url.endswith(("/llms.txt", "/llms-full.txt")):
        return Format.MARKDOWN
    is_bare = response.mime == "text/plain" and "." not in url.rpartition("/")[2]
    return format_of(url) or (Format.TEXT if is_bare else None)
