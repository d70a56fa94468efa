import base64
import hashlib
import http.client
import re
import subprocess
import sys
import threading
from urllib.parse import urljoin

import pytest
from limnoria_copilot.core.page import Page
from limnoria_copilot.pages.server import PageServer
from supybot import httpserver

TOKEN = "s3cret-T0ken_x"
PATH = f"/copilot/{TOKEN}"
PAGE = Page("Why?", "**Because** <é>", (), 0)


@pytest.fixture
def server(monkeypatch):
    """Limnoria's real server, on loopback, which another plugin keeps alive."""
    handler = httpserver.SupyHTTPRequestHandler
    with httpserver.RealSupyHTTPServer(("127.0.0.1", 0), 4, handler) as real:
        real.hook("other", httpserver.SupyHTTPServerCallback())
        monkeypatch.setattr(httpserver, "http_servers", [real])
        threading.Thread(target=real.serve_forever, args=(0.005,)).start()
        yield real
        real.shutdown()


@pytest.fixture
def pages(server):
    pages = PageServer({TOKEN: PAGE}.get)
    pages.start()
    return pages


@pytest.fixture
def request_(server, pages):
    def send(path, method="GET"):
        connection = http.client.HTTPConnection(*server.server_address, timeout=10)
        connection.request(method, path)
        with connection.getresponse() as response:
            return response.status, response.headers, response.read().decode()

    return send


def test_a_page_is_served_and_links_to_its_raw_text(request_):
    status, headers, html = request_(PATH)
    assert (status, headers["Content-Type"]) == (200, "text/html; charset=utf-8")
    assert "<strong>Because</strong> &lt;é&gt;" in html
    status, headers, raw = request_(urljoin(PATH, re.search('href="(.*?)"', html)[1]))
    assert (status, headers["Content-Type"], raw) == (
        200,
        "text/plain; charset=utf-8",
        PAGE.markdown,
    )


def test_the_policy_allows_the_style_sheet_and_nothing_else(request_):
    _, headers, html = request_(PATH)
    sheet = re.search("(?s)<style>(.*)</style>", html)[1]
    digest = base64.b64encode(hashlib.sha256(sheet.encode()).digest()).decode()
    policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
    assert policy.pop("style-src") == f"'sha256-{digest}'"
    assert set(policy.values()) == {"'none'"}


@pytest.mark.parametrize("path", [PATH, f"{PATH}/raw", "/copilot/unknown"])
def test_every_response_is_kept_private(request_, path):
    _, headers, _ = request_(path)
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Referrer-Policy"] == "no-referrer"
    assert headers["Cache-Control"] == "no-store"
    assert "noindex" in headers["X-Robots-Tag"]


def test_head_gives_the_length_of_the_page(request_):
    status, headers, _ = request_(PATH, "HEAD")
    assert (status, int(headers["Content-Length"])) == (200, len(request_(PATH)[2].encode()))


@pytest.mark.parametrize(
    "path", ["/copilot", "/copilot/", "/copilot/unknown/raw", f"{PATH}/x", f"/copilot/../{TOKEN}"]
)
def test_anything_else_is_not_found(request_, path):
    assert request_(path)[0] == 404


def test_post_is_not_found(request_):
    assert request_(PATH, "POST")[0] == 404


def test_tokens_stay_out_of_the_log(request_, monkeypatch):
    logged = []
    monkeypatch.setattr(httpserver.log, "info", logged.append)
    request_(PATH)
    request_(f"{PATH}/typo")
    assert len(logged) == 2
    assert TOKEN not in "".join(logged)


def test_start_and_stop_can_be_repeated(pages, request_):
    pages.start()
    pages.stop()
    pages.stop()
    assert request_(PATH)[0] == 404
    pages.start()
    assert request_(PATH)[0] == 200


def test_importing_it_loads_no_renderer(tmp_path):
    script = tmp_path / "load.py"
    script.write_text("import sys, limnoria_copilot.pages.server; print(*sys.modules)")
    loaded = subprocess.check_output([sys.executable, script], cwd=tmp_path, text=True)
    assert not {"markdown_it", "pygments"} & set(loaded.split())
