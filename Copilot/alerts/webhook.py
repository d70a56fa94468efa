"""One POST to a webhook. It imports requests, so only background threads import it."""

import contextlib
import json
from dataclasses import dataclass

import urllib3

from ..core.i18n import _
from ..web.transport import NoResponse, Response, Transport
from .formats import Payload

SECONDS = 15.0


@dataclass(frozen=True)
class Miss:
    """Why a POST failed. `cause` holds neither the URL nor anything that the endpoint said."""

    cause: str
    transient: bool
    status: int = 0
    retry_after: float = 0


def post(transport: Transport, url: str, payload: Payload) -> Miss | None:
    try:
        with transport.request("POST", url, payload.headers, payload.body, seconds=SECONDS) as got:
            status, wait = got.status, _retry_after(got) if got.status == 429 else 0
    except NoResponse as error:
        return Miss(str(error), error.transient)
    if 200 <= status < 300:
        return None
    transient = status in (408, 429) or status >= 500
    return Miss(_("it answered HTTP %d") % status, transient, status, wait)


def _retry_after(response: Response) -> float:
    # Discord gives the exact wait in the body; the others use the header.
    with contextlib.suppress(ValueError, LookupError, TypeError):
        return float(json.loads(response.read(4096))["retry_after"])
    with contextlib.suppress(KeyError, urllib3.exceptions.InvalidHeader):
        return urllib3.Retry().parse_retry_after(response.headers["Retry-After"])
    return 0
