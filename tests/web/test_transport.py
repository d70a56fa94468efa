import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from limnoria_copilot.web.transport import NoResponse, Transport


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(10)
        yield server


@pytest.fixture
def start(listener):
    """Starts a GET, and gives its future and the server's end of its connection."""

    def start(transport, scheme="http", user="", headers=None, seconds=60):
        def get():
            url = f"{scheme}://{user}127.0.0.1:{listener.getsockname()[1]}/"
            with transport.request("GET", url, headers or {}, seconds=seconds) as response:
                return response.status, response.read(100)

        return pool.submit(get), listener.accept()[0]

    with ThreadPoolExecutor() as pool:
        yield start


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"headers": {"Authorization": "Bearer k"}}, b"Bearer k"), ({"user": "a:b@"}, b"Basic YTpi")],
)
def test_credentials_are_the_callers_and_never_netrcs(
    start, monkeypatch, tmp_path, options, expected
):
    (tmp_path / "netrc").write_text("default login bot password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    result, peer = start(Transport(), **options)
    with peer:
        assert b"Authorization: %s\r\n" % expected in peer.recv(4096)
        peer.sendall(b"HTTP/1.0 200 OK\r\n\r\nhello")
    assert result.result() == (200, b"hello")


def test_a_strangers_url_goes_through_no_proxy(start, listener, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{listener.getsockname()[1]}")
    monkeypatch.setenv("no_proxy", "example.invalid")
    _result, peer = start(Transport(allow_hosts=["127.0.0.1"]))
    with peer:
        assert peer.recv(4096).startswith(b"GET / ")


def test_a_body_that_the_time_limit_cut_does_not_pass_for_whole(start):
    result, peer = start(Transport(), seconds=0.2)
    with peer:
        peer.sendall(b"HTTP/1.0 200 OK\r\n\r\nhalf")
        with pytest.raises(NoResponse, match="in time"):
            result.result()


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_abort_ends_a_request_even_in_its_handshake(start, scheme):
    transport = Transport()
    result, peer = start(transport, scheme)
    with peer:
        assert peer.recv(4096)
        transport.abort()
        assert isinstance(result.exception(timeout=3), NoResponse)


def test_nothing_is_sent_after_abort(start):
    transport = Transport()
    transport.abort()
    result, peer = start(transport)
    with peer:
        assert peer.recv(4096) == b""
    assert isinstance(result.exception(), NoResponse)
