"""HTTP requests that end on time, and when told to. It imports requests, so import it late."""

import contextlib
import os
import re
import socket
import string
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests_hardened.ip_filter import InvalidIPAddress  # type: ignore[import-untyped]
from requests_hardened.ip_filter_adapter import IPFilterAdapter  # type: ignore[import-untyped]

from ..core.i18n import _

MAX_REDIRECTS = 5
READER_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; limnoria-copilot)",
    "Accept": "text/html, text/*;q=0.9, */*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
}

_CONNECT_SECONDS = 5.0
_REDIRECTS = (301, 302, 303, 307, 308)
_MIME = re.compile(r"[\w.+-]{1,40}/[\w.+-]{1,80}")
_CHARSET = re.compile(r"charset=[\"']?([\w-]{1,40})")


@dataclass(frozen=True)
class Response:
    """`read` gives at most so many more bytes of the body, counted after decompression."""

    status: int
    headers: Mapping[str, str]
    read: Callable[[int], bytes]

    @property
    def mime(self) -> str:
        declared = _MIME.match(self.headers.get("Content-Type", "").lower())
        return declared[0] if declared else "text/plain"

    @property
    def charset(self) -> str:
        declared = _CHARSET.search(self.headers.get("Content-Type", "").lower())
        return declared[1] if declared else ""

    def redirect(self, url: str) -> str:
        """Where it sends the one who asked for `url`, if anywhere."""
        if self.status not in _REDIRECTS or not (location := self.headers.get("Location")):
            return ""
        # http.client reads headers as Latin-1; this gives the server its own bytes back.
        return urljoin(url, quote(location.encode("latin-1"), safe=string.punctuation))


class NoResponse(Exception):
    """The message is a clause about the server, with neither its URL nor anything that it said."""

    def __init__(self, message: str, *, transient: bool = False) -> None:
        super().__init__(message)
        self.transient = transient


class Transport:
    """Makes one request at a time, from one thread; `abort` may come from any other.

    With `allow_hosts` it is for strangers' URLs: it uses no proxy, and only those hosts may be
    private. It never follows a redirect, keeps a cookie or reads netrc.
    """

    def __init__(self, *, allow_hosts: Collection[str] | None = None) -> None:
        self._allow_hosts = allow_hosts
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self._aborted = self._hung_up = False

    @contextlib.contextmanager
    def request(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        body: bytes = b"",
        *,
        seconds: float,
    ) -> Iterator[Response]:
        """Blocks, or raises NoResponse. `seconds` covers reading the body too."""
        self._hung_up = False
        # A socket's own timeout is for each read, so a slow drip would outlast it.
        timer = threading.Timer(seconds, self._hang_up)
        timer.daemon = True
        timer.start()
        try:
            headers = {"User-Agent": "limnoria-copilot", **headers}
            with self._send(requests.Request(method, url, headers, data=body), seconds) as sent:
                read = partial(sent.raw.read, decode_content=True)
                yield Response(sent.status_code, sent.headers, read)
            # After a hang-up, half a body can pass for a whole one.
            if self._hung_up:
                raise TimeoutError
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            raise _explain(TimeoutError() if self._hung_up else error) from None
        finally:
            timer.cancel()
            timer.join()
            self._hang_up()

    def abort(self) -> None:
        """Ends the request under way, and any later one."""
        self._aborted = True
        self._hang_up()

    def _send(self, unprepared: requests.Request, seconds: float) -> requests.Response:
        request = unprepared.prepare()
        # The prepared URL is the one that is connected to, however the original might be parsed.
        url = urlsplit(request.url or "")
        if url.scheme not in ("http", "https"):
            raise requests.exceptions.InvalidSchema
        adapter, proxies = _Adapter(), {}
        if self._allow_hosts is None:
            proxies = requests.utils.get_environ_proxies(url.geturl())
        elif url.hostname not in {host.lower().strip("[]") for host in self._allow_hosts}:
            adapter = _PublicAdapter(is_https_proto=url.scheme == "https")  # type: ignore[call-arg]
        adapter.connected = self._connected
        verify = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE") or True
        timeout = (min(seconds, _CONNECT_SECONDS), seconds)
        with contextlib.closing(adapter):
            return adapter.send(request, True, timeout, verify, proxies=proxies)

    def _connected(self, connection: socket.socket) -> None:
        with self._lock:
            # A copy, because TLS takes the original over.
            self._socket = connection.dup()
        if self._aborted or self._hung_up:
            self._hang_up()

    def _hang_up(self) -> None:
        with self._lock:
            self._hung_up = True
            if self._socket:
                with self._socket, contextlib.suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)
                self._socket = None


class _Adapter(HTTPAdapter):
    """Serves one request, with two things that requests lacks.

    It hands over the socket, so that another thread can hang up. And it shows urllib3, which logs
    every path, only "/": the real one is put in as the request is written.
    """

    connected: Callable[[socket.socket], None]

    def request_url(self, *args: Any, **kwargs: Any) -> str:
        self._target = super().request_url(*args, **kwargs)
        return "/"

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        adapter = self
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)

        class Connection(pool.ConnectionCls):
            # Private to urllib3, but `connect` returns only after the TLS handshake.
            def _new_conn(self) -> Any:
                adapter.connected(connection := super()._new_conn())
                return connection

            def putrequest(self, method: str, url: str, **options: bool) -> None:
                super().putrequest(method, adapter._target, **options)

        pool.ConnectionCls = Connection
        return pool


class _PublicAdapter(IPFilterAdapter, _Adapter):
    """Resolves the name once, checks the address, and connects to that address."""


def _explain(error: Exception) -> NoResponse:
    match error:
        case InvalidIPAddress():
            return NoResponse(_("it has a private address, and its host is not in web.allowHosts"))
        case TimeoutError() | requests.Timeout() | urllib3.exceptions.TimeoutError():
            return NoResponse(_("it did not answer in time"), transient=True)
        case requests.exceptions.SSLError():
            return NoResponse(_("its TLS certificate or handshake is not valid"))
        case ValueError():
            return NoResponse(_("its address is not an http:// or https:// URL"))
        case OSError():
            return NoResponse(_("it cannot be reached"), transient=True)
    return NoResponse(_("its answer was broken"), transient=True)
