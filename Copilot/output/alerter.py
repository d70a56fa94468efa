"""Sends an alert to the alert channel and the webhook."""

from supybot import world

from ..alerts.events import Alert
from ..alerts.notifier import Notifier
from ..alerts.repeats import Repeats
from ..core.settings import Alerting
from ..irc.routes import channel_route
from .outbox import Outbox


class Alerter:
    def __init__(self, outbox: Outbox, notifier: Notifier) -> None:
        self._outbox = outbox
        self._notifier = notifier
        self._repeats = Repeats()

    def send(self, network: str, alerting: Alerting, alert: Alert) -> None:
        if not (alerting.channel or alerting.webhook):
            return
        admitted = self._repeats.admit(alert)
        if admitted is None:
            return
        if alerting.webhook and admitted.event in alerting.webhook_events:
            self._notifier.post(admitted, alerting.webhook)
        irc = world.getIrc(network)
        if irc and alerting.channel:
            self._outbox.say(channel_route(irc, alerting.channel), admitted.line())
