"""Puts a small change on one line, exactly: `at line 2: -«old» +«new»`."""

import re
from pathlib import Path

from ..core.i18n import _
from ..text.plain import ascii_only
from . import hunks
from .paths import small_file

# More would not fit on a line.
_LONGEST = 500
_ONE_FILE = re.compile(
    r"\*\*\* Begin Patch\n\*\*\* (Add|Update) File: .*\n((?:(?:[-+ ]|@@).*\n)+)\*\*\* End Patch\n?"
)


def of_creation(path: Path, text: str) -> str:
    return "" if path.exists() or len(text) > _LONGEST else _words(b"", _encoded(text))


def of_edit(path: Path, old: str, new: str) -> str:
    whole, before, after = small_file(path), _encoded(old), _encoded(new)
    if b"\r" in before + after:
        return ""
    if b"\r" in whole:
        # The runtime gives what it writes the file's own line ends, where those are clear.
        if not whole.count(b"\r") == whole.count(b"\r\n") == whole.count(b"\n"):
            return ""
        before, after = (each.replace(b"\n", b"\r\n") for each in (before, after))
    if not before or not _is_once_in(whole, before):
        return ""
    return _words(whole, whole.replace(before, after))


def of_patch(path: Path, patch: str) -> str:
    """Only where each of its parts can land in just one place."""
    found = _ONE_FILE.fullmatch(patch)
    if not found or "\r" in patch:
        return ""
    if found[1] == "Add":
        text, count = re.subn(r"(?m)^\+", "", found[2])
        return of_creation(path, text) if count == text.count("\n") else ""
    changed = whole = small_file(path)
    for part in filter(None, re.split(rb"(?m)^@@.*\n", _encoded(found[2]))):
        rows = hunks.lines_of(part)
        old, new = (b"".join(row[1:] for row in rows if row[:1] != sign) for sign in (b"+", b"-"))
        # The runtime overlooks a difference in spaces.
        if not old or not _is_once_in(_squeezed(changed), _squeezed(old)):
            return ""
        if b"\n" + old not in b"\n" + changed:
            return ""
        changed = (b"\n" + changed).replace(b"\n" + old, b"\n" + new, 1)[1:]
    return _words(whole, changed) if whole.endswith(b"\n") and b"\r" not in whole else ""


def _is_once_in(text: bytes, part: bytes) -> bool:
    # Not `count`, which misses those that overlap.
    return -1 < text.find(part) == text.rfind(part)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _squeezed(text: bytes) -> bytes:
    return re.sub(rb"[ \t]", b"", b"\n" + text)


def _words(before: bytes, after: bytes) -> str:
    old, parts = hunks.lines_of(before), []
    for hunk in hunks.between(old, hunks.lines_of(after)):
        gone = old[hunk.start : hunk.end]
        if sum(map(len, (*gone, *hunk.lines))) > _LONGEST:
            return ""
        parts.append(_("at line %d:") % (hunk.start + 1))
        parts += [f"-{_quoted(line)}" for line in gone]
        parts += [f"+{_quoted(line)}" for line in hunk.lines]
    return " ".join(parts)


def _quoted(line: bytes) -> str:
    """Nothing between the marks can look like one, as it is all ASCII."""
    text = ascii_only(line.removesuffix(b"\n").decode(errors="surrogateescape"))
    return f"«{text}»" if line.endswith(b"\n") else _("«%s» (no newline)") % text
