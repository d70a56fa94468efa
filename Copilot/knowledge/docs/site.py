"""Brings the index up to date with a site."""

import contextlib
import hashlib
import re
from collections import deque
from collections.abc import Callable, Iterable
from functools import lru_cache, partial

from ...core.errors import Trouble
from ...core.i18n import _
from ...web.transport import Transport
from .limits import Limits
from .listings import Listings
from .parser import Parser
from .parsing.messages import Flaw
from .prefix import Prefix
from .shelf import Shelf
from .visitor import Absent, Page, Spent, Unavailable, Visitor


class Site:
    def __init__(self, source: str, shelf: Shelf, parser: Parser, limits: Limits) -> None:
        self._shelf = shelf
        self._parser = parser
        self._limits = limits
        self._prefix = Prefix(source)
        # Only the host that the owner named is ever asked, so it may be private or behind a proxy.
        self._transport = Transport()
        self._visitor = Visitor(self._prefix, shelf, self._transport, limits)
        # Most links are in the navigation, and so on every page.
        self._as_page = lru_cache(limits.documents)(self._prefix.page)
        self._follows_links = False
        self._seen: set[str] = set()
        # New pages come first, so that a crawl which a limit cuts short gets further next time.
        self._new: deque[str] = deque()
        self._known: deque[str] = deque()
        self._chosen: set[str] = set()
        # Whether a page that nothing led to is surely no longer part of the site.
        self._saw_all = True
        # Both give a page's URL by the digest of its content.
        self._found: dict[str, str] = {}
        self._indexed = {record.stamp[-1]: url for url, record in shelf.records.items()}
        self._gone: set[str] = set()
        self._cause = ""
        self._writes: list[Callable[[], None]] = []

    def abort(self) -> None:
        """From any thread."""
        self._transport.abort()

    def refresh(self) -> None:
        before = set(self._shelf.records)
        try:
            self._enqueue(self._first_pages())
            self._crawl()
            if not self._saw_all:
                self._enqueue(sorted(before))
                self._crawl()
            self._gone |= before - self._chosen
        except Spent as limit:
            self._shelf.limit = str(limit)
        # A site that is being moved or mended answers everything with 404, or with one notice.
        if not self._found:
            cause = self._cause or _("it lists no pages under its own URL")
            raise Trouble(self._shelf.limit or _("The site cannot be read: %s.") % cause)
        if len(self._found) == 1 and len(before) > 2 and self._writes and not self._shelf.limit:
            raise Trouble(_("The site shows one page in place of all that it had."))
        self._write()
        if gone := self._gone - set(self._found.values()):
            self._check_still_up()
            self._shelf.remove(gone)

    def _check_still_up(self) -> None:
        """Pages also seem gone if the site went down midway, or began to refuse the bot."""
        try:
            with contextlib.suppress(Spent):
                self._visitor.get(next(iter(self._found.values())), self._prefix.within, page=True)
        except (Absent, Unavailable) as cause:
            raise Trouble(_("The site cannot be read: %s.") % cause) from None

    def _first_pages(self) -> list[str]:
        sitemaps, prefix = self._visitor.read_robots(), self._prefix
        if prefix.is_one_file:
            return [prefix.start]
        if prefix.path == "/" and not prefix.file:
            self._keep_to_one_version()
        listings = Listings(prefix, self._visitor, self._parser, self._limits.documents)
        pages = listings.pages(sitemaps)
        self._saw_all = not listings.is_partial
        self._follows_links = not pages and not prefix.is_list
        return [prefix.start] if self._follows_links else pages

    def _keep_to_one_version(self) -> None:
        """As at Read the Docs, where the root leads to one of many versions and languages."""
        prefix = self._prefix
        with contextlib.suppress(Absent, Unavailable):
            front = self._visitor.get(prefix.start, prefix.within, page=True).url
            if re.search(r"/(?:latest|stable)/$", front):
                prefix.start, prefix.path = front, Prefix(front).path

    def _enqueue(self, urls: Iterable[str]) -> list[str]:
        """Returns those that are news, even beyond the limit, as there may be room next time."""
        most = self._limits.documents
        fresh = [url for url in dict.fromkeys(urls) if url and url not in self._seen]
        del fresh[max(2 * most - len(self._seen), 0) :]
        self._seen.update(fresh)
        for url in fresh:
            if len(self._chosen) == most:
                self._shelf.limit = _("Only its first %d pages are read.") % most
                break
            self._chosen.add(url)
            (self._known if url in self._shelf.records else self._new).append(url)
        return fresh

    def _crawl(self) -> None:
        while self._new or self._known:
            url = (self._new or self._known).popleft()
            try:
                self._take(url, self._visitor.get(url, self._prefix.within, page=True))
            except Absent as cause:
                self._cause = str(cause)
                self._lose(url)
                if not self._follows_links:
                    self._shelf.cannot_read(url, self._cause)
            except Unavailable as cause:
                self._cause = str(cause)
                self._shelf.cannot_read(url, self._cause)
                self._follow_old_links(url)
            if len(self._found) > 1:
                self._write()

    def _take(self, asked: str, page: Page) -> None:
        url, old = page.url, self._shelf.stamp(page.url)
        if url != asked:
            self._lose(asked)
            self._seen.add(url)
        if page.body is None and old:
            stamp = old
        elif page.body is None or page.format is None:
            raise Absent(_("it is not Markdown, reStructuredText, text, HTML or PDF"))
        else:
            stamp = [page.etag, page.modified, hashlib.sha256(page.body).hexdigest()[:24]]
        # The same page under another name, such as index.html.
        if stamp[-1] in self._found:
            self._lose(url)
            return
        if not old and self._indexed.get(stamp[-1]) in self._known:
            return
        self._found[stamp[-1]] = url
        if stamp == old:
            self._follow_old_links(url)
            return
        assert page.format and page.body is not None
        parsed = self._parser.parse(page.format, url, page.body, page.charset)
        leads = self._enqueue(map(self._as_page, parsed.links)) if self._follows_links else []
        if parsed.flaw:
            self._follow_old_links(url)
        elif url == self._prefix.start and not (parsed.pieces or leads):
            parsed = parsed._replace(flaw=Flaw.NO_TEXT)
        # By the rule of llms.txt, this is the Markdown of the page that people read.
        link = re.sub(r"(?<=\.html)\.md$", "", url)
        self._writes.append(partial(self._shelf.put, url, link, parsed, stamp, leads))

    def _lose(self, url: str) -> None:
        if url in self._shelf.records:
            self._gone.add(url)

    def _follow_old_links(self, url: str) -> None:
        if self._follows_links:
            self._saw_all = False
            if record := self._shelf.records.get(url):
                self._enqueue(map(self._as_page, record.leads))

    def _write(self) -> None:
        while self._writes:
            self._writes.pop(0)()
