"""Markdown as GitHub shows it, less what site generators add to it."""

import re
import textwrap
from collections import Counter
from html import escape

from markdown_it import MarkdownIt

from . import html
from .navigation import HEADINGS, Element

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+) *\n(?=[\w#\"-]+.*[:=])((?s:.*?))\n(?:\1|\.\.\.) *$", re.M
)
_TITLE = re.compile(r"^title *[:=] *[\"']?(.*?)[\"']? *$", re.MULTILINE)
_EXTENSIONS = re.compile(
    r"^```\{toctree\}(?s:.*?)^```"
    r"|(?P<code>^ *(?P<fence>`{3,}|~{3,})[^`\n]*\n(?s:.*?)^ *(?P=fence))"
    r"|^(?:!!!|\?\?\?\+?|===) +(?P<label>[\w\"].*)\n(?P<body>(?:(?: {4}|\t).*\n| *\n)*)"
    r"|^(?::::+ *\{?(?P<aside>.*?)\}?|\[TOC\]|\{[%:].*\}|\{\{[<%].*\}\}|\([\w-]+\)="
    r"|import .* from ['\"].*) *$",
    re.MULTILINE,
)
_OWN_ID = re.compile(r"\s*\{:? *#([\w.:-]+)[^}]*\}\s*$")
_PLACEHOLDER = re.compile(r"<([a-z][\w-]*)[^<>=/]*>[^<]*")
_NEVER_CLOSED = ("br", "hr", "wbr", "p", "li", "td", "tr")


def tree(source: str) -> Element:
    head = ""
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
        head = "".join(f"<title>{escape(title)}</title>" for title in _TITLE.findall(front[2]))
    tokens = _MARKDOWN.parse(_EXTENSIONS.sub(_standard, source + "\n"))
    # In "/msg <nick>" the writer meant no tag.
    closed = {*re.findall(r"</([\w-]+)>", source), *_NEVER_CLOSED}
    for token in (each for block in tokens for each in block.children or [block]):
        tag = _PLACEHOLDER.fullmatch(token.content) if token.type.startswith("html_") else None
        if tag and tag[1] not in closed:
            token.content = escape(token.content)
    body = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    page = html.tree(f"<head>{head}</head><body>{body}")
    _name_headings(page)
    return page


def _standard(match: re.Match[str]) -> str:
    if match["label"]:
        body = _EXTENSIONS.sub(_standard, textwrap.dedent(match["body"]))
        return "\n{}:\n\n{}\n".format(match["label"].replace('"', "").strip(), body)
    return match["code"] or (f"\n{match['aside']}:\n" if match["aside"] else "")


def _name_headings(page: Element) -> None:
    """Gives each the id that its writer chose, or else GitHub's."""
    uses: Counter[str] = Counter()
    for heading in page.iter(*HEADINGS):
        holder, part = (heading[-1], "tail") if len(heading) else (heading, "text")
        if own := _OWN_ID.search(last := getattr(holder, part) or ""):
            setattr(holder, part, last[: own.start()])
            heading.set("id", own[1])
        elif not heading.get("id"):
            slug = re.sub(r"[^\w -]", "", heading.text_content().strip().lower()).replace(" ", "-")
            heading.set("id", f"{slug}-{uses[slug]}" if uses[slug] else slug)
            uses[slug] += 1
