import subprocess
import sys

import pytest
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.knowledge.docs.citations import public_link
from limnoria_copilot.knowledge.docs.prefix import Prefix
from limnoria_copilot.knowledge.docs.sources import check

SITE = "https://x.test/docs"
GITHUB = "https://github.com/o/r"


@pytest.mark.parametrize(
    ("text", "source"),
    [
        (" /srv/my docs/ ", "/srv/my docs"),
        ("~/docs/./a.md", "~/docs/a.md"),
        ("<HTTPS://X.test:443/Docs/#top>", "https://x.test/Docs/"),
        ("www.x.test", "https://www.x.test/"),
        ("http://[::1]:8000", "http://[::1]:8000/"),
    ],
)
def test_a_source_has_one_spelling(text, source):
    assert check(text) == check(source) == source


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("/a\0b", "control"),
        ("docs", "full path"),
        ("docs.python.org/3/", "https://"),
        ("ftp://x.test/", "starts with"),
        ("git@github.com:o/r.git", "starts with"),
        ("https://", "needs a host"),
        ("https://x.test/a b", "space"),
        ("https://x.test:port/", "port"),
        ("https://me:hunter2@x.test/", "password"),
        ("https://x.test/?key=hunter2", "query"),
    ],
)
def test_a_bad_source_is_refused_with_its_cause(text, cause):
    with pytest.raises(Trouble, match=cause) as refusal:
        check(text)
    assert "hunter2" not in str(refusal.value)


def test_checking_a_setting_imports_nothing_heavy(tmp_path):
    program = (
        "import sys, limnoria_copilot.knowledge.docs.citations\n"
        "sys.exit(bool({'asyncio', 'requests', 'lxml', 'docutils'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("link", "base", "public"),
    [
        ("a/b.md#c", "", "a/b.md#c"),
        ("https://y.test/a.md#c", SITE, "https://y.test/a.md#c"),
        ("a/b.md#c--d", f"{GITHUB}/blob/main/docs/", f"{GITHUB}/blob/main/docs/a/b.md#c--d"),
        ("b.rst#c", f"{GITHUB}/tree/main", f"{GITHUB}/tree/main/b.rst#c"),
        ("README.md", f"{GITHUB}.git", f"{GITHUB}/blob/HEAD/README.md"),
        ("Home.md#c", f"{GITHUB}/wiki", f"{GITHUB}/wiki/Home#c"),
        ("b.md", "https://x.test/o/r/-/blob/main", "https://x.test/o/r/-/blob/main/b.md"),
        ("b.md", "https://x.test/o/r/src/branch/m", "https://x.test/o/r/src/branch/m/b.md"),
        ("a/b.rst#c", SITE, f"{SITE}/a/b.html#c"),
        ("b.rst.txt#c", SITE, f"{SITE}/b.html#c"),
        ("a/b.MD#été--x", SITE, f"{SITE}/a/b/#ete-x"),
        ("a/index.md#c", f"{SITE}/", f"{SITE}/a/#c"),
        ("README.md", SITE, f"{SITE}/"),
        ("reindex.md", SITE, f"{SITE}/reindex/"),
        ("a/b.md#c", f"{SITE}/index.html", f"{SITE}/a/b.html#c"),
        ("a/README.md", f"{SITE}/index.html", f"{SITE}/a/index.html"),
        ("a%20b.pdf#page=2", SITE, f"{SITE}/a%20b.pdf#page=2"),
        ("a/b.rst#c", SITE + "/{stem}/", f"{SITE}/a/b/#c"),
        ("a/b.md#c", SITE + "?file={path}", f"{SITE}?file=a/b.md#c"),
    ],
)
def test_a_files_public_link(link, base, public):
    assert public_link(link, base) == public


@pytest.mark.parametrize("source", [SITE, f"{SITE}/", f"{SITE}/index.html", f"{SITE}/llms.txt"])
@pytest.mark.parametrize(
    ("url", "page"),
    [
        (f"{SITE}/a.html?highlight=x#y", f"{SITE}/a.html"),
        ("http://X.test/docs/é b", f"{SITE}/%C3%A9%20b"),
        (f"{SITE}/credentials/", f"{SITE}/credentials/"),
        (f"{SITE}-old/a", ""),
        (f"{SITE}/../a", ""),
        (f"{SITE}/%2e%2e/a", ""),
        (f"{SITE}/a%2f..%2f..%2fb", ""),
        (f"{SITE}/a%5c..%5c..%5cb", ""),
        ("https://x.test:8443/docs/a", ""),
        ("https://x.test.y.test/docs/a", ""),
        ("https://x.test@y.test/docs/a", ""),
        ("https://y.test\\@x.test/docs/a", ""),
        ("file:///docs/a", ""),
        (f"{SITE}/_sources/a.rst.txt", ""),
        (f"{SITE}/server.key", ""),
        (f"{SITE}/a.PNG", ""),
    ],
)
def test_which_urls_are_pages_of_a_source(source, url, page):
    assert Prefix(source).page(url) == page
