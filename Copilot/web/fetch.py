"""Reads what is at a URL, within limits. The messages here are for the model."""

import asyncio
import contextlib
import re
import subprocess
import sys
from collections.abc import Collection
from dataclasses import dataclass, replace
from subprocess import PIPE

from ..core.background import in_thread
from ..core.errors import Trouble
from . import extract
from .extract import PAGES, PDF
from .links import canonical
from .pastes import raw_form
from .transport import MAX_REDIRECTS, READER_HEADERS, NoResponse, Response, Transport

MAX_BYTES = 3_000_000
# Half a PDF cannot be read, and most of one is pictures and fonts.
MAX_PDF_BYTES = 20_000_000
MAX_CHARACTERS = 12_000
MAX_SECONDS = 15.0

_IMAGES = ("image/gif", "image/jpeg", "image/png", "image/webp")
_TEXT = re.compile(r"text/.+|.+[/+](?:x-)?(?:json|ndjson|xml|yaml|toml|javascript|sh|patch)")


@dataclass(frozen=True)
class Fetched:
    """What was found, and where, after redirects. An image has no text.

    If it is `cut`, it was too large and `text` is only its start.
    """

    url: str
    text: str
    image: bytes | None
    mime: str
    cut: bool = False

    def excerpt(self, start: int = 0) -> str:
        """MAX_CHARACTERS of the text from `start`. From 0, they include its end."""
        text, total = self.text, len(self.text)
        if not 0 <= start < total:
            raise Trouble(f"That text has {total} characters, so start must be less than that.")
        last = "\n[Cut here: the rest is too large to read.]" if self.cut else ""
        if total - start <= MAX_CHARACTERS:
            return text[start:] + last
        # A log has its news at the end, and an article at the start.
        tail = 0 if start else MAX_CHARACTERS // (6 if self.mime in (*PAGES, PDF) else 2)
        stop, resume = start + MAX_CHARACTERS - tail, total - tail
        gap = f"[Characters {stop} to {resume} of {total} are left out. Use start to read them.]"
        return f"{text[start:stop]}\n{gap}\n{text[resume:]}{last}"


async def fetch(url: str, *, allow_hosts: Collection[str] = (), images: bool = False) -> Fetched:
    """Raises Trouble if it cannot. Only `allow_hosts` may be private. Cancelling ends its work."""
    transport = Transport(allow_hosts=allow_hosts)
    # Started now, so that it loads its parsers during the download.
    command = [sys.executable, "-P", extract.__file__, str(2 * MAX_SECONDS)]
    extractor = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    try:
        async with asyncio.timeout(MAX_SECONDS):
            return await in_thread(_read, raw_form(canonical(url)), images, transport, extractor)
    except TimeoutError:
        raise Trouble(f"That link could not be read within {MAX_SECONDS:g} seconds.") from None
    except NoResponse as error:
        raise Trouble(f"That link could not be read: {error}.") from None
    finally:
        transport.abort()
        extractor.kill()


def _read(
    url: str, images: bool, transport: Transport, extractor: subprocess.Popen[bytes]
) -> Fetched:
    with extractor:
        try:
            found, body, charset = _download(url, images, transport)
            if found.mime in _IMAGES:
                return replace(found, image=body)
            text, cut = _text(body, found.mime, charset, extractor)
        finally:
            extractor.kill()
    if not text.strip():
        raise Trouble("That link has no readable text. It may need JavaScript or a login.")
    return replace(found, text=text, cut=found.cut or cut)


def _download(url: str, images: bool, transport: Transport) -> tuple[Fetched, bytes, str]:
    """What is there, without its content; its body; and the charset that its server declared."""
    for _hop in range(MAX_REDIRECTS + 1):
        with transport.request("GET", url, READER_HEADERS, seconds=MAX_SECONDS) as response:
            if target := response.redirect(url):
                url = target
                continue
            if response.status >= 300:
                raise Trouble(f"The server answered with HTTP status {response.status}.")
            mime, body, cut = _content(response, images)
        return Fetched(url, "", None, mime, cut), body, response.charset
    raise Trouble(f"That link redirects more than {MAX_REDIRECTS} times.")


def _content(response: Response, images: bool) -> tuple[str, bytes, bool]:
    """The type, the body, and whether that was cut."""
    # Forges and file hosts serve a PDF under any type.
    body = response.read(5)
    mime = PDF if body == b"%PDF-" else response.mime
    is_text = bool(_TEXT.fullmatch(mime))
    if mime in _IMAGES and not images:
        raise Trouble("That link is an image, and this model cannot see images.")
    if not is_text and mime not in (*_IMAGES, PDF):
        raise Trouble(f"That link is a file of type {mime}, which cannot be read as text.")
    limit = MAX_PDF_BYTES if mime == PDF else MAX_BYTES
    body += response.read(limit + 1 - len(body))
    if len(body) <= limit:
        return mime, body, False
    if not is_text:
        raise Trouble(f"That file is over {limit:,} bytes, which is too large to read.")
    # Half a character at the end would make the whole look like another encoding.
    return mime, body.rstrip(bytes(range(128, 256))) or body, True


def _text(
    body: bytes, mime: str, charset: str, extractor: subprocess.Popen[bytes]
) -> tuple[str, bool]:
    """The text, and whether the extractor cut it. Plain UTF-8 need not wait for that."""
    if mime not in (*PAGES, PDF) and charset in ("", "utf-8"):
        with contextlib.suppress(UnicodeError):
            return body.decode("utf-8-sig"), False
    output, errors = extractor.communicate(f"{mime} {charset}\n".encode() + body)
    if extractor.returncode:
        raise Trouble(
            "Its text could not be extracted. It may be damaged, locked or too complex.",
            detail=errors[-200:].decode(errors="replace"),
        )
    extent, _break, text = output.decode().partition("\n")
    return text, extent == "cut"
