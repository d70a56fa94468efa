"""What a request may be told of its conversation's earlier exchanges."""

import re
import time
from collections.abc import Callable, Iterable

from ..core.audience import Voices
from ..core.exchange import Exchange
from ..core.request import Request, ThreadId
from ..policy.audience import excluding
from ..store.exchanges import Exchanges
from ..store.optouts import OptOuts
from ..store.threads import Record
from ..web.links import links_in

_MOST_RECENT = 4
# Of those, how many go along although they are neither the asker's nor of someone they name.
_MOST_OF_OTHERS = 2
# Some of those may be hidden from the request.
_MOST_LOOKED_AT = 12


class Recall:
    def __init__(self, exchanges: Exchanges, optouts: OptOuts, kept: Callable[[], object]) -> None:
        self._kept = kept
        self._exchanges = exchanges
        self._optouts = optouts

    def keep(self, request: Request, record: Record, steered: Iterable[str], answer: str) -> None:
        asker, further = request.asker, list(steered)
        exchange = Exchange(
            time.time(),
            asker.key,
            asker.nick,
            "\n".join([request.text, *further]),
            "\n".join([request.words, *further]),
            answer,
            record.session,
            record.guests,
            frozenset({request.keys}),
            record.audience or frozenset(),
        )
        self._exchanges.add(request.conversation, exchange)
        self._kept()

    def recent(self, request: Request, record: Record) -> list[Exchange]:
        """Oldest first: the last few that the thread has not had, after any summary of the rest."""
        # A job would take another one's change for a part of its own copy.
        if request.job or not request.conversation.channel:
            return []
        latest = self.readable(request, _MOST_LOOKED_AT, after=record.recalled)
        news = [each for each in latest if each.session != record.session or not each.session]
        asked = [each for each in news if each.nick]
        asked[_MOST_OF_OTHERS:] = [
            each for each in asked[_MOST_OF_OTHERS:] if _concerns(each, request)
        ]
        return [*asked[:_MOST_RECENT], *(each for each in news if not each.nick)][::-1]

    def readable(self, request: Request, most: int, *, after: int = 0) -> list[Exchange]:
        """Newest first."""
        latest = self._exchanges.latest(request.conversation, most, after=after)
        return [each for each in latest if self.may_read(request, each)]

    def ids_in(self, thread: ThreadId, session: str) -> set[int]:
        return self._exchanges.ids_in(thread.conversation, session) if session else set()

    def may_read(self, request: Request, exchange: Exchange) -> bool:
        if self.any_opted_out(exchange.voices):
            return False
        if exchange.guests and request.settings.permissions.approvers_only:
            return False
        # In private there is one reader, for whom all of it was read.
        return not (request.conversation.channel and excluding(exchange.audience, request.readers))

    def any_opted_out(self, voices: Voices) -> bool:
        return self._optouts.covers_any(voices)

    def has_link(self, request: Request, url: str) -> bool:
        """Whether a person gave this URL in an earlier request."""
        return any(
            url in links_in(each.words) and self.may_read(request, each)
            for each in self._exchanges.with_links(request.conversation)
        )


def _concerns(exchange: Exchange, request: Request) -> bool:
    named = re.search(rf"(?i)(?<!\w){re.escape(exchange.nick)}(?!\w)", request.text)
    return exchange.asker == request.asker.key or bool(named)
