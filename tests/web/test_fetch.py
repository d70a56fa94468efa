import contextlib
import datetime
import gzip
import itertools
import socket
import ssl
import threading
import types
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.web import fetch as fetching
from limnoria_copilot.web import transport
from limnoria_copilot.web.fetch import MAX_BYTES, MAX_CHARACTERS, MAX_REDIRECTS, Fetched, fetch

HOST = "127.0.0.1"
PROSE = "Le café est prêt, et la crème brûlée a été servie à côté de la fenêtre. " * 5


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        with contextlib.suppress(OSError):
            for chunk in self.server.replies[self.path]:
                self.wfile.write(chunk)


class Site(ThreadingHTTPServer):
    """Answers each path with the chunks that a test has put there."""

    def __init__(self):
        super().__init__((HOST, 0), Handler)
        self.replies, self.requests = {}, []

    def serve(self, body=b"", mime="text/plain", *, path="/", status=200, headers=(), more=()):
        head = "\r\n".join([f"HTTP/1.0 {status} X", f"Content-Type: {mime}", *headers, "", ""])
        self.replies[path] = itertools.chain([head.encode() + body], more)
        return f"http://{HOST}:{self.server_port}{path}"

    def redirect(self, location, path="/old", **options):
        return self.serve(path=path, status=302, headers=[f"Location: {location}"], **options)


@pytest.fixture
def site():
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def connections(monkeypatch):
    """The addresses that would have been connected to. No socket is opened."""
    attempts = []

    def record(address, *args, **kwargs):
        attempts.append(address)
        raise ConnectionRefusedError

    monkeypatch.setattr("urllib3.util.connection.create_connection", record)
    return attempts


def resolve_to(monkeypatch, *addresses):
    answers = iter(addresses)
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, port, **hints: [(socket.AF_INET, 0, 0, "", (next(answers), port))],
    )


def read(url, **options):
    return fetch(url, allow_hosts=[HOST], **options)


def test_a_page_gives_its_title_and_article(site):
    html = f"""<!doctype html><html><head><meta charset="utf-8"><title>Le\n menu</title>
        <script>tracker()</script></head><body><nav><a href="/">Accueil</a></nav>
        <article><p>{PROSE}</p></article></body></html>"""
    url = site.serve(html.encode(), "text/HTML; charset=utf-8")
    assert read(url) == Fetched(url, f"Le menu\n\n{PROSE.strip()}", None, "text/html")


def test_a_fragment_in_a_legacy_encoding_is_read(site):
    html = f'<meta charset="iso-8859-1"><p>{PROSE}</p>'
    assert read(site.serve(html.encode("latin-1"), "text/html")).text == PROSE.strip()


@pytest.mark.parametrize("mime", ["text/plain", "application/json", "application/ld+json", ""])
def test_text_is_exact(site, mime):
    text = '{\n  "é": "<b>中</b>"\n}\n'
    assert read(site.serve(text.encode(), mime)).text == text


def test_an_image_is_only_for_a_model_that_can_see(site):
    assert read(site.serve(b"\x89PNG", "image/png"), images=True).image == b"\x89PNG"
    with pytest.raises(Trouble, match="cannot see"):
        read(site.serve(b"\x89PNG", "image/png"))


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"status": 404}, "status 404"),
        ({"mime": "application/pdf"}, "application/pdf"),
        ({"mime": "text/html", "body": b"<html><script>app()</script></html>"}, "no readable"),
        ({"mime": "text/html"}, "no readable"),
        ({"mime": "image/png", "more": itertools.repeat(bytes(10**5))}, "too large"),
        ({"body": b"not gzip", "headers": ["Content-Encoding: gzip"]}, "broken"),
    ],
)
def test_what_cannot_be_read_is_explained(site, reply, message):
    with pytest.raises(Trouble, match=message):
        read(site.serve(**reply), images=True)


def test_endless_text_is_cut_and_says_so(site):
    line = "中文字\n"
    text = read(site.serve(more=itertools.repeat(line.encode() * 999))).text
    assert text.startswith(line * (MAX_CHARACTERS // len(line)) + "\n[Cut")


def test_a_page_of_too_many_tags_is_cut_and_says_so(site):
    html = f"<html><p>{PROSE}</p>{'<!-- -->' * fetching.MAX_TAGS}<p>The end.</p></html>"
    assert read(site.serve(html.encode(), "text/html")).text.startswith(f"{PROSE.strip()}\n[Cut")


def test_the_cap_counts_bytes_after_decompression(site):
    bomb = gzip.compress(bytes(MAX_BYTES + 1))
    with pytest.raises(Trouble, match="too large"):
        read(site.serve(bomb, "image/png", headers=["Content-Encoding: gzip"]), images=True)


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_drip_cannot_outlast_the_time_limit(site, monkeypatch, start):
    url = site.serve()
    site.replies["/"] = itertools.chain([start], itertools.repeat(b"x"))
    # Each read succeeds, and takes three seconds by this clock.
    clock = types.SimpleNamespace(monotonic=itertools.count(step=3).__next__)
    monkeypatch.setattr(fetching, "time", clock)
    monkeypatch.setattr(transport, "time", clock)
    with pytest.raises(Trouble, match="within 15 seconds"):
        read(url)


def test_a_redirect_is_followed_without_reading_its_body(site):
    url = site.serve(b"here", path="/caf%C3%A9")
    fetched = read(site.redirect("/café", more=itertools.repeat(bytes(10**5))))
    assert (fetched.url, fetched.text) == (url, "here")


def test_redirects_are_capped(site):
    urls = [site.redirect(f"/{hop + 1}", path=f"/{hop}") for hop in range(20)]
    with pytest.raises(Trouble, match="redirects"):
        read(urls[0])
    assert len(site.requests) == MAX_REDIRECTS + 1


@pytest.mark.parametrize("host", [HOST, "localhost", "2130706433", "127.1", "[::ffff:127.0.0.1]"])
def test_loopback_is_refused_however_it_is_spelled(site, host):
    with pytest.raises(Trouble, match="private address"):
        fetch(site.serve(b"secret").replace(HOST, host), allow_hosts=["wiki.example"])
    assert not site.requests


def test_each_hop_is_judged_by_itself(site):
    inner = site.serve(b"secret").replace(HOST, "localhost")
    with pytest.raises(Trouble, match="private address"):
        read(site.redirect(inner))
    assert [request.path for request in site.requests] == ["/old"]


@pytest.mark.parametrize("authority", ["wiki.example@{}", "{}\\@wiki.example", "{}#@wiki.example"])
def test_an_allowed_name_elsewhere_in_the_url_allows_nothing(site, authority):
    url = "http://" + authority.format(f"{HOST}:{site.server_port}")
    with pytest.raises(Trouble, match="private address"):
        fetch(url, allow_hosts=["wiki.example"])
    assert not site.requests


@pytest.mark.parametrize(
    "address",
    [
        *("10.1.2.3", "172.16.0.9", "192.168.7.7", "169.254.7.7", "100.64.0.9", "0.0.0.0"),
        *("224.0.0.9", "::1", "fe80::9", "fd12::9", "::ffff:10.1.2.3", "64:ff9b::a01:203"),
    ],
)
def test_a_name_that_resolves_to_a_private_address_is_refused(connections, monkeypatch, address):
    resolve_to(monkeypatch, address)
    with pytest.raises(Trouble, match="private address"):
        fetch("https://a.example/")
    assert not connections


def test_the_address_that_was_checked_is_the_one_connected_to(connections, monkeypatch):
    resolve_to(monkeypatch, "11.22.33.44", HOST)
    with pytest.raises(Trouble, match="could not be reached"):
        fetch("http://a.example/")
    assert connections == [("11.22.33.44", 80)]


@pytest.mark.parametrize(
    "url", ["file:///a.txt", "ftp://a.example/", "data:,a", "", "http://", "http://[", "http://a:b"]
)
def test_only_http_urls_are_read(connections, url):
    with pytest.raises(Trouble, match="valid http or https URL"):
        fetch(url)
    assert not connections


def test_a_redirect_cannot_leave_http(site):
    with pytest.raises(Trouble, match="valid http or https URL"):
        read(site.redirect("file:///a.txt"))


def test_no_credentials_or_cookies_are_sent(site, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login bot password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    site.serve(b"ok")
    read(site.serve(path="/old", status=302, headers=["Location: /", "Set-Cookie: a=b"]))
    sent = {name for request in site.requests for name in request.headers}
    assert sent == {"Host", "User-Agent", "Accept", "Accept-Encoding"}


def self_signed(path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=localhost")
    dates = datetime.datetime(2020, 1, 1), datetime.datetime(2120, 1, 1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + certificate.public_bytes(pem))
    return str(path)


def test_https_needs_a_trusted_certificate(site, monkeypatch, tmp_path):
    certificate = self_signed(tmp_path / "site.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    site.socket = context.wrap_socket(site.socket, server_side=True)
    url = site.serve(b"ok").replace(f"http://{HOST}", "https://localhost")
    with pytest.raises(Trouble, match="certificate"):
        fetch(url, allow_hosts=["LocalHost"])
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", certificate)
    assert fetch(url, allow_hosts=["LocalHost"]).text == "ok"
