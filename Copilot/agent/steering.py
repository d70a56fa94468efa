"""What the asker says while their task runs, and the author of the plan that it carries out."""

import asyncio
import re
from collections.abc import Callable

from ..core import events
from ..core.audience import Audience
from ..core.errors import Trouble
from ..core.request import Person, Request
from ..web.links import links_in
from .lifecycle import Lifecycle


class Steering:
    """`finish` is called with each request that needs no answer of its own."""

    def __init__(
        self,
        request: Request,
        life: Lifecycle,
        finish: Callable[[int], None],
        read: Callable[[Audience], None],
        changed: Callable[[], None],
    ) -> None:
        self._request = request
        self._life = life
        self._finish = finish
        self._read = read
        self._changed = changed
        # What the asker added that the model has acted on.
        self.heeded: list[str] = []
        # All whose words it has taken since the request, in that order.
        self.steerers: list[Person] = []
        self._words = [request.words]
        self._answer: asyncio.Future[str] | None = None
        # Not yet sent; sent to the session; and in the model call that is under way.
        self._unsent: list[Request] = []
        self._sent: list[Request] = []
        self._showing: list[Request] = []

    @property
    def awaits_answer(self) -> bool:
        return self._answer is not None

    @property
    def guest(self) -> Person | None:
        """The plan's author, once they have steered what runs with someone else's authority."""
        return next((each for each in self.steerers if not each.same_as(self._request.asker)), None)

    @property
    def askers(self) -> tuple[str, ...]:
        """The keys of those for whom approving its actions would be approving their own."""
        return (*self._request.askers, *(key for each in self.steerers for key in each.own_keys))

    def hear(self, request: Request) -> bool:
        """Returns whether it takes these words, as an answer or to steer by."""
        mine = self._request
        is_asker = request.asker.seat is mine.asker.seat
        if self._life.is_over or not (is_asker or mine.author in request.asker.own_keys):
            return False
        if request.job != mine.job:
            return False
        if not request.asker.typed or request.plan or request.words != request.text:
            return False
        if is_asker and self._answer and not self._answer.done():
            self._answer.set_result(request.text)
            self.heeded.append(request.text)
            self._finish(request.id)
        else:
            same_terms = (request.settings, request.access) == (mine.settings, mine.access)
            # In a task that nobody typed, their words would lose their authority.
            is_open = mine.asker.typed and same_terms and not mine.plan
            if not is_open or len(self._unsent) >= mine.settings.limits.queue:
                return False
            self._unsent.append(request)
        # The channel may have closed since the task began.
        self._read(request.audience)
        self._words.append(request.words)
        self.steerers.append(request.asker)
        return True

    def join(self, line: Request) -> bool:
        joined = self._unsent[-1].joined(line) if self._unsent else None
        if joined:
            self._unsent[-1] = joined
            self._words.append(line.words)
        return bool(joined)

    async def await_answer(self, ask: Callable[[], None], seconds: float) -> str | None:
        """The asker's next line after `ask`, or None if it does not come in time."""
        if self._answer:
            raise Trouble("Ask one question at a time.")
        answer = self._answer = asyncio.get_running_loop().create_future()
        self._changed()
        try:
            ask()
            await self._life.wait(answer, seconds)
        finally:
            self._answer = None
            self._changed()
        return None if answer.cancelled() else answer.result()

    def take(self) -> list[Request]:
        taken, self._unsent = self._unsent, []
        self._sent += taken
        return taken

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.StepStarted(agent=""):
                self._showing, self._sent = self._showing + self._sent, []
            case events.Reply(agent="", last=True):
                self.heed()

    def heed(self) -> None:
        """The model is acting on what it was shown, so that shares the fate of this task."""
        shown, self._showing = self._showing, []
        for request in shown:
            self.heeded.append(request.text)
            self._finish(request.id)

    def unheard(self) -> list[Request]:
        """Takes what the model has not replied to."""
        unheard = self._showing + self._sent + self._unsent
        self._showing, self._sent, self._unsent = [], [], []
        return unheard

    def has_link(self, url: str) -> bool:
        """Whether a person wrote this URL, so that fetching it can carry nothing out."""
        background = (line.text for line in self._request.backlog)
        return url in links_in("\n".join([*self._words, *background]))

    def has_named(self, name: str) -> bool:
        """Whether the asker has typed this nick, or this channel with or without its sign."""
        word = re.compile(rf"(?<![\w-]){re.escape(name.lstrip('#&'))}(?![\w-])", re.IGNORECASE)
        return self._request.asker.typed and any(map(word.search, self._words))
