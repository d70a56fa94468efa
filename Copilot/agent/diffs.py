"""Shows a change exactly: on IRC, and as a page that offers its patch."""

import time
from collections.abc import Mapping
from dataclasses import replace

from ..core.i18n import _
from ..core.page import Page
from ..core.protocols import Output
from ..core.request import Request, Route
from ..store.pages import Pages, new_token
from ..text.plain import visible
from ..text.quoting import fenced

# Enough lines for a small change with its context.
LINES_SHOWN = 10
_MOST_ON_IRC = 100_000
_MOST_ON_A_PAGE = 5_000_000


def show(output: Output, route: Route, diff: bytes, link: str) -> None:
    route = replace(route, max_lines=max(route.max_lines, LINES_SHOWN))
    output.show(route, _text(diff, _MOST_ON_IRC), link)


def page(
    pages: Pages,
    request: Request,
    title: str,
    diff: bytes,
    patch: bytes,
    outputs: Mapping[str, str] = {},
) -> str:
    """Returns its link, if pages are on. `outputs` are those of commands, under their headings."""
    if not request.settings.page_url:
        return ""
    parts = [part for heading, text in outputs.items() for part in (heading, text and fenced(text))]
    rows = "\n".join(map(visible, _text(diff, _MOST_ON_A_PAGE).split("\n")))
    markdown = "\n\n".join(filter(None, [*parts, fenced(rows, "diff")]))
    token = new_token()
    made = Page(title, markdown, (), time.time(), patch if len(patch) <= _MOST_ON_A_PAGE else b"")
    pages.put(token, request.conversation, made)
    return request.settings.page_url + token


def _text(diff: bytes, most: int) -> str:
    text = diff[:most].decode(errors="backslashreplace").removesuffix("\n")
    left_out = _("CUT: %s more bytes are not shown.") % f"{len(diff) - most:,}"
    return f"{text}\n{left_out}" if len(diff) > most else text
