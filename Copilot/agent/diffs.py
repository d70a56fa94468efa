"""Shows a change exactly: on IRC, and as a page that offers its patch."""

import time
from collections.abc import Mapping, Sequence

from ..core.i18n import _
from ..core.page import Page
from ..core.protocols import Output
from ..core.request import Request, Route
from ..store.pages import Pages
from ..text.code import readable_patch
from ..text.plain import visible
from ..text.quoting import fenced

_MOST_ON_IRC = 50_000
_MOST_ON_A_PAGE = 5_000_000


def show(output: Output, route: Route, diff: bytes, link: str, remarks: Sequence[str] = ()) -> None:
    text, cut = _start(diff, _MOST_ON_IRC)
    if remarks or cut:
        output.tell(route, [" ".join([*remarks, cut])])
    if text:
        output.show(route, text, link)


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
    text, cut = _start(diff, _MOST_ON_A_PAGE)
    rows = "\n".join(map(visible, text.removesuffix("\n").split("\n")))
    markdown = "\n\n".join(filter(None, [*parts, cut, fenced(rows, "diff")]))
    made = Page(title, markdown, (), time.time(), patch if len(patch) <= _MOST_ON_A_PAGE else b"")
    return request.settings.page_url + pages.add(request.conversation, made)


def _start(diff: bytes, most: int) -> tuple[str, str]:
    """As many whole lines as fit, and a sentence if those are not all."""
    text = readable_patch(diff)
    if len(text) <= most:
        return text, ""
    start = text[: text.rfind("\n", 0, most)]
    return start, _("I show %d of its %d lines.") % (start.count("\n") + 1, text.count("\n"))
