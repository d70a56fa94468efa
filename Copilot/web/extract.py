"""A program that turns a document into text: `extract.py <seconds>`.

It reads a line of "<type> <charset>", then the document. It writes a line of "cut" or "whole", then
UTF-8. Parsers are C code, which a document can keep busy for minutes and only a kill can stop.
"""

import codecs
import contextlib
import faulthandler
import os
import re
import sys
from typing import Any

MAX_MEMORY = 384 * 2**20
MAX_TAGS = 50_000
MAX_TEXT = 3_000_000
PAGES = ("text/html", "application/xhtml+xml")
PDF = "application/pdf"

_META_CHARSET = re.compile(rb"<meta[^>]{0,200}charset=[\"']?([\w-]+)", re.IGNORECASE)
# What Latin-1 would show as a run of accents, or as a symbol within a word.
_NOT_WESTERN = re.compile(rb"\0|[\x80-\x9f\xa1-\xff]{4}|[a-z][\xa1-\xac\xb1\xb3\xb9-\xbf][a-z]")


def main() -> None:
    # In case the bot is killed, and cannot end this process.
    faulthandler.dump_traceback_later(float(sys.argv[1]), exit=True)
    limit_memory()
    # Most of what this process costs, so it is done while the document is on its way.
    import trafilatura  # noqa: F401

    mime, charset = sys.stdin.buffer.readline().decode().rstrip("\n").split(" ")
    body, cut = sys.stdin.buffer.read(), False
    if mime == PDF:
        text = "\n\n".join(pdf_pages(open_pdf(body)))
    elif mime in PAGES:
        tags = decode_page(body, charset).split("<", MAX_TAGS)
        text, cut = _article("<".join(tags[:MAX_TAGS])), len(tags) > MAX_TAGS
    else:
        text = decode(body, charset)
    extent = "cut" if cut or len(text) > MAX_TEXT else "whole"
    sys.stdout.buffer.write(f"{extent}\n{text[:MAX_TEXT]}".encode(errors="replace"))
    sys.stdout.buffer.flush()
    # An orderly exit takes longer than an ordinary page.
    os._exit(0)


def limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        limit = MAX_MEMORY if hard == resource.RLIM_INFINITY else min(hard, MAX_MEMORY)
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def decode_page(body: bytes, charset: str) -> str:
    meta = _META_CHARSET.search(body, 0, 4096)
    return decode(body, charset or (meta[1].decode() if meta else ""))


def decode(body: bytes, charset: str) -> str:
    if body.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return body.decode("utf-32", "replace")
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return body.decode("utf-16", "replace")
    # Servers often call UTF-8 something else, and other encodings hardly ever pass for it.
    if not body.isascii():
        with contextlib.suppress(UnicodeError):
            return body.decode("utf-8-sig")
    with contextlib.suppress(LookupError, UnicodeError):
        name = codecs.lookup(charset).name
        # As browsers do: what is called Latin-1 has Windows' quotation marks and euro sign.
        return body.decode("cp1252" if name in ("ascii", "iso8859-1") else name, "replace")
    # A guess from a few accents is mostly wrong, and browsers make none.
    if not _NOT_WESTERN.search(body):
        return body.decode("cp1252", "replace")
    from trafilatura.utils import decode_file

    return decode_file(body)


def _article(html: str) -> str:
    import trafilatura

    # The prefix makes a document of a fragment, which trafilatura would reject.
    tree = trafilatura.load_html(html if "<html" in html[:2000].lower() else f"<html>{html}")
    if tree is None:
        return ""
    title = " ".join(tree.findtext(".//title", "").split())
    text = trafilatura.extract(tree, output_format="markdown", fast=True)
    return "\n\n".join(filter(None, (title, text)))


def open_pdf(body: bytes) -> Any:
    from pypdfium2 import PdfDocument  # type: ignore[import-untyped]

    return PdfDocument(body)


def pdf_pages(document: Any) -> list[str]:
    pages = []
    for page in document:
        with contextlib.closing(page):
            pages.append(page.get_textpage().get_text_bounded().replace("\r\n", "\n"))
    return pages


if __name__ == "__main__":
    main()
