"""A task's use of the library. Whatever it hands the model, the thread is on record as holding."""

from collections.abc import Collection

from ..core.errors import Trouble
from ..core.knowledge import Note, Reference, Source
from ..core.request import Line, Request
from ..knowledge.citing import Citing, rests_on, sources
from ..knowledge.library import Library
from ..knowledge.notes import note_by
from ..store.notes import Notes
from ..text import passages
from ..web.links import links_in
from .memory import Memory


class References:
    def __init__(self, request: Request, library: Library, notes: Notes, memory: Memory) -> None:
        self._request = request
        self._library = library
        self._notes = notes
        self._memory = memory
        # What this task's answer may have drawn on.
        self.given: list[Reference] = []

    async def offer(self) -> list[Reference]:
        """The passages that go along with the request."""
        request = self._request
        known = {line.text for line in request.backlog}
        known.update(note.text for _where, note in self._library.first_notes(request))
        self.given = passages.fitting(await self._library.offer(request, known), links=False)
        return self.given

    async def search(self, query: str, source: Source | None, since: float) -> str:
        is_partial = source in (None, Source.DOCS) and self._library.lacks_docs(self._request)
        found = await self._library.search(self._request, query, source, since)
        found = passages.fitting(found, links=True)
        self.given = [*found, *self.given]
        self._memory.hold(found)
        shown = passages.shown(found, links=True)
        if is_partial:
            return f"Some docs are not indexed yet.\n{shown or 'Nothing matches so far.'}"
        return shown

    def citing(self) -> Citing:
        """For one reply. Only docs have tags, which a session may hold from before a restart."""
        has_docs = any(each.docs or each.factoids for each in self._request.knowledge)
        return Citing(has_tags=has_docs or bool(self._memory.record.links))

    def conclude(self, citing: Citing, answer: str, tools: Collection[str]) -> str:
        """Returns the sources that an answer ends with. One that has drawn on nothing, not even
        on `tools`, shows a gap in the docs."""
        request, library = self._request, self._library
        earlier = (Reference(Source.DOCS, "", "", link) for link in self._memory.record.links)
        used = citing.used(answer, request.text, self.given, earlier)
        # An earlier answer that is repeated may have had no source either.
        has_source = any(not each.exchange for each in used) or set(tools) - {"search"}
        if not has_source and (gap := library.gap(request)):
            notes = (note.text for _where, note in library.notes(request))
            if not any(rests_on(answer, request.text, each) for each in notes):
                library.keep(request.conversation, gap)
        return sources(used, answer)

    async def lines(self, channel: str, most: int) -> list[Line]:
        name = channel.lower() or self._request.conversation.channel
        if not any(each.has_history and each.channel == name for each in self._request.knowledge):
            return []
        return await self._library.lines(self._request, name, most)

    def has_link(self, url: str) -> bool:
        """Whether a note has this URL. A person has written it there, or said yes to it."""
        notes = self._library.notes(self._request)
        return any(url in links_in(note.text) for _where, note in notes)

    def note(self, number: int) -> Note:
        request = self._request
        for where, note in self._library.notes(request):
            if (where, note.number) == (request.conversation, number):
                return note
        raise Trouble("This conversation has no note with that id.")

    def remember(self, text: str, *, own: bool) -> Note:
        """Unless the words are the asker's `own`, they may hold anything that the thread does."""
        request = self._request
        audience = request.audience if own else self._memory.audience
        note = self._notes.add(request.conversation, note_by(request.asker, text, audience))
        self._library.follow()
        return note

    def forget(self, number: int) -> None:
        self._notes.remove(self._request.conversation, number)
        self._library.follow()
