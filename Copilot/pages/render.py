"""A page as HTML, in which all that the model wrote stays text."""

import re
import time
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from ..core.i18n import _
from ..core.page import Page
from ..text.dialect import parser
from ..text.plain import visible_controls
from .code import Highlighter
from .style import STYLE

# One thread serves every page, so what lies beyond these is shown without being parsed.
_MARKDOWN_CHARACTERS = 60_000
_TABLE_CELLS = 20_000

_SAFE_LINK = re.compile(r"https?://|ircs?://|mailto:", re.IGNORECASE)

_TEMPLATE = """<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header>
<h1>{title}</h1>
<p>{byline} · {created} · {links}</p>
</header>
<main>
{answer}</main>
{steps}</body>
</html>
"""


def render(page: Page, base: str = "") -> str:
    """The whole document. Its Markdown and its patch are served under `base`."""
    forms = {"raw": _("Raw text")} | ({"patch": _("Patch")} if page.patch else {})
    links = (f'<a href="{escape(base + form)}">{escape(name)}</a>' for form, name in forms.items())
    return _TEMPLATE.format(
        title=escape(visible_controls(page.title)),
        style=STYLE,
        byline=escape(_("Written by an AI model")),
        created=time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(page.created)),
        links=" · ".join(links),
        answer=_answer(visible_controls(page.markdown)),
        steps=_steps(page.steps),
    )


def _answer(markdown: str) -> str:
    if len(markdown) <= _MARKDOWN_CHARACTERS:
        return _html(markdown)
    end = markdown.rfind("\n", 0, _MARKDOWN_CHARACTERS) + 1
    note = escape(_("The rest is shown without formatting, as it is very long."))
    rest = f'<p class="note">{note}</p>\n<pre class="rest">{escape(markdown[end:])}</pre>\n'
    return _html(markdown[:end]) + rest


def _steps(steps: Sequence[str]) -> str:
    if not steps:
        return ""
    items = "".join(f"<li>{escape(visible_controls(step))}</li>\n" for step in steps)
    return f"<footer>\n<h2>{escape(_('Steps'))}</h2>\n<ol>\n{items}</ol>\n</footer>\n"


def _html(source: str) -> str:
    # A reference, or a row that is padded to its table's width, makes much out of little text.
    markdown = parser().disable("reference")
    lines = source.split("\n")
    if max(line.count("|") for line in lines) * len(lines) > _TABLE_CELLS:
        markdown.disable("table")
    markdown.options["breaks"] = True
    markdown.validateLink = _is_safe  # type: ignore[method-assign]
    return _Renderer().render(markdown.parse(source), markdown.options, {})


def _is_safe(url: str) -> bool:
    return bool(_SAFE_LINK.match(url))


class _Renderer(RendererHTML):
    """markdown-it calls the method that is named after a token's type."""

    def __init__(self) -> None:
        super().__init__()
        self._highlighter = Highlighter()

    def fence(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        language = next(iter(tokens[idx].info.lower().split()), "")
        return self._highlighter.block(tokens[idx].content, language)

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """A link, since loading an image would tell its host who reads the page."""
        url = escape(str(tokens[idx].attrs["src"]))
        return f'<a href="{url}">{escape(tokens[idx].content) or url}</a>'

    def td_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """Aligns by class, since the content security policy forbids style attributes."""
        alignment = str(tokens[idx].attrs.get("style", "left")).removeprefix("text-align:")
        return f'<{tokens[idx].tag} class="{alignment}">'

    th_open = td_open
