import json
import logging
import queue
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from limnoria_copilot.alerts import webhook
from limnoria_copilot.alerts.events import Alert
from limnoria_copilot.alerts.notifier import BACKOFF, LONGEST_WAIT, PACE, QUEUE_LENGTH, Notifier
from limnoria_copilot.core.alert import Event
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.core.settings import Webhook

PATH = "/hook/s3cret?wait=true"
HANG = "hang"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        reply = self.server.replies.pop(0) if self.server.replies else (204,)
        self.server.received.put((self.path, self.headers, body))
        if reply == HANG:
            self.server.released.wait(30)
            reply = (204,)
        status, headers, text = reply + ({}, "")[len(reply) - 1 :]
        lines = [f"HTTP/1.0 {status} X", *(f"{k}: {v}" for k, v in headers.items()), "", text]
        self.wfile.write("\r\n".join(lines).encode())


class Endpoint(ThreadingHTTPServer):
    def __init__(self, replies):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies = list(replies)
        self.received = queue.SimpleQueue()
        self.released = threading.Event()

    def handle_error(self, request, client_address):
        """The client hangs up on purpose."""

    def webhook(self, format="json"):
        return Webhook(f"http://127.0.0.1:{self.server_port}{PATH}", format)

    def next_summary(self):
        return json.loads(self.received.get(timeout=10)[2])["summary"]


@pytest.fixture
def endpoint():
    servers = []

    def start(*replies):
        servers.append(Endpoint(replies))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.released.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def waits():
    return []


@pytest.fixture
def notifier(waits, caplog):
    caplog.set_level(logging.DEBUG)
    notifier = Notifier(logging.getLogger("notifier"), wait=waits.append)
    yield notifier
    notifier.close()
    for record in caplog.get_records("call"):
        assert "s3cret" not in logging.Formatter().format(record)


@pytest.fixture
def refusing_url():
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unlistening.getsockname()[1]}{PATH}"


def alert(summary="one"):
    return Alert(Event.ERROR, "libera", "#dev", summary)


def threads():
    return [thread for thread in threading.enumerate() if thread.name == "Copilot notifier"]


def finish():
    for thread in threads():
        thread.join(10)
    assert not threads()


def test_an_alert_arrives_and_its_thread_ends(notifier, endpoint, caplog):
    server = endpoint()
    notifier.post(alert(), server.webhook("discord"))
    finish()
    path, headers, body = server.received.get_nowait()
    assert (path, headers["User-Agent"]) == (PATH, "limnoria-copilot")
    assert "one" in json.loads(body)["content"]
    assert '"POST / ' in caplog.text


def test_a_proxy_gets_the_whole_url(notifier, endpoint, monkeypatch, refusing_url):
    proxy = endpoint()
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.server_port}")
    monkeypatch.setenv("no_proxy", "example.invalid")
    notifier.probe(Webhook(refusing_url, "json"))
    assert proxy.received.get_nowait()[0] == refusing_url


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([(500,), (502,)], [*BACKOFF[:2], PACE]),
        ([(500,)] * 9, [*BACKOFF[:-1], PACE]),
        ([(429, {"Retry-After": "8"}, '{"retry_after": 7.5}')], [7.5, PACE]),
        ([(429, {"Retry-After": "8"}, "rate_limited")], [8, PACE]),
        ([(429, {"Retry-After": "soon"}, '{"retry_after": NaN}')], [BACKOFF[0], PACE]),
        ([(429, {"Retry-After": "99999"})], [LONGEST_WAIT, PACE]),
        ([(400, {}, PATH)], [PACE]),
        ([(307, {"Location": PATH})], [PACE]),
        ([(200, {"not a header\r\nA": "b"})], [PACE]),
    ],
)
def test_retries_are_bounded_and_honour_the_endpoint(notifier, endpoint, waits, replies, expected):
    server = endpoint(*replies)
    notifier.post(alert(), server.webhook())
    finish()
    assert waits == expected
    assert server.received.qsize() == len(expected)


def test_an_unreachable_endpoint_is_logged_without_its_url(notifier, refusing_url, caplog):
    notifier.post(alert(), Webhook(refusing_url, "json"))
    finish()
    assert "the webhook missed agent_error: it cannot be reached" in caplog.text


@pytest.mark.parametrize(("format", "attempts"), [("discord", 1), ("json", 2)])
def test_a_deleted_webhook_is_left_alone_until_a_probe_works(notifier, endpoint, format, attempts):
    server = endpoint((404,))
    for _ in range(2):
        notifier.post(alert(), server.webhook(format))
        finish()
    assert server.received.qsize() == attempts
    notifier.probe(server.webhook(format))
    notifier.post(alert(), server.webhook(format))
    finish()
    assert server.received.qsize() == attempts + 2


def test_a_dead_endpoint_holds_up_neither_another_nor_close(notifier, endpoint):
    dead, alive = endpoint(HANG), endpoint()
    notifier.post(alert(), dead.webhook())
    notifier.post(alert("unsent"), dead.webhook())
    assert dead.next_summary() == "one"
    notifier.post(alert("two"), alive.webhook())
    assert alive.next_summary() == "two"
    notifier.close()
    notifier.close()
    notifier.post(alert("late"), alive.webhook())
    assert not threads()
    assert dead.received.empty()


def test_close_ends_a_wait_between_attempts(endpoint):
    notifier = Notifier(logging.getLogger("notifier"))
    server = endpoint((429, {"Retry-After": "500"}))
    notifier.post(alert(), server.webhook())
    assert server.next_summary() == "one"
    notifier.close()
    assert not threads()


def test_a_full_queue_loses_its_oldest(notifier, endpoint, caplog):
    server = endpoint(HANG)
    notifier.post(alert(), server.webhook())
    server.next_summary()
    for number in range(QUEUE_LENGTH + 5):
        notifier.post(alert(str(number)), server.webhook())
    server.released.set()
    finish()
    assert server.received.qsize() == QUEUE_LENGTH
    assert server.next_summary() == "5"
    assert caplog.text.count("too far behind") == 1


def test_a_probe_names_the_cause_and_not_the_url(notifier, endpoint, refusing_url, monkeypatch):
    def cause(url):
        with pytest.raises(Trouble) as caught:
            notifier.probe(Webhook(url, "auto"))
        assert "s3cret" not in str(caught.value) + caught.value.detail
        assert caught.value.__context__ is None
        return str(caught.value)

    assert "HTTP 403" in cause(endpoint((403, {}, PATH)).webhook().url)
    assert "cannot be reached" in cause(refusing_url)
    assert "not an http" in cause("s3cret")
    assert "not an http" in cause("http://[s3cret")
    monkeypatch.setattr(webhook, "SECONDS", 0.01)
    assert "in time" in cause(endpoint(HANG).webhook().url)
