"""Finds a site's own list of its pages: its llms.txt, or else its sitemap."""

import re

from .parser import Parser
from .parsing.messages import Format
from .prefix import Prefix
from .visitor import Absent, Unavailable, Visitor

_MOST_LISTS = 50
_SITEMAP = re.compile(r"\.xml(?:\.gz)?$")


class Listings:
    def __init__(self, prefix: Prefix, visitor: Visitor, parser: Parser, most: int) -> None:
        self._prefix = prefix
        self._visitor = visitor
        self._parser = parser
        self._most = most
        self._asked: set[str] = set()
        # Whether a list that may exist could not be had.
        self.is_partial = False

    def pages(self, sitemaps: list[str]) -> list[str]:
        prefix = self._prefix
        if prefix.is_list:
            is_sitemap = _SITEMAP.search(prefix.start)
            return self._read([prefix.start], Format.SITEMAP if is_sitemap else Format.MARKDOWN)
        here = prefix.origin + prefix.path
        if pages := self._read([f"{here}llms.txt"], Format.MARKDOWN):
            return pages
        for lists in ([f"{here}sitemap.xml"], sitemaps, [f"{prefix.origin}/sitemap.xml"]):
            # Hosts of many versions list only the front page of each.
            if len(pages := self._read(lists, Format.SITEMAP)) > 1:
                return pages
        return []

    def _read(self, lists: list[str], format: Format) -> list[str]:
        pages: dict[str, None] = {}
        lists = list(map(self._prefix.on_host, lists))
        queue = lists.copy()
        for url in queue:
            if not url or url in self._asked:
                continue
            if len(self._asked) == _MOST_LISTS or len(pages) > self._most:
                self.is_partial = True
                break
            self._asked.add(url)
            links = self._links(url, format)
            # Another list named this one, so it should be there.
            self.is_partial |= not links and url not in lists
            for link in links:
                if format is Format.SITEMAP and _SITEMAP.search(link):
                    queue.append(self._prefix.on_host(link))
                elif link.endswith("/llms.txt"):
                    queue.append(self._prefix.within(link))
                elif page := self._prefix.page(link):
                    pages[page] = None
        # That file repeats all the others.
        return [page for page in pages if not page.endswith("/llms-full.txt")] or list(pages)

    def _links(self, url: str, format: Format) -> list[str]:
        admit = self._prefix.within if self._prefix.within(url) else self._prefix.on_host
        try:
            found = self._visitor.get(url, admit)
        except Absent:
            return []
        except Unavailable:
            self.is_partial = True
            return []
        # Some sites answer any address with their front page.
        if found.format is Format.HTML or not found.body:
            return []
        return self._parser.parse(format, found.url, found.body, found.charset).links
