"""Answers one Job after another, until its input ends."""

import contextlib
import json
import os
import re
import signal
import sys
from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import unquote, urljoin

from lxml import etree  # type: ignore[import-untyped]

from ....web import extract
from . import html, markdown, pdf, rst, text
from .messages import READY, Flaw, Flawed, Format, Job, Parsed
from .outline import Outline
from .split import split

_NICENESS = 10
# The bot has to hold it, and a small document can unfold into any amount of text.
_LONGEST_ANSWER = 20_000_000


def main() -> None:
    os.nice(_NICENESS)
    extract.limit_memory()
    output = sys.stdout.buffer
    # Whatever a parser prints must not pass for an answer.
    sys.stdout = sys.stderr
    output.write(READY)
    output.flush()
    for line in sys.stdin.buffer:
        job = Job(*json.loads(line))
        body = sys.stdin.buffer.read(job.size)
        # The signal ends the process, even in C code. It counts processor time, since at this
        # priority a busy machine can make any document slow.
        signal.setitimer(signal.ITIMER_PROF, job.seconds)
        answer = json.dumps(parse(job, body))
        if len(answer) > _LONGEST_ANSWER:
            answer = json.dumps(Parsed([], [], Flaw.TOO_LARGE))
        output.write(f"{answer}\n".encode())
        output.flush()


def parse(job: Job, body: bytes) -> Parsed:
    try:
        return _parse(job, body)
    except Flawed as error:
        return Parsed([], [], error.flaw)
    except (MemoryError, RecursionError):
        return Parsed([], [], Flaw.TOO_COMPLEX)
    except Exception:
        # Each parser has errors of its own, and any of them concerns only this document.
        return Parsed([], [], Flaw.DAMAGED)


def _parse(job: Job, body: bytes) -> Parsed:
    outline = Outline(PurePosixPath(unquote(job.name)).stem)
    links: Iterable[str] = ()
    match job.format:
        case Format.PDF:
            pdf.read(body, outline)
        case Format.TEXT:
            text.read(_decoded(job, body), outline)
        case Format.SITEMAP:
            links = _locations(_decoded(job, body))
        case Format.HTML:
            links = html.read(html.tree(_decoded(job, body)), outline)
        case Format.MARKDOWN:
            links = html.read(markdown.tree(_decoded(job, body)), outline)
        case Format.RST:
            links = html.read(html.tree(rst.to_html(_decoded(job, body))), outline)
    return Parsed(list(split(outline)), _absolute(job.name, links) if "://" in job.name else [])


def _decoded(job: Job, body: bytes) -> str:
    decode = extract.decode_page if job.format == Format.HTML else extract.decode
    content = decode(body, job.charset).rstrip("\0\x1a")
    if "\0" in content:
        raise Flawed(Flaw.BINARY)
    content = re.sub(r"\r{1,2}\n|\r|[\f\v\x85\u2028\u2029]", "\n", content)
    # A terminal's colours, and other characters that show as nothing.
    return re.sub(r"\x1b\[[\d;]*m|[\x01-\x08\x0e-\x1f\ufeff\ufffe\uffff]", "", content)


def _locations(sitemap: str) -> list[str]:
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, recover=True)
    root = etree.fromstring(sitemap.strip().encode(), parser)
    return [location.text or "" for location in root.iterfind("*/{*}loc")]


def _absolute(base: str, links: Iterable[str]) -> list[str]:
    urls = []
    for link in dict.fromkeys(link.partition("#")[0].strip() for link in links):
        with contextlib.suppress(ValueError):
            urls.append(urljoin(base, link))
    return urls
