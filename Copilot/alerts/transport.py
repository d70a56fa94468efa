"""One POST to a webhook. It imports requests, so only background threads import it."""

import contextlib
import json
import socket
import threading
from dataclasses import dataclass
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter

from ..core.i18n import _
from .formats import Payload

TIMEOUT = (5, 10)


@dataclass(frozen=True)
class Failure:
    """Why a POST failed. `cause` holds neither the URL nor anything that the endpoint said."""

    cause: str
    transient: bool = False
    status: int = 0
    retry_after: float = 0


class Transport:
    """Posts from one thread; `abort` may come from any other."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self._aborted = False

    def post(self, url: str, payload: Payload) -> Failure | None:
        # The text of an exception may quote the URL, so only its type is used.
        try:
            with requests.Session() as session:
                for scheme in ("http://", "https://"):
                    session.mount(scheme, _Adapter(self))
                with session.post(
                    url,
                    data=payload.body,
                    headers={"User-Agent": "limnoria-copilot", **payload.headers},
                    timeout=TIMEOUT,
                    allow_redirects=False,
                    stream=True,
                ) as response:
                    return _failure(response)
        except requests.Timeout:
            return Failure(_("it did not answer in time"), transient=True)
        except requests.exceptions.SSLError:
            return Failure(_("the TLS handshake failed"))
        except ValueError:
            return Failure(_("its address is not an http:// or https:// URL"))
        except (OSError, urllib3.exceptions.HTTPError):
            return Failure(_("it cannot be reached"), transient=True)

    def abort(self) -> None:
        """Ends the POST under way, and any later one."""
        with self._lock:
            self._aborted = True
            self._hang_up()

    def connected(self, connection: socket.socket) -> None:
        with self._lock:
            self._socket = connection
            if self._aborted:
                self._hang_up()

    def _hang_up(self) -> None:
        if self._socket:
            # SSLSocket.shutdown would also drop the TLS state under the thread that reads.
            with contextlib.suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)


class _Adapter(HTTPAdapter):
    """Serves one request, with two things that requests lacks.

    It hands over the socket, so that unloading need not wait for a dead endpoint. And it shows
    urllib3, which logs every path, only "/": the real one is put in as the request is written.
    """

    def __init__(self, transport: Transport) -> None:
        super().__init__()
        self._transport = transport
        self._target = ""

    def request_url(self, *args: Any, **kwargs: Any) -> str:
        self._target = super().request_url(*args, **kwargs)
        return "/"

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        adapter = self
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)

        class Connection(pool.ConnectionCls):
            def connect(self) -> None:
                super().connect()
                adapter._transport.connected(self.sock)

            def putrequest(self, method: str, url: str, **options: bool) -> None:
                super().putrequest(method, adapter._target, **options)

        pool.ConnectionCls = Connection
        return pool


def _failure(response: requests.Response) -> Failure | None:
    status = response.status_code
    if 200 <= status < 300:
        return None
    cause = _("it answered HTTP %d") % status
    if status == 429:
        return Failure(cause, transient=True, status=status, retry_after=_retry_after(response))
    return Failure(cause, transient=status == 408 or status >= 500, status=status)


def _retry_after(response: requests.Response) -> float:
    # Discord gives the exact wait in the body; the others use the header.
    with contextlib.suppress(ValueError, LookupError, TypeError):
        return float(json.loads(response.raw.read(4096, decode_content=True))["retry_after"])
    with contextlib.suppress(KeyError, urllib3.exceptions.InvalidHeader):
        return urllib3.Retry().parse_retry_after(response.headers["Retry-After"])
    return 0
