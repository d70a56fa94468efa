"""A task as the plugin's tools see it."""

from collections.abc import Iterable
from typing import Literal

from ..core.alert import Event
from ..core.i18n import _
from ..core.protocols import Commands, Destination, Output, View
from ..core.request import Request, Route
from .attempts import Attempts
from .memory import Memory
from .speaker import Speaker
from .steering import Steering


class ToolContext:
    def __init__(
        self,
        request: Request,
        view: View,
        commands: Commands,
        *,
        attempts: Attempts,
        memory: Memory,
        speaker: Speaker,
        steering: Steering,
        output: Output,
    ) -> None:
        self.request = request
        self.view = view
        self.commands = commands
        # The runtime can change its history only between tasks.
        self.afterwards: set[Literal["compact", "clear"]] = set()
        self._attempts = attempts
        self._memory = memory
        self._speaker = speaker
        self._steering = steering
        self._output = output

    @property
    def sees_images(self) -> bool:
        return self._attempts.setup.traits.vision is not False

    def has_link(self, url: str) -> bool:
        return self._steering.has_link(url) or self._memory.has_link(self.request, url)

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
