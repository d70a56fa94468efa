import asyncio
import contextlib
import datetime
import gzip
import itertools
import socket
import ssl
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from harness import wait_for
from harness.processes import command_line
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.web import extract
from limnoria_copilot.web import fetch as fetching
from limnoria_copilot.web.extract import MAX_MEMORY, MAX_TAGS
from limnoria_copilot.web.fetch import MAX_BYTES, MAX_CHARACTERS, MAX_REDIRECTS, Fetched, fetch

HOST = "127.0.0.1"
ENDLESS_TAG = b"<html><p %s>x</p>" % b" ".join(b"a%d=1" % n for n in range(280_000))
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


def read(url, allow_hosts=(HOST,), **options):
    return asyncio.run(fetch(url, allow_hosts=allow_hosts, **options))


def extractors():
    children = psutil.Process().children()
    return [child for child in children if extract.__file__ in command_line(child.pid)]


def workers():
    return [thread for thread in threading.enumerate() if thread.name == "Copilot worker"]


def pdf(*contents, filters=b""):
    """A document with a page for each content stream. Readers rebuild the missing index."""
    kids = b" ".join(b"%d 0 R" % (3 + 2 * page) for page in range(len(contents)))
    font = b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [b"<</Type/Catalog/Pages 2 0 R>>"]
    objects += [b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(contents))]
    for content in contents:
        objects += [
            b"<</Type/Page/Parent 2 0 R%s/Contents %d 0 R>>" % (font, len(objects) + 2),
            b"<</Length %d%s>>stream\n%s\nendstream" % (len(content), filters, content),
        ]
    numbered = b"".join(b"%d 0 obj%s endobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + numbered + b"trailer<</Root 1 0 R>>"


def drip():
    while not threading.Event().wait(0.01):
        yield b"x"


def printed(text):
    return b"BT /F 12 Tf 50 700 Td (%s) Tj ET\n" % text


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
        ({"mime": "application/zip"}, "application/zip"),
        ({"mime": "application/pdf", "body": b"%PDF-1.4 and no more"}, "damaged"),
        ({"body": b"%PDF-", "more": itertools.repeat(bytes(10**5))}, "too large"),
        ({"mime": "text/html", "body": b"<html><script>app()</script></html>"}, "no readable"),
        ({"mime": "text/html"}, "no readable"),
        ({"mime": "image/png", "more": itertools.repeat(bytes(10**5))}, "too large"),
        ({"body": b"not gzip", "headers": ["Content-Encoding: gzip"]}, "broken"),
    ],
)
def test_what_cannot_be_read_is_explained(site, reply, message):
    with pytest.raises(Trouble, match=message):
        read(site.serve(**reply), images=True)


@pytest.mark.parametrize("mime", ["text/html", "text/plain"])
@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ("Ça coûte 5 £ à Århus.", "latin-1", "ISO-8859-1"),
        ("“Naïve” costs 5 €.", "cp1252", '"latin1"'),
        ("Да, это так.", "koi8-r", "koi8-r"),
        ("日本語です。", "iso-2022-jp", "iso-2022-jp"),
        ("Ça va.", "utf-8", "iso-8859-1"),
        ("Ça va.", "utf-16", "nonsense"),
        ("Plain.", "ascii", "hex"),
    ],
)
def test_the_charset_in_the_header_counts_unless_it_is_plainly_wrong(
    site, mime, text, encoding, declared
):
    body = f"<p>{text}</p>" if mime == "text/html" else text
    assert read(site.serve(body.encode(encoding), f"{mime}; charset={declared}")).text == text


@pytest.mark.parametrize("mime", ["application/pdf", "application/octet-stream"])
def test_a_pdf_gives_its_text(site, mime):
    document = pdf(printed(b"Otters hold hands."), printed(b"The end."))
    assert read(site.serve(document, mime)).text == "Otters hold hands.\n\nThe end."


def test_a_long_log_gives_its_start_and_end_and_any_part_on_request(site):
    log = "".join(f"[{n}/900] Compiling module_{n}.c\n" for n in range(1, 900)) + "error: no ld"
    fetched = read(site.serve(log.encode()))
    half = MAX_CHARACTERS // 2
    gap = f"[Characters {half} to {len(log) - half} of {len(log)} are left out."
    assert fetched.excerpt().startswith(f"{log[:half]}\n{gap}")
    assert fetched.excerpt().endswith(log[-half:])
    onward = half + MAX_CHARACTERS
    assert fetched.excerpt(half).startswith(f"{log[half:onward]}\n[Characters {onward} to")
    assert fetched.excerpt(onward) == log[onward:]
    with pytest.raises(Trouble, match=f"has {len(log)} characters"):
        fetched.excerpt(len(log))


def test_endless_text_is_cut_and_says_so(site):
    line = "中文字\n"
    text = read(site.serve(more=itertools.repeat(line.encode() * 999))).excerpt()
    assert text.startswith(line * 999)
    assert text.endswith(f"{line}\n[Cut here: the rest is too large to read.]")


def test_a_page_of_too_many_tags_is_cut_and_says_so(site):
    html = f"<html><p>{PROSE}</p>{'<!-- -->' * MAX_TAGS}<p>The end.</p></html>"
    text = read(site.serve(html.encode(), "text/html")).excerpt()
    assert text.startswith(f"{PROSE.strip()}\n[Cut")


def test_the_cap_counts_bytes_after_decompression(site):
    bomb = gzip.compress(bytes(MAX_BYTES + 1))
    with pytest.raises(Trouble, match="too large"):
        read(site.serve(bomb, "image/png", headers=["Content-Encoding: gzip"]), images=True)


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_drip_cannot_outlast_the_time_limit(site, monkeypatch, start):
    url = site.serve()
    site.replies["/"] = itertools.chain([start], drip())
    monkeypatch.setattr(fetching, "MAX_SECONDS", 0.1)
    with pytest.raises(Trouble, match=r"within 0\.1 seconds|in time"):
        read(url)
    wait_for(lambda: not workers())


def test_the_time_limit_covers_extraction(site, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_SECONDS", 1)
    with pytest.raises(Trouble, match="within 1 seconds"):
        read(site.serve(ENDLESS_TAG, "text/html"))
    wait_for(lambda: not extractors() and not workers())


@pytest.mark.parametrize("stage", ["download", "extraction"])
def test_cancelling_ends_the_work(site, stage):
    over = threading.Event()
    stall = iter(over.wait, True) if stage == "download" else ()
    url = site.serve(ENDLESS_TAG, "text/html", more=stall)

    def under_way():
        return site.requests and (stall or extractors()[0].cpu_times().user > 0.5)

    async def cancel_midway():
        reading = asyncio.create_task(fetch(url, allow_hosts=[HOST]))
        await asyncio.to_thread(wait_for, under_way)
        reading.cancel()

    try:
        asyncio.run(cancel_midway())
        wait_for(lambda: not extractors() and not workers(), timeout=fetching.MAX_SECONDS / 3)
    finally:
        over.set()


def test_a_document_that_unpacks_beyond_the_memory_limit_is_refused(site):
    packer, mebibyte = zlib.compressobj(1), b" " * 2**20
    packed = b"".join(packer.compress(mebibyte) for _ in range(MAX_MEMORY // len(mebibyte)))
    packed += packer.compress(printed(b"Found.")) + packer.flush()
    with pytest.raises(Trouble, match="too complex"):
        read(site.serve(pdf(packed, filters=b"/Filter/FlateDecode"), "application/pdf"))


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
        read(site.serve(b"secret").replace(HOST, host), allow_hosts=["wiki.example"])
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
        read(url, allow_hosts=["wiki.example"])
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
        read("https://a.example/")
    assert not connections


def test_the_address_that_was_checked_is_the_one_connected_to(connections, monkeypatch):
    resolve_to(monkeypatch, "11.22.33.44", HOST)
    with pytest.raises(Trouble, match="cannot be reached"):
        read("http://a.example/")
    assert connections == [("11.22.33.44", 80)]


@pytest.mark.parametrize(
    "url", ["file:///a.txt", "ftp://a.example/", "data:,a", "", "http://", "http://[", "http://a:b"]
)
def test_only_http_urls_are_read(connections, url):
    with pytest.raises(Trouble, match="not an http"):
        read(url)
    assert not connections


def test_a_redirect_cannot_leave_http(site):
    with pytest.raises(Trouble, match="not an http"):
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
        read(url, allow_hosts=["LocalHost"])
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", certificate)
    assert read(url, allow_hosts=["LocalHost"]).text == "ok"
