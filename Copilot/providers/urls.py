"""A provider's URL, as people paste it."""

import ipaddress
import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import parse_qsl, urlsplit

from ..core.errors import Trouble
from ..core.i18n import _


def unwrap(text: str) -> str:
    return text.strip().strip("<>\"'`“”‘’ ")


@dataclass(frozen=True)
class Url:
    origin: str
    host: str
    path: str
    endpoint: str  # "completions", "responses" or "messages", if the path ended in one
    api_version: str


@lru_cache(64)
def parse_url(text: str, source: str = "plugins.Copilot.provider.baseUrl") -> Url:
    malformed = Trouble(_("%s must be a URL such as https://example.org/v1.") % source)
    text = unwrap(text)
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        name, port = parts.hostname or "", parts.port
    except ValueError:
        raise malformed from None
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    if "@" in parts.netloc or query.keys() - {"api-version"}:
        raise Trouble(_("%s cannot hold a password or a query. A key goes in apiKey.") % source)
    # A bare word is more likely a key or a model in the wrong setting than a host.
    bare_word = not (parts.scheme or port or "." in name or name == "localhost")
    scheme = parts.scheme or ("http" if _is_local(name) else "https")
    if (
        bare_word
        or scheme not in ("http", "https")
        or not re.fullmatch(r"[\w.:-]+", name)
        or re.search(r"[\s\\]", text)
    ):
        raise malformed
    path = parts.path.rstrip("/")
    tail = re.search(r"/(?:chat/(completions)|(responses|messages))$", path)
    name = f"[{name}]" if ":" in name else name
    return Url(
        origin=f"{scheme}://{parts.netloc.lower()}",
        host=f"{name}:{port or (443 if scheme == 'https' else 80)}",
        path=path[: tail.start()] if tail else path.removesuffix("/models"),
        endpoint=tail[1] or tail[2] if tail else "",
        api_version=query.get("api-version", ""),
    )


def _is_local(name: str) -> bool:
    try:
        return not ipaddress.ip_address(name).is_global
    except ValueError:
        return "." not in name or name.endswith((".local", ".lan", ".internal", ".localhost"))
