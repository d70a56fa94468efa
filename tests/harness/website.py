"""A small web server on loopback: it records what is posted, and serves `pages`."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .waiting import wait_for


class Site:
    def __init__(self, pages=None):
        """`pages` maps a path to (status, headers, body), or to a function that gives them."""
        self.pages = pages or {}
        self.posts = []
        self.fetched = []
        # The paths whose body was sent, and not just "304 Not Modified".
        self.sent = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def alert(self, event):
        """The first JSON alert of that kind."""
        return wait_for(
            lambda: [post for post in self.posts if post["event"] == event],
            explain=lambda: self.posts,
        )[0]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.site.posts.append(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        self._respond(200, {}, b"")

    def do_GET(self):
        site = self.server.site
        site.fetched.append(self.path)
        page = site.pages.get(self.path, (404, {}, b""))
        status, headers, body = page() if callable(page) else page
        conditions = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
        if any(headers.get(name, "") == self.headers[asked] for name, asked in conditions.items()):
            status, body = 304, b""
        if status == 200:
            site.sent.append(self.path)
        with contextlib.suppress(ConnectionError):
            self._respond(status, headers, body)

    def _respond(self, status, headers, body):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
