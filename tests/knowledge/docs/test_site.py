import gzip
import threading
import zlib

import pytest
from harness import Site, wait_for

HOUR = 3600


def page(text, *links, validator="ETag"):
    anchors = "".join(f'<a href="{link}">go</a>' for link in links)
    body = f"<nav>{anchors}</nav><h1 id=top>Title</h1><p>{text}".encode()
    headers = {validator: f'"{zlib.crc32(body)}"'} if validator else {}
    return 200, {"Content-Type": "text/html", **headers}, body


def plain(text):
    return 200, {"Content-Type": "text/plain"}, text.encode()


def sitemap(site, *paths, tag="url"):
    entries = "".join(f"<{tag}><loc> {site.url}{path} </loc></{tag}>" for path in paths)
    body = f'<set xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</set>'
    return 200, {"Content-Type": "application/xml"}, body.encode()


def moved(target):
    return 301, {"Location": target}, b""


@pytest.fixture
def site(running):
    pages = {"/docs/": page("Home", "a", "b"), "/docs/a": page("A", "c")}
    return running(Site(pages | {"/docs/b": page("B"), "/docs/c": page("C")}))


@pytest.fixture
def docs(site):
    return f"{site.url}/docs/"


def test_links_are_followed_and_cited_with_their_anchors(library, site, docs):
    site.pages["/docs"] = moved("/docs/")
    site.pages["/docs/b"] = page("B", "index.html", "a?x=1#y", "broken", "logo.png")
    site.pages["/docs/index.html"] = site.pages["/docs/"]
    progress = library.read(source := docs.rstrip("/"))
    assert (progress.state, progress.unreadable) == ("ready", ())
    links = [each.link for each in library.passages(source)]
    assert links == [f"{docs}{name}#top" for name in ("", "a", "b", "c")]
    assert len(site.fetched) == len(set(site.fetched))
    library.later(source)
    assert library.index.written == []


def test_llms_txt_comes_before_the_sitemap(library, site, docs):
    site.pages["/docs/llms.txt"] = plain("# X\n- [A](a.html.md): a\n- [B](b)\n- [Lost](lost)")
    site.pages["/docs/a.html.md"] = plain("# Use it\nMarkdown.")
    site.pages["/docs/sitemap.xml"] = sitemap(site, "/docs/a", "/docs/c")
    progress = library.read(docs)
    assert [each.link for each in library.passages(docs)] == [
        f"{docs}a.html#use-it",
        f"{docs}b#top",
    ]
    assert progress.unreadable == ((f"{docs}lost", "the server answered with HTTP status 404"),)


def test_the_sitemap_comes_before_links_and_says_what_has_gone(library, site, docs):
    site.pages["/robots.txt"] = plain(f"Sitemap: {site.url}/maps.xml")
    site.pages["/maps.xml"] = sitemap(site, "/one.xml.gz", "/two.xml", tag="sitemap")
    site.pages["/one.xml.gz"] = 200, {}, gzip.compress(sitemap(site, "/docs/a", "/docs/b")[2])
    site.pages["/two.xml"] = sitemap(site, "/docs/", "/blog/")
    library.read(docs)
    assert library.texts(docs) == ["A", "B", "Home"]
    del site.pages["/two.xml"]
    assert library.later(docs).documents == 3
    site.pages["/two.xml"] = sitemap(site, "/blog/")
    assert library.later(docs).documents == 2
    assert "/blog/" not in site.fetched


def test_a_host_of_many_versions_gives_the_one_that_it_leads_to(library, site):
    site.pages |= {
        "/": moved("/en/latest/"),
        "/sitemap.xml": sitemap(site, "/en/latest/", "/en/1.0/"),
        "/en/latest/": page("New", "a", "../1.0/"),
        "/en/latest/a": page("A"),
        "/en/1.0/": page("Old"),
    }
    library.read(site.url)
    assert library.texts(site.url) == ["A", "New"]


def test_a_files_url_gives_that_file_alone(library, site, docs):
    site.pages["/docs/faq.md"] = plain("See [this](a).")
    library.read(f"{docs}faq.md")
    assert site.fetched == ["/robots.txt", "/docs/faq.md"]
    assert library.texts(f"{docs}faq.md") == ["See this."]


def test_nothing_leads_out_of_the_prefix_or_past_robots_txt(library, site, docs, running):
    other = running(Site({"/docs/": page("Other")}))
    elsewhere = f"{other.url}/docs/"
    site.pages |= {
        "/robots.txt": plain(f"User-agent: *\nDisallow: /*secret\nSitemap: {other.url}/s.xml"),
        "/docs/llms.txt": moved(elsewhere),
        "/docs/": page("Home", elsewhere, "../admin", "%2e%2e/admin", "a", "b", "c", "a-secret"),
        "/docs/a": moved(elsewhere),
        "/docs/b": moved("/admin"),
        "/docs/c": moved("/docs/a-secret"),
    }
    library.read(docs)
    assert library.texts(docs) == ["Home"]
    assert other.fetched == []
    assert not [path for path in site.fetched if "admin" in path or "secret" in path]


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({"/robots.txt": plain("User-agent: limnoria-copilot\nDisallow: /")}, "robots.txt forbids"),
        ({"/robots.txt": (503, {}, b"")}, "status 503"),
        ({"/docs/": moved("/manual/")}, "redirects outside"),
        ({"/docs/": moved("/docs/")}, "redirects too often"),
        ({"/docs/": (401, {}, b"")}, "status 401"),
        ({"/docs/": (429, {}, b"")}, "fewer requests"),
    ],
)
def test_a_site_that_cannot_be_read_says_why(library, site, docs, pages, cause):
    site.pages |= pages
    progress = library.read(docs)
    assert (progress.state, progress.documents) == ("failed", 0)
    assert cause in progress.trouble


def test_a_request_to_wait_is_followed(library, site, docs):
    site.pages["/docs/b"] = iter([(429, {"Retry-After": "0"}, b""), page("B")]).__next__
    assert library.read(docs).documents == 4


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified", None])
def test_only_what_changed_is_read_again(library, site, docs, validator):
    site.pages["/docs/a"] = page("A", "c", validator=validator)
    library.read(docs)
    site.sent.clear()
    site.pages |= {"/docs/c": page("New C", "d"), "/docs/d": page("D")}
    del site.pages["/docs/b"]
    library.later(docs)
    assert library.texts(docs) == ["A", "D", "Home", "New C"]
    assert library.index.written == [f"{docs}c", f"{docs}d"]
    assert ("/docs/a" in site.sent) == (validator is None)


@pytest.mark.parametrize(
    "answer", [(503, {}, b""), (404, {}, b""), (403, {}, b""), moved("/sorry"), page("Back soon")]
)
def test_a_site_that_is_down_loses_nothing(library, site, docs, answer):
    library.read(docs)
    pages, site.pages = site.pages, dict.fromkeys(site.pages, answer)
    assert library.later(docs).state == "failed"
    assert library.texts(docs) == ["A", "B", "C", "Home"]
    site.pages = pages
    assert library.later(docs, HOUR).state == "ready"


def test_a_site_that_stops_listening_loses_nothing(library):
    with Site({"/": page("Home")}) as site:
        library.read(site.url)
    assert "cannot be reached" in library.later(site.url).trouble
    assert library.texts(site.url) == ["Home"]


def test_a_site_that_starts_refusing_midway_loses_nothing(library, site, docs):
    library.read(docs)
    refusal = (403, {}, b"")
    home = iter([site.pages["/docs/"], refusal]).__next__
    site.pages = dict.fromkeys(site.pages, refusal) | {"/docs/": home}
    assert library.later(docs).state == "failed"
    assert library.texts(docs) == ["A", "B", "C", "Home"]


@pytest.mark.parametrize("answer", [(500, {}, b""), (200, {"Content-Length": 99}, b"Half")])
def test_a_page_that_fails_is_named_and_kept_with_those_behind_it(library, site, docs, answer):
    library.read(docs)
    site.pages["/docs/a"] = answer
    assert list(dict(library.later(docs).unreadable)) == [f"{docs}a"]
    assert library.texts(docs) == ["A", "B", "C", "Home"]


def test_a_restart_does_not_crawl_before_the_day_is_over(library, site, docs):
    first = library.read(docs)
    site.fetched.clear()
    library.later(docs, 20 * HOUR)
    library.restart()
    assert library.read(docs) == first
    library.later(docs, 3 * HOUR)
    assert site.fetched == []
    assert library.later(docs, HOUR).checked > first.checked


def test_closing_hangs_up_and_the_next_start_goes_on_from_there(library, site, docs):
    release = threading.Event()
    site.pages["/docs/b"] = lambda: release.wait() and page("B")
    library.want(docs)
    try:
        wait_for(lambda: "/docs/b" in site.fetched)
        library.restart()
        wait_for(lambda: "Copilot worker" not in [each.name for each in threading.enumerate()])
    finally:
        release.set()
    assert library.read(docs).documents == 4
    assert site.sent.count("/docs/a") == 1


@pytest.mark.parametrize(
    ("limits", "words"), [({"documents": 2}, "first 2 pages"), ({"crawl_bytes": 100}, "MB")]
)
def test_a_limit_ends_the_crawl_and_is_named(library, docs, limits, words):
    library.restart(**limits)
    progress = library.read(docs)
    assert (progress.state, progress.documents) == ("ready", 2)
    assert words in progress.limit


def test_a_crawl_that_was_cut_short_gets_further_the_next_day(library, docs):
    library.restart(crawl_bytes=100)
    library.read(docs)
    assert library.later(docs).documents == 4


def test_the_delay_in_robots_txt_counts_against_the_time_limit(library, site, docs):
    site.pages["/robots.txt"] = plain("User-agent: *\nCrawl-delay: 9000")
    assert "120 minutes" in library.read(docs).trouble
    assert site.fetched == ["/robots.txt"]
