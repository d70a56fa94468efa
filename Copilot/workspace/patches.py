"""Writes a task's change as a patch that `git apply` takes. No git is run for that."""

import base64
import os
import re
import stat
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from . import hunks
from .journal import Change, Journal, Step
from .mirror import Version, content_id
from .paths import is_secret, small_file
from .survey import Survey

_MOST_BYTES = 5_000_000
_CONTEXT = 3
_NEEDS_QUOTES = re.compile(rb'[\x00-\x1f\x7f"\\]')

Content = Callable[[Version], bytes]


class Patch(NamedTuple):
    text: bytes
    # The files that it leaves out.
    secret: list[str]
    too_large: list[str]


class _Section(NamedTuple):
    old_name: str
    name: str
    old: Version
    new: Version


def of(journal: Journal, change: Change) -> Patch:
    def content(version: Version) -> bytes:
        return journal.mirror.entry(version).content or b""

    secret = _secret(journal.workspace, change)
    too_large = {each.name for each in change.steps if None in (each.old.id, each.new.id)} - secret
    steps = [
        each for each in change.steps if each.name not in secret and each.name not in too_large
    ]
    parts, room = [], _MOST_BYTES
    for section in _sections(steps):
        if room > 0:
            parts.append(b"".join(_lines(section, content)))
            room -= len(parts[-1])
        else:
            too_large |= {section.old_name, section.name}
    return Patch(b"".join(parts), sorted(secret), sorted(too_large))


def _secret(workspace: Path, change: Change) -> set[str]:
    """Also what a secret's name links to, and what is a copy of one."""
    real = {(workspace / name).resolve() for name in Survey(workspace).take().secrets}
    files = set(change.files)
    names = {name for name in files if is_secret(Path(name)) or workspace / name in real}
    ids: set[str | None] = {content_id(small_file(path)) for path in real}
    ids.update(
        side.id for each in change.steps if each.name in names for side in (each.old, each.new)
    )
    ids -= {None, "", content_id(b"")}
    return names | {each.name for each in change.steps if {each.old.id, each.new.id} & ids}


def _sections(steps: list[Step]) -> list[_Section]:
    sections, nothing = [], Version()
    for step in sorted(steps, key=lambda each: each.name):
        name = step.name
        old, new = (each if each.is_file else nothing for each in (step.old, step.new))
        same_kind = stat.S_IFMT(old.mode) == stat.S_IFMT(new.mode)
        pairs = [(old, new)] if same_kind else [(old, nothing), (nothing, new)]
        sections += [_Section(name, name, *pair) for pair in pairs if pair[0] != pair[1]]
    return _with_renames(sections)


def _with_renames(sections: list[_Section]) -> list[_Section]:
    gone = {each.old: each for each in sections if not each.new.mode}
    sources = {
        each: gone.pop(each.new) for each in sections if not each.old.mode and each.new in gone
    }
    used = set(sources.values())
    return [
        each._replace(old_name=sources[each].name, old=each.new) if each in sources else each
        for each in sections
        if each not in used
    ]


def _lines(section: _Section, content: Content) -> Iterator[bytes]:
    old_name, name, old, new = section
    a, b = _quoted(f"a/{old_name}"), _quoted(f"b/{name}")
    yield b"diff --git %b %b\n" % (a, b)
    if old_name != name:
        yield b"rename from %b\nrename to %b\n" % (_quoted(old_name), _quoted(name))
    elif not old.mode:
        yield b"new file mode %o\n" % new.mode
    elif not new.mode:
        yield b"deleted file mode %o\n" % old.mode
    elif old.mode != new.mode:
        yield b"old mode %o\nnew mode %o\n" % (old.mode, new.mode)
    before, after = content(old), content(new)
    if before == after:
        return
    if b"\0" in before or b"\0" in after:
        yield f"index {old.id or '0' * 40}..{new.id or '0' * 40}\nGIT binary patch\n".encode()
        yield from (*_binary(after), *_binary(before))
        return
    for sign, path, version in ((b"---", a, old), (b"+++", b, new)):
        # A tab ends a name that has spaces.
        yield b"%b %b\n" % (sign, path + b"\t" * (b" " in path) if version.mode else b"/dev/null")
    yield from _text(hunks.lines_of(before), hunks.lines_of(after))


def _text(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    groups: list[list[hunks.Hunk]] = []
    for hunk in hunks.between(old, new):
        if not groups or hunk.start - groups[-1][-1].end > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(hunk)
    shift = 0
    for group in groups:
        at = start = max(group[0].start - _CONTEXT, 0)
        end, rows = min(group[-1].end + _CONTEXT, len(old)), []
        for hunk in group:
            rows += [b" " + line for line in old[at : hunk.start]]
            rows += [b"-" + line for line in old[hunk.start : hunk.end]]
            rows += [b"+" + line for line in hunk.lines]
            at = hunk.end
        rows += [b" " + line for line in old[at:end]]
        count = sum(not row.startswith(b"-") for row in rows)
        yield b"@@ -%b +%b @@\n" % (_range(start, end - start), _range(start + shift, count))
        shift += count - (end - start)
        for row in rows:
            yield row if row.endswith(b"\n") else row + b"\n\\ No newline at end of file\n"


def _range(start: int, count: int) -> bytes:
    return b"%d" % (start + 1) if count == 1 else b"%d,%d" % (start + bool(count), count)


def _binary(content: bytes) -> Iterator[bytes]:
    yield b"literal %d\n" % len(content)
    packed = zlib.compress(content)
    for start in range(0, len(packed), 52):
        piece = packed[start : start + 52]
        # The letters A to z give its length.
        length = len(piece) + (ord("A") - 1 if len(piece) <= 26 else ord("a") - 27)
        yield b"%c%b\n" % (length, base64.b85encode(piece, pad=True))
    yield b"\n"


def _quoted(name: str) -> bytes:
    plain = os.fsencode(name)
    escaped = _NEEDS_QUOTES.sub(lambda found: b"\\%03o" % ord(found[0]), plain)
    return plain if escaped == plain else b'"%b"' % escaped
