"""Reads a PDF, whose headings are its bookmarks and whose anchors are its pages."""

import re
from collections import Counter, defaultdict

from ....web.extract import open_pdf, pdf_pages
from .messages import Flaw, Flawed
from .outline import Outline

_CONTENTS_LINE = re.compile(r"(?:\. ?){5,} *\w+$")


def read(body: bytes, outline: Outline) -> None:
    from pypdfium2 import PdfiumError, raw  # type: ignore[import-untyped]

    try:
        document = open_pdf(body)
    except PdfiumError as error:
        is_locked = error.err_code == raw.FPDF_ERR_PASSWORD
        raise Flawed(Flaw.LOCKED if is_locked else Flaw.DAMAGED) from None
    bookmarks = defaultdict(list)
    with document:
        outline.title = document.get_metadata_value("Title").strip() or outline.title
        # PDFium marks a hyphen that ends a line with one of these.
        pages = [re.sub("[\x02\ufffe]", "", page).splitlines() for page in pdf_pages(document)]
        for bookmark in document.get_toc():
            if place := bookmark.get_dest():
                bookmarks[place.get_index()].append((bookmark.level + 2, bookmark.get_title()))
    for index, lines in enumerate(_without_margins(pages)):
        outline.anchor = f"page={index + 1}"
        for level, title in bookmarks[index]:
            found = (n for n, line in enumerate(lines) if _letters(line) == _letters(title))
            if (at := next(found, None)) is not None:
                outline.add("\n".join(lines[:at]))
                lines = lines[at + 1 :]
            outline.heading(level, title)
        outline.add("\n".join(lines))
    if not outline.sections:
        raise Flawed(Flaw.NO_TEXT)


def _letters(line: str) -> str:
    return re.sub(r"[\W\d]", "", line).lower()


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    """Less the table of contents, and the lines that start or end many pages."""
    edges = Counter(edge for page in pages for edge in set(map(_letters, page[:1] + page[-1:])))
    running = {edge for edge, count in edges.items() if count > max(3, len(pages) // 4)}
    return [
        [
            line
            for number, line in enumerate(page)
            if not (number in (0, len(page) - 1) and _letters(line) in running)
            and not _CONTENTS_LINE.search(line)
        ]
        for page in pages
    ]
