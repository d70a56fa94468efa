"""Serves pages under /copilot/ on Limnoria's HTTP server."""

import contextlib
import re
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler

from supybot import httpserver

from ..core import late
from ..core.i18n import _
from ..core.page import Page

_DIRECTORY = "copilot"
_PATH = re.compile(
    rf"/{_DIRECTORY}/(?P<token>[A-Za-z0-9_-]{{1,128}})(?:/(?P<form>raw|patch))?(?:\?.*)?"
)
_WRITE_SECONDS = 10
_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
}


class PageServer:
    """`lookup` finds the page for a token. It is called on the HTTP server's threads."""

    def __init__(self, lookup: Callable[[str], Page | None]) -> None:
        self._callback = _Callback(lookup)
        self._started = False

    def start(self) -> None:
        if not self._started:
            httpserver.hook(_DIRECTORY, self._callback)
            self._started = True

    def stop(self) -> None:
        if self._started:
            httpserver.unhook(_DIRECTORY)
            self._started = False


class _Callback(httpserver.SupyHTTPServerCallback):
    name = "Copilot"
    fullpath = True
    public = False

    def __init__(self, lookup: Callable[[str], Page | None]) -> None:
        super().__init__()
        self._lookup = lookup

    def doGetOrHead(self, handler: BaseHTTPRequestHandler, path: str, write_content: bool) -> None:
        # Limnoria logs the request line, and a token is all it takes to read a page.
        handler.requestline = f"{handler.command} /{_DIRECTORY}/... {handler.request_version}"
        # Limnoria sends POST here too.
        match = _PATH.fullmatch(path) if handler.command in ("GET", "HEAD") else None
        page = self._lookup(match["token"]) if match else None
        if not (match and page) or (match["form"] == "patch" and not page.patch):
            missing = _("There is no such page. It may have expired or been cleared.")
            _respond(handler, HTTPStatus.NOT_FOUND, missing)
        elif match["form"] == "patch":
            _respond(handler, HTTPStatus.OK, page.patch)
        elif match["form"]:
            _respond(handler, HTTPStatus.OK, page.markdown)
        else:
            # markdown-it and Pygments load when a page is first read.
            with late.importing():
                from .render import render
                from .style import STYLE_SOURCE

            html = render(page, f"{match['token']}/")
            policy = f"{_POLICY}; style-src {STYLE_SOURCE}"
            _respond(handler, HTTPStatus.OK, html, "text/html", policy)


def _respond(
    handler: BaseHTTPRequestHandler,
    status: HTTPStatus,
    text: str | bytes,
    mime: str = "text/plain",
    policy: str = _POLICY,
) -> None:
    body = text.encode(errors="replace") if isinstance(text, str) else text
    handler.send_response(status)
    handler.send_header("Content-Type", f"{mime}; charset=utf-8")
    handler.send_header("Content-Length", str(len(body)))
    handler.send_header("Content-Security-Policy", policy)
    for name, value in _HEADERS.items():
        handler.send_header(name, value)
    # A reader who stalls or leaves must neither hold the server's one thread nor fill the log.
    handler.connection.settimeout(_WRITE_SECONDS)
    with contextlib.suppress(OSError):
        handler.end_headers()
        if handler.command != "HEAD":
            handler.wfile.write(body)
