"""A SearXNG on loopback, with the replies that its documentation and source give."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

JSON_OFF = 403, b"<!doctype html><title>403 Forbidden</title><h1>Forbidden</h1>"
LIMITED = 429, b"Too Many Requests"
BROKEN = 500, b'{"error": "search error"}'


def found(*results, **others):
    """A reply with each (title, url, content), and `others` such as answers or infoboxes."""
    usual = {"engine": "brave", "template": "default.html", "publishedDate": None, "score": 1.0}
    reply = {
        "query": "words",
        "results": [
            {"title": title, "url": url, "content": content, **usual}
            for title, url, content in results
        ],
        **{name: [] for name in ("answers", "corrections", "infoboxes", "suggestions")},
        "unresponsive_engines": [],
    }
    return 200, json.dumps(reply | others).encode()


class Searxng:
    """`reply` is a status and a body, or a function that gives them. It records `queries`."""

    def __init__(self):
        self.reply = found(("Frob 4.2", "https://frob.example/news", "Frob 4.2 is out."))
        self.queries = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.searxng = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        searxng = self.server.searxng
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        status, body = 404, b"Not Found"
        if self.path == "/search" and form["format"] == ["json"]:
            searxng.queries += form["q"]
            status, body = searxng.reply() if callable(searxng.reply) else searxng.reply
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass
