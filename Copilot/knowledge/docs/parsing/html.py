"""Reads HTML, which Markdown and reStructuredText become first."""

import re
import textwrap
from urllib.parse import urljoin

import lxml.html  # type: ignore[import-untyped]

from .messages import Flaw, Flawed
from .navigation import HEADINGS, Element, content
from .outline import Kind, Outline
from .split import LARGE

_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "form", "header", "hr", "li", "main"),
    *("ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead"),
    *("tr", "ul", "h1", "h2", "h3", "h4", "h5", "h6"),
}
_PARSER = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
_REFRESH = re.compile(r"url=['\"]?([^'\"]+)", re.IGNORECASE)


def tree(source: str) -> Element:
    # The prefix gives an empty file a root.
    page = lxml.html.document_fromstring(b"<html>" + source.encode(errors="replace"), _PARSER)
    if any(error.level_name == "FATAL" for error in _PARSER.error_log):
        raise Flawed(Flaw.TOO_COMPLEX)
    return page


def read(page: Element, outline: Outline) -> list[str]:
    """Fills the outline, and returns the page's links."""
    links = page.xpath("//a/@href | //frame/@src", smart_strings=False)
    links += _REFRESH.findall(" ".join(page.xpath("//meta[@http-equiv]/@content")))
    if base := page.xpath("string(//base/@href)"):
        links = [urljoin(base, link) for link in links]
    outline.title = _words(page.findtext("head/title", "")) or outline.title
    _Reader(outline).read(content(page))
    return list(links)


class _Reader:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._line: list[str] = []
        self._bullet = ""
        self._depth = 0

    def read(self, element: Element) -> None:
        self._end_line()
        if element.tag in HEADINGS:
            if text := _plain(element).strip("¶§\u200b "):
                self._outline.heading(int(element.tag[1]), text, _anchor(element))
        elif element.tag == "pre":
            self._code(element)
        elif element.tag == "table" and next(element.iter("pre", *HEADINGS), None) is None:
            self._table(element)
        elif element.tag == "dl":
            self._definitions(element)
        else:
            if element.tag == "li":
                self._bullet = _bullet(element)
            self._children(element)
            self._end_line()
            if element.tag == "li":
                self._bullet = ""

    def _children(self, element: Element) -> None:
        self._line.append(element.text or "")
        for child in element:
            if child.tag in _BLOCKS:
                self.read(child)
            elif len(child) and any(inner.tag in _BLOCKS for inner in child.iter()):
                self._children(child)
            else:
                self._line.append(_inline(child))
            self._line.append(child.tail or "")

    def _end_line(self) -> None:
        if text := _words("".join(self._line)):
            self._outline.add(self._bullet + text)
            self._bullet = ""
        self._line = []

    def _code(self, element: Element) -> None:
        for line in element.xpath(".//br | .//div[not(.//br)][following-sibling::div]"):
            line.tail = "\n" + (line.tail or "").removeprefix("\n")
        self._outline.add(textwrap.dedent(element.text_content()).strip("\n").rstrip(), Kind.CODE)

    def _table(self, table: Element) -> None:
        self._outline.add(" ".join(map(_plain, table.findall("caption"))))
        rows = table.xpath("tr | */tr")
        lines = (" | ".join(_words(_inline(cell)) for cell in row) for row in rows)
        has_head = rows and rows[0].find("td") is None
        text = "\n".join(line for line in lines if line.strip("| "))
        self._outline.add(text, Kind.TABLE if has_head else Kind.PROSE)

    def _definitions(self, entries: Element) -> None:
        """A term is a heading if it can be linked to, or has much said about it."""
        outline, around, previous = self._outline, self._outline.headings, None
        self._depth += 1
        for child in entries:
            # Terms in a row share a definition, and so a heading.
            if child.tag == "dt" and previous != "dt":
                outline.headings = around
                if _is_entry(child):
                    name = re.sub(r"(?<=\w)\(.*", "()", _plain(child))
                    outline.heading(len(HEADINGS) + self._depth, name, child.get("id", ""))
            if child.tag == "dt":
                self._end_line()
                # The colon keeps it with its definition.
                if term := _words(_inline(child)).rstrip(":"):
                    outline.add(f"{term}:")
            else:
                self.read(child)
            previous = child.tag
        self._depth -= 1
        outline.headings = around


def _words(text: str) -> str:
    return " ".join(text.split())


def _plain(element: Element) -> str:
    return _words(element.text_content())


def _inline(element: Element) -> str:
    if element.tag in ("code", "tt", "kbd") or "literal" in element.get("class", ""):
        return f"`{code}`" if (code := element.text_content()).strip() else code
    text = (element.text or "") + "".join(_inline(each) + (each.tail or "") for each in element)
    if element.tag == "br" or element.tag in _BLOCKS:
        return f" {text} "
    if element.tag == "sup" and text:
        return f"^{text}"
    # "Download it here" says nothing without its address. A ticket's number says enough.
    url = element.get("href", "")
    if url.startswith("http") and text.strip() not in url and not re.search(r"\d{3}", text):
        return f"{text} ({url})"
    return text


def _is_entry(term: Element) -> bool:
    if term.get("id") or "sig" in term.classes:
        return True
    # "Parameters" and "Returns" belong to the entry that they are in.
    is_field = "field-list" in term.getparent().classes
    return not is_field and len(term.xpath("string(following-sibling::dd[1])")) > LARGE / 2


def _bullet(item: Element) -> str:
    items = item.getparent()
    if items.tag != "ol":
        return "- "
    start = items.get("start", "")
    return f"{items.index(item) + (int(start) if start.isdecimal() else 1)}. "


def _anchor(heading: Element) -> str:
    """Its own id, one in it or just before it, or that of a section which it opens."""
    if own := heading.xpath("@id | .//a/@name | .//a[not(@class='indexterm')]/@id | span/@id"):
        return str(own[0])
    if before := heading.xpath("preceding-sibling::*[1][self::a][not(node())]/@name"):
        return str(before[0])
    element = heading
    while (parent := element.getparent()) is not None and parent.tag != "body":
        if any(each.text_content().strip() for each in element.itersiblings(preceding=True)):
            break
        if anchor := parent.get("id"):
            return str(anchor)
        element = parent
    return "".join(heading.xpath("preceding-sibling::*[1][self::a][not(node())]/@id"))
