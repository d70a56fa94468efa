"""All that the agent can look up, for its event loop, which none of the work holds up."""

import asyncio
import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from ..core.background import Background, in_thread
from ..core.clock import Clock
from ..core.commands import POLITE
from ..core.errors import Trouble
from ..core.knowledge import MOST_BYTES, Note, Reference, Source
from ..core.log import Log
from ..core.request import ConversationId, Line, Request
from ..store.gaps import Gap
from ..store.state import Store
from ..text.plain import size
from .docs.library import Docs
from .docs.progress import Progress, State
from .finder import Finder
from .index import Index, load_model
from .index.query import parse
from .keeper import Keeper
from .questions import is_question_to_the_bot
from .recall import Recall

# Of notes, that every request is given. A search finds the rest.
_NOTE_BYTES = 1500
_NOTE_FRAME = 8
# "Remind me how" is a question.
_ERRAND = re.compile(
    POLITE
    + r"(?:remind \S+ (?:in|at|on|to|every|tomorrow|tonight|next)|tell \S+ when (?:s?he|they))\b",
    re.IGNORECASE,
)
# An answer starts without passages rather than wait longer for them.
_OFFER_SECONDS = 2.0
# A search goes on without the very latest rather than wait longer for an erasure to end.
_CATCH_UP_SECONDS = 2.0


class Library:
    def __init__(
        self,
        directory: Path,
        store: Store,
        private: tuple[Path, ...],
        clock: Clock,
        background: Background,
        log: Log,
        *,
        semantic: bool,
    ) -> None:
        self._store = store
        self._background = background
        self._log = log
        load = partial(load_model, directory / "models") if semantic else None
        self.index = index = Index(directory, semantic=load)
        self.recall = Recall(store.exchanges, store.optouts, self.follow)
        self.docs = Docs(index, clock, log, private)
        self._keeper = Keeper(index, store)
        self._finder = Finder(index, store, self.recall, log)
        self._lock = asyncio.Lock()
        self._next_round: asyncio.Task[Trouble | None] | None = None
        self._trouble = ""

    def follow(self) -> None:
        """The store has changed."""
        self._round()

    async def catch_up(self) -> Trouble | None:
        """Returns once the index has followed the store, or with why it has not."""
        return await asyncio.shield(self._round())

    async def offer(self, request: Request, known: Collection[str]) -> list[Reference]:
        """What matches a request so well that it goes along unasked. It never fails."""
        search = partial(self._finder.search, most_bytes=MOST_BYTES, strong=True, known=known)
        try:
            if _ERRAND.match(request.text) or (query := parse(request.text)).small_talk:
                return []
            async with asyncio.timeout(_OFFER_SECONDS):
                return await in_thread(search, request, query, tuple(Source))
        except Trouble as trouble:
            self._report(trouble)
        except TimeoutError:
            self._log.warning("A search took too long, so a request went without passages.")
        except Exception as error:
            self._log.bug(error)
        return []

    async def sure_of(self, request: Request) -> list[Reference]:
        """The docs and notes that match a question well enough to answer it unasked."""
        search = partial(self._finder.search, most_bytes=MOST_BYTES, sure=True)
        return await in_thread(search, request, request.text, (Source.DOCS, Source.NOTES))

    def gap(self, request: Request) -> Gap | None:
        """The request as the owner would see it, if the docs turn out to have no answer."""
        known = request.knowledge[0] if request.knowledge else None
        is_kept = known and known.has_history and (known.docs or known.factoids)
        if not is_kept or not is_question_to_the_bot(request.text) or self.is_reading(request):
            return None
        query = parse(request.text)
        if query.small_talk or query.recalls or not query.subjects:
            return None
        return Gap(request.at, request.text, query.subjects, request.keys)

    def keep(self, conversation: ConversationId, gap: Gap) -> None:
        self._store.gaps.add(conversation, gap)

    async def search(
        self, request: Request, query: str, source: Source | None = None, since: float = 0
    ) -> list[Reference]:
        await asyncio.wait([self._round()], timeout=_CATCH_UP_SECONDS)
        sources = [source] if source else list(Source)
        search = partial(self._finder.search, most_bytes=MOST_BYTES, since=since)
        return await in_thread(search, request, query, sources)

    async def lines(self, request: Request, channel: str, most: int) -> list[Line]:
        """None if the index fails, as the latest are at hand without it."""
        await asyncio.wait([self._round()], timeout=_CATCH_UP_SECONDS)
        try:
            return await in_thread(self._finder.lines, request, channel, most)
        except Trouble as trouble:
            self._report(trouble)
            return []

    def notes(self, request: Request) -> Iterator[tuple[ConversationId, Note]]:
        return self._finder.notes(request)

    def first_notes(self, request: Request) -> list[tuple[ConversationId, Note]]:
        kept, room = [], _NOTE_BYTES
        for where, note in self.notes(request):
            label = "" if where == request.conversation else where.channel
            if (room := room - size(label + note.text) - _NOTE_FRAME) < 0:
                break
            kept.append((where, note))
        return kept

    def is_reading(self, request: Request) -> bool:
        """Whether any of its docs are yet to be indexed whole."""
        return any(each.state is State.INDEXING for each in self._progress(request))

    def lacks_docs(self, request: Request) -> bool:
        """The same, or a fault has cut the first reading short."""
        return any(not each.checked for each in self._progress(request))

    def _progress(self, request: Request) -> list[Progress]:
        return [self.docs.progress(source) for each in request.knowledge for source in each.docs]

    def counts(self, request: Request) -> Counter[Source]:
        """Of the passages that the request can draw on. It blocks."""
        return self._finder.counts(request)

    async def close(self, seconds: float) -> None:
        """The lines that are on their way get so long to be saved."""
        await self.docs.close()
        if self._store.recordings.unsaved:
            await asyncio.wait([self._round()], timeout=seconds)
        await in_thread(self.index.close)

    def _round(self) -> asyncio.Task[Trouble | None]:
        self._next_round = self._next_round or self._background.start(self._catch_up())
        return self._next_round

    async def _catch_up(self) -> Trouble | None:
        async with self._lock:
            self._next_round = None
            try:
                await in_thread(self._keeper.catch_up)
            except Trouble as trouble:
                self._report(trouble)
                return trouble
        return None

    def _report(self, trouble: Trouble) -> None:
        if self._trouble != str(trouble):
            self._trouble = str(trouble)
            self._log.warning(f"{trouble} {trouble.detail}")
