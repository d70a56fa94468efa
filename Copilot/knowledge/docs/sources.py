"""What the setting `docs` may name. Loading the plugin imports this, so it stays light."""

import os
import re
from urllib.parse import urlsplit

from ...core.errors import Trouble
from ...core.i18n import _
from ...web.links import canonical


def check(text: str) -> str:
    """The one spelling of this source, or Trouble. It looks at neither the disk nor the network."""
    text = text.strip().strip("<>\"'")
    if not text or re.search(r"[\0-\x1f]", text):
        raise Trouble(_("A source of docs cannot be empty or hold control characters."))
    if re.match(r"[a-z][a-z0-9+.-]*://|www\.|git@", text, re.IGNORECASE):
        return check_url(text)
    if not text.startswith(("/", "~")):
        raise Trouble(
            _("A source of docs is a full path, such as /srv/docs, or starts with https://.")
        )
    return os.path.normpath(text)


def check_url(text: str) -> str:
    try:
        parts = urlsplit(url := canonical(text))
        host, port = parts.hostname or "", parts.port
    except ValueError:
        raise Trouble(_("That URL's host or port is not valid.")) from None
    if parts.scheme not in ("http", "https"):
        raise Trouble(_("A URL of docs starts with https:// or http://."))
    if not re.fullmatch(r"[\w.:-]+", host) or re.search(r"[\s\\]", url):
        raise Trouble(_("A URL of docs needs a host, and cannot hold a space or a backslash."))
    if "@" in parts.netloc or parts.query:
        raise Trouble(_("A URL of docs cannot hold a password or a query: answers would show it."))
    if port == (443 if parts.scheme == "https" else 80):
        url = url.replace(f":{port}/", "/", 1)
    return url.removesuffix("?")


def is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))
