"""The model's script, and its record of requests."""

import contextlib
import json
import socket
import threading
import weakref
from collections import deque
from http.server import ThreadingHTTPServer
from urllib.parse import urlsplit

from ..waiting import TIMEOUT, wait_for
from .handler import Handler
from .replies import Fail


class Model:
    """A request gets its reply from the newest route that matches, else from the script, else
    from `default`. Any reply may be a function from the Request to a reply.

    `pages` maps a path such as "/props" to its JSON, a Fail, or a function from the posted JSON to
    either. `visits` has the path of every request, for whatever it was.
    """

    def __init__(self, default="OK."):
        self.default = default
        self.names = ["scripted"]  # for GET /models
        self.pages = {}
        self.visits = []
        self.requests = []
        self._script = deque()
        self._routes = []
        self._lock = threading.Lock()
        self._server = _Server(self)
        self.port = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"  # as Anthropic and Azure want it
        self.base_url = f"{self.url}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        """Queues replies, one for each request."""
        self._script.extend(replies)

    def when(self, condition, first, *rest):
        """Routes the requests that satisfy a predicate, or hold a substring in any message.
        They get these replies in order, and then the last one again and again."""
        with self._lock:
            self._routes.insert(0, (_predicate(condition), deque([first, *rest])))

    def wait(self, which=1, *, timeout=TIMEOUT):
        """The nth request, counting from 1, or the first that fits a predicate or substring."""

        def arrived():
            if isinstance(which, int):
                return self.requests[which - 1 : which]
            return list(filter(_predicate(which), self.requests))

        def explain():
            return f"no request {which!r} among {self.requests}"

        return wait_for(arrived, timeout=timeout, explain=explain)[0]

    def reply_to(self, request):
        with self._lock:
            reply = self._next(request)
            self.requests.append(request)
        return reply(request) if callable(reply) else reply

    def _next(self, request):
        for matches, replies in self._routes:
            if matches(request):
                return replies.popleft() if len(replies) > 1 else replies[0]
        return self._script.popleft() if self._script else self.default


class _Pages(Handler):
    def do_GET(self):
        self._serve(super().do_GET)

    def do_POST(self):
        self._serve(super().do_POST)

    def _serve(self, otherwise):
        model, path = self.server.model, urlsplit(self.path).path
        model.visits.append(path)
        if path not in model.pages:
            return otherwise()
        posted = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        page = model.pages[path]
        page = page(posted) if callable(page) else page
        return self._fail(page) if isinstance(page, Fail) else self._send(200, page)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, model):
        self.model = model
        self._clients = weakref.WeakSet()
        super().__init__(("127.0.0.1", 0), _Pages)

    def process_request(self, request, client_address):
        self._clients.add(request)
        super().process_request(request, client_address)

    def server_close(self):
        super().server_close()
        for client in list(self._clients):
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)


def _predicate(condition):
    return condition if callable(condition) else lambda request: condition in request.text
