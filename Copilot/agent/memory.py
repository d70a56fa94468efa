"""What a thread knows besides its session: who may see it, and what the model has yet to hear."""

from dataclasses import replace

from ..core.audience import ANYONE, Audience, Bound, Circle
from ..core.failures import Cause
from ..core.request import Request, ThreadId
from ..providers.remedies import MOST_CARRIED
from ..store.conversations import Conversations, Record
from ..store.optouts import OptOuts
from . import prompt
from .ending import Ending, Outcome

_MOST_OF_A_FAILURE = 2000
# Carried along, such a request would make the next one fail too.
_POISONOUS = (Cause.TOO_LONG, Cause.FILTERED, Cause.REFUSED)


class Memory:
    """A prompt counts as told only once the model has replied. Until then it can be taken back
    from the session, so that a failure leaves no two prompts in a row, and nothing twice."""

    def __init__(self, thread: ThreadId, records: Conversations, optouts: OptOuts) -> None:
        # For the model to see before its next step, or with the next request.
        self.notes: list[str] = []
        self.record = records.get(thread)
        self._thread = thread
        self._records = records
        self._optouts = optouts
        # The number of the last channel line that the model has seen.
        self._seen = 0
        # The last line and the notes of the prompt that is out, and whether one has been accepted.
        self._telling: tuple[int, list[str]] | None = None
        self._begun = False

    @property
    def audience(self) -> Audience:
        return self.record.audience or ANYONE

    def read(self, audience: Audience) -> None:
        """The thread is about to read something that only `audience` may see."""
        self.save(replace(self.record, audience=self.audience | audience))

    def assume_audience(self, request: Request) -> None:
        """A history whose audience was never recorded is taken to hold all that it could."""
        record, conversation = self.record, request.conversation
        if record.audience is None:
            allow = request.readers.allow
            equipment = filter(None, (record.workspace, request.settings.mcp_file))
            circles = {Circle(Bound.EQUIPMENT, name, allow) for name in equipment}
            if not conversation.channel:
                circles.add(Circle(Bound.PERSON, conversation.scope))
            self.read(frozenset(circles))

    def prompt(self, request: Request) -> str:
        """The request, with all that the model has not been told yet."""
        unseen = [line for line in request.backlog if line.number > self._seen]
        notes = list(dict.fromkeys(self.notes))
        self._telling = max([self._seen, *(line.number for line in unseen)]), notes
        background = [line for line in unseen if not self._optouts.covers(line.keys)]
        return prompt.message(request, background, self.record.summary, notes)

    def accepted(self, mark: str) -> None:
        self._begun = True
        self.save(replace(self.record, unanswered=mark))

    def heard(self) -> None:
        if self._telling:
            (self._seen, told), self._telling = self._telling, None
            self.notes[:] = [note for note in self.notes if note not in told]
            self.save(replace(self.record, summary="", unanswered=""))

    def conclude(self, request: Request, ending: Ending, answer: str) -> None:
        """Keeps, for the next prompt, an exchange that the session will not."""
        begun, unheard = self._begun, self._telling
        self._begun, self._telling = False, None
        if not begun or ending.outcome is Outcome.AMENDED:
            return
        answered = ending.outcome is Outcome.ANSWERED
        if not answered:
            self.notes.append(prompt.CUT_SHORT)
        if unheard and ending.cause not in _POISONOUS and not self._optouts.covers(request.keys):
            exchange = prompt.exchange(request, answer)[: None if answered else _MOST_OF_A_FAILURE]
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
        self.record = (
            replace(old, session="", summary=summary, unanswered="") if summary else Record()
        )
        self._records.retire(self._thread, old, self.record, doomed=doomed)

    def reload(self) -> None:
        """Takes up what the eraser has left."""
        self.record = self._records.get(self._thread)
        self.notes.clear()
