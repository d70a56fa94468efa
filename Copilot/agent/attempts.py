"""The ways in which one request can be put to a model, tried in turn until one works."""

from dataclasses import dataclass, replace

from ..core.alert import Event
from ..core.failures import OUTAGES, Cause, Failure
from ..core.i18n import _
from ..core.protocols import Output
from ..core.request import Request
from ..core.settings import Access, Traits
from ..providers import remedies
from .models import Models

_LOST = (Cause.RUNTIME_GONE, Cause.SESSION_MISSING)
# With these, it is the history that the model cannot take.
_HISTORY = (Cause.ROLES_REFUSED, Cause.TOO_LONG, Cause.IMAGE_REFUSED)
# Assumed of a model that overflows without saying at what size.
_SMALL_WINDOW = 4096


@dataclass(frozen=True)
class Setup:
    access: Access
    traits: Traits
    # Move to a new session, with no more than this many characters of the old one. 0 stays.
    afresh: int = 0
    # Put the request alone, with nothing that would go along.
    bare: bool = False


class Attempts:
    def __init__(self, request: Request, models: Models, output: Output) -> None:
        # Once a tool has been called, the request must not be put from the start again.
        self.has_acted = False
        self.setup = Setup(request.access, Traits())
        self._request = request
        self._models = models
        self._output = output
        self._untried = models.in_order(request)
        # Traits that would explain the failures so far. They are stored once they have helped.
        self._guess = Traits()
        self._afresh = 0
        self._bare = False
        self._once: set[Cause] = set()

    @property
    def access(self) -> Access:
        return self._untried[0]

    async def prepare(self) -> Setup:
        self.setup = Setup(self.access, Traits())
        access = await self._models.resolve(
            self.access, coding=bool(self._request.settings.workspace)
        )
        traits = remedies.overlay(await self._models.traits(access), self._guess)
        self.setup, self._afresh = Setup(access, traits, self._afresh, self._bare), 0
        return self.setup

    def can_remedy(self, failure: Failure, *, begun: bool) -> bool:
        """`begun` tells whether the model may have seen the prompt."""
        if failure.cause in _LOST:
            return not begun and failure.cause not in self._once
        if failure.cause in OUTAGES:
            return len(self._untried) > 1
        return bool(
            self._room_afresh(failure) or self._can_strip(failure) or self._suspect(failure)
        )

    def remedy(self, failure: Failure) -> None:
        if failure.cause in OUTAGES:
            self._fall_back(failure)
        elif room := self._room_afresh(failure):
            self._afresh = room
            self._once.add(failure.cause)
            if failure.cause is Cause.TOO_LONG:
                self._models.learn(self.setup.access, Traits(window=failure.number or None))
                line = _("The history was too long for the model, so I keep only its end.")
                self._output.say(self._request.route, line)
        elif self._can_strip(failure):
            self._bare = True
        elif suspect := self._suspect(failure):
            self._guess = remedies.overlay(self._guess, suspect)
            if suspect.vision is False:
                self._output.say(self._request.route, _("This model can't see that image."))
        else:
            self._once.add(failure.cause)

    def worked(self, *, calls: bool, opens_in_reasoning: bool | None) -> None:
        """The model has replied."""
        access, traits = self.setup.access, self.setup.traits
        self.has_acted |= calls
        self._models.answered(self.access)
        found = Traits(
            tools=traits.tools is not False if access.overrides.tools is None else None,
            vision=self._guess.vision,
            opens_in_reasoning=traits.opens_in_reasoning or opens_in_reasoning,
            calls_tools=calls or None,
        )
        self._models.learn(
            access, remedies.worth_keeping(found, access, self._models.found(access))
        )

    def shortened(self, failure: Failure) -> Setup:
        return replace(self.setup, afresh=self._room(failure))

    async def diagnose(self, failure: Failure) -> Failure:
        """The truest cause that can be found for the failure that ends the task."""
        return await self._models.diagnose(failure, self.setup.access)

    def note_model(self, reported: str) -> None:
        # Other servers report a file's name, a dated version or anything else.
        access = self.setup.access
        self._models.publish(self._request, access.model if access.provider else reported)

    def _suspect(self, failure: Failure) -> Traits | None:
        access = self.setup.access
        again = self._models.is_doubted(access)
        return remedies.suspect(failure, access, self.setup.traits, again=again)

    def _room_afresh(self, failure: Failure) -> int:
        if failure.cause not in _HISTORY or failure.cause in self._once or self.has_acted:
            return 0
        if failure.cause is not Cause.TOO_LONG:
            return remedies.MOST_CARRIED
        room = self._room(failure)
        return room if len(self._request.text) < room else 0

    def _can_strip(self, failure: Failure) -> bool:
        """Digits, or a script that the model hardly knows, take a token for each character."""
        again = failure.cause is Cause.TOO_LONG and failure.cause in self._once
        return again and not (self._bare or self.has_acted)

    def _room(self, overflow: Failure) -> int:
        # A character for each token of the window fills about a third of it.
        window = overflow.number or self.setup.traits.window or _SMALL_WINDOW
        return min(window, remedies.MOST_CARRIED)

    def _fall_back(self, failure: Failure) -> None:
        failed = self._untried.pop(0)
        self._guess = Traits()
        if failed is self._request.access and self._models.failed(failed, failure):
            summary = _("%s The fallback answers until that is over.") % failure
            self._output.alert(self._request, Event.ERROR, summary)
