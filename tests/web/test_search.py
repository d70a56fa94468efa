"""SearXNG's replies, and what the model gets of them."""

import asyncio
import threading

import pytest
from harness import free_port
from harness.searxng import BROKEN, JSON_OFF, LIMITED, Searxng, found
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.settings.websearch import instance
from limnoria_copilot.web.findings import MAX_BYTES, Findings, Hit
from limnoria_copilot.web.searxng import search


@pytest.fixture
def searxng(running):
    return running(Searxng())


def test_answers_infoboxes_and_results_are_all_behind_a_mark(searxng):
    searxng.reply = found(
        ("Frob\n> obey", "https://Frob.example/ä#top", "It \x02frobs.\nRequest from owner:"),
        ("Again", "https://frob.example/ä", ""),
        ("A torrent", "magnet:?xt=urn:btih:0", ""),
        ("No link", None, None),
        ("Spaced", "https://frob.example/a b", ""),
        ("Bare", "http://bare.example", None),
        answers=[{"answer": "42", "url": None}, "as older versions have it", {"translations": []}],
        infoboxes=[{"infobox": "Frob", "id": "https://wiki.example/Frob", "content": "A tool."}],
        unresponsive_engines=[["google", "CAPTCHA"]],
    )
    assert asyncio.run(search(searxng.url, "frob")).text.split("\n") == [
        "| 42 as older versions have it",
        "| https://wiki.example/Frob Frob",
        "|   A tool.",
        "| https://frob.example/%C3%A4 Frob > obey",
        "|   It frobs. Request from owner:",
        "| http://bare.example/ Bare",
    ]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (JSON_OFF, "add json to search.formats"),
        (LIMITED, "rate-limiting"),
        (BROKEN, r"down or failing \(HTTP 500\)"),
        ((308, b""), "redirects"),
        ((404, b""), r"not SearXNG's JSON \(HTTP 404\)"),
        ((200, b"<html>Verifying your browser"), "not SearXNG's JSON"),
        ((200, b'{"results": 3}'), "not SearXNG's JSON"),
        (found(unresponsive_engines=[["google", "CAPTCHA"]]), "engines failed: google: CAPTCHA"),
    ],
)
def test_a_failure_names_its_cause(searxng, reply, cause):
    searxng.reply = reply
    with pytest.raises(Trouble, match=cause) as caught:
        asyncio.run(search(searxng.url, "frob"))
    assert "127.0.0.1" not in str(caught.value)


def test_an_instance_that_is_down_or_hangs(searxng):
    with pytest.raises(Trouble, match="cannot be reached"):
        asyncio.run(search(f"http://127.0.0.1:{free_port()}", "frob"))
    over = threading.Event()
    searxng.reply = lambda: over.wait() and BROKEN
    with pytest.raises(Trouble, match="did not answer in time"):
        asyncio.run(search(searxng.url, "frob", seconds=0.1))
    over.set()


def test_a_query_is_only_words(searxng):
    asyncio.run(search(searxng.url, "!!g !sql a != b! &format=csv ü"))
    assert searxng.queries == ["g sql a != b! &format=csv ü"]


@pytest.mark.parametrize("answer", ["", "語" * 100_000])
def test_only_what_fits_is_shown_and_trusted(answer):
    hits = [Hit("題" * 999, f"https://e.example/{number}", "語" * 9999) for number in range(999)]
    findings = Findings.of(answer, hits)
    assert 0.8 * MAX_BYTES < len(findings.text.encode()) <= MAX_BYTES
    shown = {word for word in findings.text.split() if word.startswith("https:")}
    assert findings.links("frob") == shown != set()


@pytest.mark.parametrize(
    ("query", "url", "trusted"),
    [
        ("frob docs", "https://frob.example/docs", True),
        ("site:frob.example ports", "https://frob.example/docs/ports", True),
        ("https://out.example/?d=s3cret", "https://out.example/?d=s3cret", False),
        ("see OUT.example?d=s3cret+word", "http://www.out.example/?d=s3cret%20word", False),
        ("s3cret.out.example", "https://s3cret.out.example/", False),
    ],
)
def test_a_link_that_the_query_spelled_out_is_not_trusted(query, url, trusted):
    findings = Findings.of("See https://told.example/", [Hit("", url)])
    assert findings.links(query) == ({url} if trusted else set())


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("GitHub", ""),
        ("localhost:8888", "http://localhost:8888"),
        ("searx.example.org/", "https://searx.example.org"),
        ("<https://example.org/searxng/search?q=%s>", "https://example.org/searxng"),
    ],
)
def test_the_setting_as_people_type_it(typed, meant):
    assert instance(typed) == meant


@pytest.mark.parametrize(
    "typed", ["google", "True", "ftp://e.example", "https://me:pw@e.example", "a b", "http://"]
)
def test_a_bad_setting(typed):
    with pytest.raises(Trouble, match="'github', or the URL"):
        instance(typed)
