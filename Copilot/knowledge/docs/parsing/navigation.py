"""Tells a page's content from what surrounds it."""

import re
from typing import Any

Element = Any

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_MAIN = ("//*[@role='main']", "//main", "//article", "//*[@id='mw-content-text']", "//body")
_TAGS = {
    *("script", "style", "noscript", "template", "nav", "footer", "button", "select", "textarea"),
    *("svg", "iframe", "dialog"),
}
_ROLES = ("navigation", "search", "banner", "contentinfo", "doc-toc")
_CLASS = re.compile(
    r"(?:^|\s)(?:toc|toctree-wrapper|table-of-contents|nav|navbar|navheader|navfooter|navigation"
    r"|sphinxsidebar|related|breadcrumbs?|pagination|footer|headerlink|hash-link|header-anchor"
    r"|linenos?|viewcode-link|mw-editsection|sr-only|visually-hidden|skip-link|indextable"
    r"|md-content__button|md-source-file|system-message|footnote-reference)(?:\s|$)"
)
_IDS = ("toc", "nav", "navigation", "menu", "sidebar", "footer", "breadcrumbs")


def content(page: Element) -> Element:
    """The part of the page that is its own, which this strips of all navigation."""
    main = next((found[0] for path in _MAIN if len(found := page.xpath(path)) == 1), page)
    for element in [each for each in main.iterdescendants("*") if _surrounds(each)]:
        element.drop_tree()
    for element in [each for each in main.iter("ul", "ol") if _only_links(each)]:
        element.drop_tree()
    return main


def _surrounds(element: Element) -> bool:
    if element.tag in _TAGS:
        return True
    if element.tag == "header":
        return next(element.iter(*HEADINGS), None) is None
    if element.tag == "aside" and not element.get("class"):
        return True
    if not (attributes := element.attrib):
        return False
    # A section that is called "Navigation" has that id too.
    is_section = element.tag in ("section", *HEADINGS) or "sect" in attributes.get("class", "")
    return bool(
        attributes.get("role") in _ROLES
        or (attributes.get("id") in _IDS and not is_section)
        or _CLASS.search(attributes.get("class", ""))
    )


def _only_links(items: Element) -> bool:
    """Whether it is a table of contents. Links to other sites are information."""
    links = [link for link in items.iter("a") if "//" not in link.get("href", "//")]
    linked = sum(len("".join(link.text_content().split())) for link in links)
    return len(links) > 1 and linked > 0.9 * len("".join(items.text_content().split()))
