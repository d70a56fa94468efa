"""What a thread knows besides its session: who may see it, and what the model has yet to hear."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..core.audience import ANYONE, Audience, Bound, Circle, Voices
from ..core.exchange import Exchange
from ..core.failures import Cause
from ..core.knowledge import Reference
from ..core.request import Line, Request, ThreadId
from ..knowledge.recall import Recall
from ..providers.remedies import MOST_CARRIED
from ..store.threads import Record, Threads
from ..web.links import links_in
from . import prompt
from .ending import Ending, Outcome

_MOST_OF_A_FAILURE = 2000
_MOST_LINKS = 50
# Carried along, such a request would make the next one fail too.
_POISONOUS = (Cause.TOO_LONG, Cause.FILTERED, Cause.REFUSED)


class _Telling(NamedTuple):
    """What the prompt that is out carries."""

    background: list[Line]
    notes: list[str]
    recalled: int
    passages: list[Reference]


def assumed_audience(record: Record, request: Request) -> Audience:
    """A history whose audience was never recorded is taken to hold all that it could."""
    conversation = request.conversation
    equipment = filter(None, (record.workspace, request.settings.mcp_file))
    circles = {Circle(Bound.EQUIPMENT, name, request.readers.allow) for name in equipment}
    if not conversation.channel:
        circles.add(Circle(Bound.PERSON, conversation.scope))
    return request.audience | circles


class Memory:
    """A prompt counts as told only once the model has replied. Until then it can be taken back
    from the session, so that a failure leaves no two prompts in a row, and nothing twice."""

    def __init__(self, thread: ThreadId, records: Threads, recall: Recall) -> None:
        # For the model to see before its next step, or with the next request.
        self.notes: list[str] = []
        self.record = records.get(thread)
        self.keeps_exchanges = True
        self._thread = thread
        self._records = records
        self._recall = recall
        # The channel lines that the session holds, by number, and those of them with links.
        self._seen: set[int] = set()
        self._linking: list[str] = []
        # Those that a web search has shown it.
        self.found_links: set[str] = set()
        # The passages that it holds, which need not be given again.
        self.passages: dict[Reference, None] = {}
        self._telling: _Telling | None = None
        # Whether the session has accepted a prompt of the task in hand.
        self._begun = False

    @property
    def audience(self) -> Audience:
        return self.record.audience or ANYONE

    def read(self, audience: Audience) -> None:
        """The thread is about to read something that only `audience` may see."""
        self.save(replace(self.record, audience=self.audience | audience))

    def hold(self, passages: Sequence[Reference]) -> None:
        """The session is about to get these."""
        self._take_in(passages)
        self.save(self._holding(passages))

    def _holding(self, passages: Sequence[Reference]) -> Record:
        self.passages.update(dict.fromkeys(passages))
        new = dict.fromkeys(each.link for each in passages if each.link)
        links = (*(link for link in self.record.links if link not in new), *new)
        return replace(self.record, links=links[-_MOST_LINKS:])

    def hear(self, voices: Voices) -> None:
        """The thread is about to read these people's words, and must not outlast their consent."""
        self.save(replace(self.record, voices=self.record.voices | voices))

    def _take_in(self, texts: Sequence[Reference | Exchange]) -> None:
        self.read(ANYONE.union(*(each.audience for each in texts)))
        self.hear(frozenset().union(*(each.voices for each in texts)))

    def assume_audience(self, request: Request) -> None:
        if self.record.audience is None:
            self.read(assumed_audience(self.record, request))

    @property
    def holds_opted_out(self) -> bool:
        return self._recall.any_opted_out(self.record.voices)

    def prompt(self, request: Request, offered: Iterable[Reference], *, bare: bool) -> str:
        """The request, and unless it is to be `bare`, all that the model has not been told yet."""
        record, notes = self.record, list(dict.fromkeys(self.notes))
        exchanges = self._recall.recent(request, record)
        background = [
            line
            for line in request.backlog
            if line.number not in self._seen
            and not self._recall.any_opted_out(frozenset({line.keys}))
        ]
        recalled = exchanges[-1].id if exchanges else record.recalled
        at_hand = {each.id for each in exchanges} | self._recall.ids_in(
            self._thread, record.session
        )
        passages = [
            each for each in offered if each not in self.passages and each.exchange not in at_hand
        ]
        if bare:
            exchanges, background, passages = [], [], []
        self._telling = _Telling(background, notes, recalled, passages)
        self._take_in([*exchanges, *passages])
        self.read(request.holds)
        if request.conversation.channel:
            self.hear(frozenset({request.keys, *(line.keys for line in background)}))
        return prompt.message(
            request,
            summary="" if bare else record.summary,
            notes=notes,
            exchanges=exchanges,
            background=background,
            passages=passages,
        )

    def has_link(self, request: Request, url: str) -> bool:
        """Whether a person wrote this URL before the request."""
        texts = (request.settings.system_prompt, request.topic, *self._linking)
        return url in links_in("\n".join(texts)) or self._recall.has_link(request, url)

    def accepted(self, mark: str) -> None:
        self._begun = True
        self.save(replace(self.record, unanswered=mark))

    def heard(self) -> None:
        if told := self._telling:
            self._telling = None
            self._seen.update(line.number for line in told.background)
            self._linking += [line.text for line in told.background if links_in(line.text)]
            self.notes[:] = [note for note in self.notes if note not in told.notes]
            record = replace(self._holding(told.passages), summary="", unanswered="")
            self.save(replace(record, recalled=told.recalled, begun=True))

    def conclude(
        self, request: Request, ending: Ending, answer: str, steered: Iterable[str]
    ) -> None:
        """Stores the exchange, and keeps for the next prompt one that the session will not hold."""
        begun, unheard = self._begun, self._telling
        self._begun, self._telling = False, None
        if not begun or ending.outcome is Outcome.AMENDED:
            return
        answered = ending.outcome is Outcome.ANSWERED
        if not answered:
            self.notes.append(prompt.CUT_SHORT)
        elif self.keeps_exchanges:
            self._recall.keep(request, self.record, steered, answer)
        withdrawn = self._recall.any_opted_out(frozenset({request.keys}))
        if unheard and ending.cause not in _POISONOUS and not withdrawn:
            most = None if answered else _MOST_OF_A_FAILURE
            exchange = prompt.unanswered(request, answer)[:most]
            summary = f"{self.record.summary}\n{exchange}".strip()[-MOST_CARRIED:]
            self.save(replace(self.record, summary=summary))

    def take_notes(self) -> list[str]:
        notes = list(dict.fromkeys(self.notes))
        self.notes.clear()
        return notes

    def save(self, record: Record) -> None:
        if record != self.record or not self._records.saving:
            self.record = record
            self._records.put(self._thread, record)

    def leave_session(self, summary: str, *, doomed: bool) -> None:
        """Goes on from `summary` alone. With none, nothing is left that anyone may not see."""
        old = self.record
        self._seen.clear()
        self.passages.clear()
        self.found_links.clear()
        self.record = Record()
        if summary:
            # The session's own exchanges are in the summary.
            recalled = max({old.recalled, *self._recall.ids_in(self._thread, old.session)})
            self.record = replace(
                old, session="", summary=summary, unanswered="", recalled=recalled
            )
        self._records.retire(self._thread, old, self.record, doomed=doomed)

    def reload(self) -> None:
        """Takes up what is stored, after a change from outside."""
        self.record = self._records.get(self._thread)
        self.notes.clear()
        self._seen.clear()
        self._linking.clear()
        self.found_links.clear()
        self.passages.clear()
