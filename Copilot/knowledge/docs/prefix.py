"""Which URLs belong to a source."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from requests.utils import requote_uri

from ...core.errors import Trouble
from ...workspace.paths import is_secret
from .names import format_of, is_passed_over
from .parsing.messages import Format
from .sources import check_url

_ASSET = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|css|m?js|map|json|ya?ml|xml|rss|atom|inv|woff2?|ttf|zip"
    r"|tar|t?gz|bz2|xz|zst|7z|epub|mp[34]|webm|ogg|exe|msi|dmg|deb|rpm|whl|jar|iso|asc|sig)$",
    re.IGNORECASE,
)


class Prefix:
    """A page's directory, or all below a URL that is not a file's."""

    def __init__(self, source: str) -> None:
        self.start = requote_uri(source)
        parts = urlsplit(self.start)
        self._scheme, self._host = parts.scheme, parts.netloc
        directory, _slash, self.file = parts.path.rpartition("/")
        self.is_list = bool(re.fullmatch(r"llms\.txt|.*\.xml(?:\.gz)?", self.file))
        format = format_of(self.file) if "." in self.file else None
        is_page = format is Format.HTML or self.file.endswith(".php")
        self.is_one_file = bool(format) and not is_page and not self.is_list
        self.path = f"{directory}/" if format or is_page or self.is_list else parts.path
        self.path = self.path.rstrip("/") + "/"
        self.origin = f"{self._scheme}://{self._host}"

    def on_host(self, url: str) -> str:
        """The URL as it is asked for, or nothing if it is on another server."""
        try:
            parts = urlsplit(check_url(requote_uri(url.partition("?")[0])))
        except (Trouble, ValueError):
            return ""
        # A server may read any of these as a step up.
        if parts.netloc != self._host or re.search(r"[/\\]\.\.", unquote(unquote(parts.path))):
            return ""
        scheme = "https" if "https" in (parts.scheme, self._scheme) else "http"
        return f"{scheme}://{self._host}{parts.path}"

    def within(self, url: str) -> str:
        """The same, or nothing if it is outside the prefix."""
        url = self.on_host(url)
        return url if url and f"{urlsplit(url).path}/".startswith(self.path) else ""

    def page(self, url: str) -> str:
        """The same, or nothing if it is no document."""
        url = self.within(url)
        below = Path(unquote(urlsplit(url).path[len(self.path) :]))
        # On a site these are pages about secrets, not directories of them.
        is_file = bool(below.suffix) and is_secret(Path(below.name))
        if is_file or _ASSET.search(url) or any(map(is_passed_over, below.parts)):
            return ""
        return url
