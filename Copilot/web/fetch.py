"""Reads what is at a URL, within limits. The messages here are for the model."""

import re
import string
import time
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import quote, urljoin

import requests
import urllib3
from requests_hardened.ip_filter import InvalidIPAddress  # type: ignore[import-untyped]

from ..core.errors import Trouble
from .links import canonical
from .pastes import raw_form
from .transport import get

MAX_BYTES = 3_000_000
MAX_CHARACTERS = 12_000
MAX_REDIRECTS = 5
MAX_SECONDS = 15.0
# Extracting an article takes the bot's own processor time, in step with the number of tags.
MAX_TAGS = 20_000

_IMAGES = ("image/gif", "image/jpeg", "image/png", "image/webp")
_PAGES = ("text/html", "application/xhtml+xml")
_TEXT = re.compile(r"text/.+|.+[/+](?:x-)?(?:json|ndjson|xml|yaml|toml|javascript|sh|patch)")
_MIME = re.compile(r"[\w.+-]{1,40}/[\w.+-]{1,80}")
_CUT = "\n[Cut here: the rest is too long to read.]"


@dataclass(frozen=True)
class Fetched:
    """What was found, and where, after redirects. An image has no text."""

    url: str
    text: str
    image: bytes | None
    mime: str


def fetch(url: str, *, allow_hosts: Collection[str] = (), images: bool = False) -> Fetched:
    """Blocks until it has the content, or raises Trouble. Only `allow_hosts` may be private."""
    try:
        url, mime, body = _download(raw_form(canonical(url)), allow_hosts, images)
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        raise Trouble(_explain(error), detail=repr(error)) from error
    if mime not in _IMAGES:
        return Fetched(url, _text(body, mime), None, mime)
    if len(body) > MAX_BYTES:
        raise Trouble(f"That image is over {MAX_BYTES:,} bytes, which is too large to read.")
    return Fetched(url, "", body, mime)


def _download(url: str, allow_hosts: Collection[str], images: bool) -> tuple[str, str, bytes]:
    deadline = time.monotonic() + MAX_SECONDS
    for _hop in range(MAX_REDIRECTS + 1):
        with get(url, allow_hosts, deadline) as response:
            if response.is_redirect:
                # http.client reads headers as Latin-1; this gives the server its own bytes back.
                location = response.headers["Location"].encode("latin-1")
                url = urljoin(url, quote(location, safe=string.punctuation))
                continue
            mime = _readable_type(response, images)
            return url, mime, response.raw.read(MAX_BYTES + 1, decode_content=True)
    raise Trouble(f"That link redirects more than {MAX_REDIRECTS} times.")


def _readable_type(response: requests.Response, images: bool) -> str:
    if response.status_code >= 300:
        raise Trouble(f"The server answered with HTTP status {response.status_code}.")
    declared = _MIME.match(response.headers.get("Content-Type", "").lower())
    mime = declared[0] if declared else "text/plain"
    if mime in _IMAGES and not images:
        raise Trouble("That link is an image, and this model cannot see images.")
    if mime not in _IMAGES and not _TEXT.fullmatch(mime):
        raise Trouble(f"That link is a file of type {mime}, which cannot be read as text.")
    return mime


def _explain(error: Exception) -> str:
    match error:
        case InvalidIPAddress():
            return "That link leads to a private address, and its host is not in web.allowHosts."
        case TimeoutError() | requests.Timeout() | urllib3.exceptions.TimeoutError():
            return f"The server did not finish answering within {MAX_SECONDS:g} seconds."
        case requests.exceptions.SSLError():
            return "The server's TLS certificate or handshake is not valid."
        case ValueError():
            return "That link is not, or does not lead to, a valid http or https URL."
        case requests.ConnectionError():
            return "The server could not be reached."
    return "The server's answer was broken."


def _text(body: bytes, mime: str) -> str:
    # trafilatura is slow to import and large, and most bots never read a link.
    from trafilatura.utils import decode_file

    is_cut = len(body) > MAX_BYTES
    if is_cut:
        # Half a character at the end would make the whole look like another encoding.
        body = body.rstrip(bytes(range(128, 256))) or body
    text = decode_file(body, MAX_BYTES)
    if mime in _PAGES:
        tags = text.split("<", MAX_TAGS)
        is_cut |= len(tags) > MAX_TAGS
        text = _article("<".join(tags[:MAX_TAGS]))
    if not text.strip():
        raise Trouble("That link has no readable text. It may need JavaScript or a login.")
    return text[:MAX_CHARACTERS] + (_CUT if is_cut or len(text) > MAX_CHARACTERS else "")


def _article(html: str) -> str:
    import trafilatura

    # The prefix makes a document of a fragment, which trafilatura would reject.
    tree = trafilatura.load_html(html if "<html" in html[:2000].lower() else f"<html>{html}")
    if tree is None:
        return ""
    title = " ".join(tree.findtext(".//title", "").split())
    text = trafilatura.extract(tree, output_format="markdown", fast=True)
    return "\n\n".join(filter(None, (title, text)))
