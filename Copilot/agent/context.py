"""A task as the plugin's tools see it."""

import threading
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Literal

from ..core.alert import Event
from ..core.audience import Audience
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.job import Job
from ..core.protocols import Commands, Destination, Output, View
from ..core.request import Request, Route
from ..text.plain import size
from ..text.quoting import quoted
from .approvals import action_width, addressed
from .attempts import Attempts
from .memory import Memory
from .references import References
from .sessions import Notes
from .speaker import Speaker
from .steering import Steering
from .web import Web

_CONFIRM_SECONDS = 60


class ToolContext:
    def __init__(
        self,
        request: Request,
        view: View,
        commands: Commands,
        *,
        references: References,
        web: Web,
        attempts: Attempts,
        memory: Memory,
        speaker: Speaker,
        steering: Steering,
        output: Output,
        delegate: Callable[[Request], Awaitable[Job]],
        notes: Callable[[Request], Notes],
    ) -> None:
        self.request = request
        self.view = view
        self.commands = commands
        self.references = references
        self.web = web
        # The runtime can change its history only between tasks.
        self.afterwards: set[Literal["compact", "clear"]] = set()
        self._attempts = attempts
        self._memory = memory
        self._speaker = speaker
        self._steering = steering
        self._output = output
        self._delegate = delegate
        self._notes = notes

    @property
    def sees_images(self) -> bool:
        return self._attempts.setup.traits.vision is not False

    @property
    def has_heard_only_approvers(self) -> bool:
        request, settings = self.request, self.request.settings
        return settings.permissions.full or (
            self._memory.record.voices <= {request.keys}
            and not (request.topic or self._memory.passages)
            and settings.system_prompt == settings.jobs.system_prompt
            and all(note.by_approver for _where, note in self._notes(request))
        )

    async def delegate(self, job: Request) -> int:
        # Its text may draw on all that the thread has read.
        return (await self._delegate(replace(job, audience=self.audience))).id

    @property
    def audience(self) -> Audience:
        return self._memory.audience | self.request.audience

    def confirmed(self, words: str) -> None:
        self._speaker.confirmed(words)

    def has_link(self, url: str) -> bool:
        return (
            url in self._memory.found_links
            or self._steering.has_link(url)
            or self._memory.has_link(self.request, url)
            or self.references.has_link(url)
        )

    def send(self, to: Destination, markdown: str) -> None:
        self._speaker.send(to.route, to.nicks, markdown, to_asker=not to.elsewhere)

    def tell(self, route: Route, paragraphs: Iterable[str]) -> None:
        self._output.tell(route, paragraphs)

    async def ask(self, question: str, seconds: float) -> str | None:
        request = self.request

        def post() -> None:
            self._speaker.send(request.route, request.nicks, question, to_asker=False)
            self._output.alert(request, Event.QUESTION, _("The agent has a question."), question)

        return await self._steering.await_answer(post, seconds)

    async def confirm(self, question: str, text: str) -> str | None:
        route = self.request.route
        line = f"{addressed(self.request, _('%s Say yes or no') % question)} → {text}"
        if size(line) > action_width(route):
            raise Trouble("That is too long to be shown on one line. Shorten it.")
        shown = threading.Event()
        post = partial(self._output.act, route, line, shown)
        answer = await self._steering.await_answer(post, _CONFIRM_SECONDS)
        if answer and not shown.is_set():
            raise Trouble(
                "Nothing is changed, as the asker spoke before the question reached them. They "
                f"said:\n{quoted('>', answer)}"
            )
        return answer
