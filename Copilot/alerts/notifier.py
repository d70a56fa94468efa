"""Delivers alerts to webhooks in the background."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..core import late
from ..core.alert import Event
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.settings import Webhook
from .events import Alert
from .formats import format_of, render

if TYPE_CHECKING:
    from ..web.transport import Transport

QUEUE_LENGTH = 50
# Seconds to wait after each failed attempt; the alert is dropped after the last.
BACKOFF = (2.0, 10.0, 30.0, 0.0)
LONGEST_WAIT = 600.0
# Slack takes about one message a second.
PACE = 1.0
_CLOSING_SECONDS = 0.5


@dataclass
class _Lane:
    """One endpoint's queue and thread, so that a dead endpoint holds up only its own alerts."""

    thread: threading.Thread
    queue: deque[Alert] = field(default_factory=lambda: deque(maxlen=QUEUE_LENGTH))
    transport: "Transport | None" = None
    overflowed: bool = False


class Notifier:
    """Thread-safe. An endpoint has a thread only while it has alerts to receive."""

    def __init__(
        self, log: logging.Logger, *, wait: Callable[[float], object] | None = None
    ) -> None:
        self._log = log
        self._closed = threading.Event()
        self._wait = wait or self._closed.wait
        self._lock = threading.Lock()
        self._lanes: dict[Webhook, _Lane] = {}
        self._deleted: set[Webhook] = set()

    def post(self, alert: Alert, webhook: Webhook) -> None:
        """Queues the alert and returns at once. A full queue loses its oldest."""
        with self._lock:
            if self._closed.is_set() or webhook in self._deleted:
                return
            if not (lane := self._lanes.get(webhook)):
                thread = threading.Thread(
                    target=self._run, args=(webhook,), name="Copilot notifier", daemon=True
                )
                thread.start()
                lane = self._lanes[webhook] = _Lane(thread)
            if len(lane.queue) == QUEUE_LENGTH and not lane.overflowed:
                lane.overflowed = True
                self._log.warning("Copilot: the webhook is too far behind; dropping old alerts.")
            lane.queue.append(alert)

    def probe(self, webhook: Webhook) -> None:
        """Sends a test alert, once. Blocks, and raises Trouble if it is not taken."""
        with late.importing():
            from ..web.transport import Transport
            from .webhook import post

        alert = Alert(Event.COMPLETE, "", None, _("This is a test of the webhook."))
        if miss := post(Transport(), webhook.url, render(alert, format_of(webhook))):
            raise Trouble(
                _("The webhook failed: %s. Check plugins.Copilot.webhook.url and its format.")
                % miss.cause
            )
        with self._lock:
            self._deleted.discard(webhook)

    def close(self) -> None:
        """Drops what is unsent and ends the threads."""
        with self._lock:
            self._closed.set()
            lanes = list(self._lanes.values())
        for lane in lanes:
            if lane.transport:
                lane.transport.abort()
        # A thread that is still connecting cannot be interrupted; it ends by itself, unheard.
        deadline = time.monotonic() + _CLOSING_SECONDS
        for lane in lanes:
            lane.thread.join(max(0, deadline - time.monotonic()))

    def _run(self, webhook: Webhook) -> None:
        try:
            with late.importing():
                from ..web.transport import Transport
        except Trouble:
            return

        transport = Transport()
        while alert := self._take(webhook, transport):
            try:
                self._deliver(alert, webhook, transport)
            except Exception as error:
                # Not log.exception: Limnoria's dumps local variables, and the URL is one.
                self._log.error("Copilot: an alert was lost to %s.", type(error).__name__)

    def _take(self, webhook: Webhook, transport: "Transport") -> Alert | None:
        """The endpoint's next alert. If there is none, its lane is given up."""
        with self._lock:
            lane = self._lanes[webhook]
            if lane.queue and not self._closed.is_set() and webhook not in self._deleted:
                lane.transport = transport
                return lane.queue.popleft()
            del self._lanes[webhook]
            return None

    def _deliver(self, alert: Alert, webhook: Webhook, transport: "Transport") -> None:
        with late.importing():
            from .webhook import post

        format = format_of(webhook)
        payload = render(alert, format)
        for backoff in BACKOFF:
            miss = post(transport, webhook.url, payload)
            if not miss or not miss.transient:
                self._wait(PACE)
                break
            asked = miss.retry_after
            self._wait(max(PACE, min(asked, LONGEST_WAIT) if asked > 0 else backoff))
            if self._closed.is_set():
                return
        if not miss:
            return
        self._log.warning("Copilot: the webhook missed %s: %s.", alert.event.value, miss.cause)
        # From these two it means deleted for good; from others it may be a proxy restarting.
        if miss.status in (404, 410) and format in ("discord", "slack"):
            with self._lock:
                self._deleted.add(webhook)
            self._log.warning("Copilot: the webhook was deleted; set plugins.Copilot.webhook.url.")
