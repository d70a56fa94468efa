"""Searches what a request may draw on, and shows it nothing that it may not read."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

from ..core.audience import Audience, Readers
from ..core.errors import Trouble
from ..core.knowledge import Knowledge, Note, Reference, Source
from ..core.log import Log
from ..core.passage import Passage
from ..core.request import ConversationId, Line, Request
from ..policy.audience import excluding
from ..store.erasures import collection
from ..store.state import Store
from .docs.citations import public_link, published_at
from .docs.library import Docs
from .factoids import Factoids
from .index import Hit, Index
from .index.query import Query
from .keeper import DAY
from .recall import Recall

# Makes a hit of one collection ready to be read, or turns it down.
_Reader = Callable[[Hit], Reference | None]


class Finder:
    """It blocks, and any thread may use it."""

    def __init__(self, index: Index, store: Store, recall: Recall, log: Log) -> None:
        self._index = index
        self._store = store
        self._recall = recall
        self._log = log
        self._factoids = Factoids(index)

    def search(
        self,
        request: Request,
        query: str | Query,
        sources: Collection[Source],
        *,
        most_bytes: int,
        since: float = 0,
        strong: bool = False,
        sure: bool = False,
        known: Collection[str] = (),
    ) -> list[Reference]:
        """Best first. `known` are texts that the model has already."""
        erasing = {each.collection for each in self._store.erasures.pending()}
        readers: dict[str, _Reader] = {}
        for source, name, reader in self._collections(request, sources):
            if source in sources and name not in erasing:
                readers.setdefault(name, reader)

        def admit(passage: Passage) -> bool:
            return passage.text not in known and self._may_read(request, passage)

        hits = self._index.search(
            query,
            readers,
            since=since,
            most_bytes=most_bytes,
            admit=admit,
            strong=strong,
            sure=sure,
            # The earlier answers to a frequent question would crowd out the docs.
            only_best=[collection(Source.EXCHANGES, request.conversation)] if strong else (),
        )
        return [found for hit in hits if (found := readers[hit.collection](hit))]

    def notes(self, request: Request) -> Iterator[tuple[ConversationId, Note]]:
        """The conversation's own come first, and of each the newest."""
        return (
            (each, replace(note, audience=audience | note.audience))
            for each, audience in self._places(request)
            for note in reversed(self._store.notes.of(each))
            if self._may_read_note(request, each, note)
        )

    def lines(self, request: Request, channel: str, most: int) -> list[Line]:
        """The latest of a channel's history, oldest first."""
        conversation = ConversationId(request.conversation.network, channel)
        name = collection(Source.HISTORY, conversation)
        if any(each.collection == name for each in self._store.erasures.pending()):
            return []
        return [
            Line(number, each.at, each.speaker, each.text, each.keys)
            for number, each in enumerate(
                self._index.lines(name, self._oldest(conversation), most=most)
            )
            if self._may_read(request, each)
        ]

    def counts(self, request: Request) -> Counter[Source]:
        names = {name: source for source, name, _reader in self._collections(request, list(Source))}
        counts: Counter[Source] = Counter()
        for name, count in self._index.collections().items():
            if name in names:
                counts[names[name]] += count
        return counts

    def _collections(
        self, request: Request, sources: Collection[Source]
    ) -> Iterator[tuple[Source, str, _Reader]]:
        own = request.conversation
        exchange = partial(self._exchange, request)
        yield Source.EXCHANGES, collection(Source.EXCHANGES, own), exchange
        for each, audience in self._places(request):
            note = partial(self._note, request, each, audience)
            yield Source.NOTES, collection(Source.NOTES, each), note
        for known in request.knowledge:
            urls = published_at(known.docs, known.docs_url)
            for docs in known.docs:
                document = partial(_document, known, urls.get(docs, ""))
                yield Source.DOCS, Docs.collection(docs), document
            if known.factoids and Source.DOCS in sources:
                try:
                    self._factoids.refresh(known.factoids)
                except Trouble as trouble:
                    self._log.explain(trouble)
                yield Source.DOCS, Factoids.collection(known.factoids), partial(_factoid, known)
            if known.has_history:
                channel = ConversationId(own.network, known.channel)
                chat = partial(_chat, known, self._oldest(channel))
                yield Source.HISTORY, collection(Source.HISTORY, channel), chat

    def _places(self, request: Request) -> list[tuple[ConversationId, Audience]]:
        own = request.conversation
        others = {ConversationId(own.network, k.channel): k.audience for k in request.knowledge}
        shared = [(each, audience) for each, audience in others.items() if each.channel]
        return [(own, request.audience), *(each for each in shared if each[0] != own)]

    def _oldest(self, conversation: ConversationId) -> float:
        return time.time() - self._store.recordings.days.get(conversation, 0) * DAY

    def _may_read(self, request: Request, passage: Passage) -> bool:
        return not self._store.optouts.covers(passage.keys) and _is_for(request, passage.audience)

    def _may_read_note(self, request: Request, conversation: ConversationId, note: Note) -> bool:
        if request.settings.permissions.approvers_only and not note.by_approver:
            return False
        is_own = conversation == request.conversation and not conversation.channel
        is_for = is_own or _is_for(request, note.audience)
        return is_for and not self._store.optouts.covers(note.keys)

    def _exchange(self, request: Request, hit: Hit) -> Reference | None:
        exchange = self._store.exchanges.get(request.conversation, int(hit.name))
        # After a restored database, its id may be that of another.
        is_same = exchange and exchange.at == hit.passage.at
        if not (exchange and is_same and self._recall.may_read(request, exchange)):
            return None
        title = f"{_when(exchange.at)} " + (
            f"{exchange.nick} asked" if exchange.nick else "Summary"
        )
        found = Reference(Source.EXCHANGES, title, hit.passage.text, "", exchange.audience)
        return replace(found, voices=exchange.voices, exchange=exchange.id)

    def _note(
        self, request: Request, conversation: ConversationId, audience: Audience, hit: Hit
    ) -> Reference | None:
        note = self._store.notes.get(conversation, int(hit.name))
        if not (note and self._may_read_note(request, conversation, note)):
            return None
        where = "" if conversation == request.conversation else f" of {conversation.channel}"
        title, voices = f"Note {note.number}{where}", frozenset({note.keys})
        return Reference(Source.NOTES, title, note.text, "", audience | note.audience, voices)


def _is_for(request: Request, audience: Audience) -> bool:
    """Of a channel's words. What it said while closed is not for those who came once it opened."""
    closed = (each.audience for each in request.knowledge)
    # An approver in private is trusted with their own workspace, but not with a channel's.
    readers = request.readers if request.conversation.channel else Readers()
    return not excluding(audience, readers).difference(*closed)


def _document(known: Knowledge, url: str, hit: Hit) -> Reference:
    passage = hit.passage
    link = public_link(passage.link, url)
    return Reference(Source.DOCS, passage.title or hit.name, passage.text, link, known.audience)


def _factoid(known: Knowledge, hit: Hit) -> Reference:
    name = f"factoid {hit.name}"
    return Reference(Source.DOCS, hit.name, hit.passage.text, name, known.audience)


def _chat(known: Knowledge, oldest: float, hit: Hit) -> Reference | None:
    if not (lines := [each for each in hit.passages if each.at >= oldest]):
        return None
    return Reference(
        Source.HISTORY,
        f"{_when(lines[0].at)} in {known.channel}",
        "\n".join(f"<{each.speaker}> {' '.join(each.text.split())}" for each in lines),
        "",
        known.audience.union(*(each.audience for each in lines)),
        frozenset(each.keys for each in lines),
    )


def _when(at: float) -> str:
    return time.strftime("%a %Y-%m-%d %H:%M", time.gmtime(at))
