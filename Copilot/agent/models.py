"""Which model answers, and what it can do."""

import asyncio
import time
from collections.abc import Hashable
from dataclasses import replace

from ..core.background import Background, in_thread
from ..core.clock import Clock
from ..core.failures import Cause, Failure
from ..core.request import Request
from ..core.settings import Access, Traits
from ..core.status import Board
from ..providers import catalog, remedies
from ..providers.outages import Outages
from ..store.models import ModelFacts
from .subscription import Subscription

# For a server to say what its model can do: how long a first request waits, and how long it has.
_PATIENCE_SECONDS = 2.0
_LOADING_SECONDS = 120.0
_FRESH_SECONDS = 600.0


class Models:
    def __init__(
        self,
        facts: ModelFacts,
        subscription: Subscription,
        board: Board,
        clock: Clock,
        background: Background,
    ) -> None:
        self._facts = facts
        self._subscription = subscription
        self._board = board
        self._clock = clock
        self._background = background
        self._outages = Outages()
        self._asked: dict[tuple[str, str], tuple[float, asyncio.Task[None]]] = {}
        self._doubted: set[tuple[str, str]] = set()

    def in_order(self, request: Request) -> list[Access]:
        """The first choice comes last while it rests."""
        if request.fallback is None:
            return [request.access]
        resting = self._outages.is_resting(_identity(request.access), self._clock.time())
        return [request.access, request.fallback][:: -1 if resting else 1]

    def failed(self, access: Access, failure: Failure) -> bool:
        """Returns whether this begins an outage."""
        lifts_in = failure.resets - time.time()
        return self._outages.failed(_identity(access), self._clock.time(), lifts_in=lifts_in)

    def answered(self, access: Access) -> None:
        self._outages.answered(_identity(access))
        if not remedies.is_vendor(access):
            self._ask_server(access)

    def publish(self, request: Request, name: str) -> None:
        conversation = request.conversation
        self._board.models[conversation.network, conversation.channel] = request.access.model, name

    async def resolve(self, access: Access, *, coding: bool) -> Access:
        """With the model named, unless that is left to GitHub."""
        if access.provider or access.model or coding:
            return access
        return await self._subscription.with_cheap_model(access)

    async def for_judging(self, access: Access, named: str) -> Access:
        if named or access.provider:
            return replace(access, model=named or access.model)
        return await self._subscription.with_cheap_model(access)

    async def diagnose(self, failure: Failure, access: Access) -> Failure:
        if failure.cause is Cause.REFUSED:
            self._doubted.add((access.source, access.model))
        return failure if access.provider else await self._subscription.diagnose(failure, access)

    async def traits(self, access: Access) -> Traits:
        if not access.provider:
            offer = self._subscription.offer(access)
            listed = Traits(vision=offer.vision, window=offer.window or None) if offer else Traits()
            return remedies.in_force(access, listed)
        if self._facts.traits(access.source, access.model) is None:
            await asyncio.wait([self._ask_server(access)], timeout=_PATIENCE_SECONDS)
        return remedies.in_force(access, self.found(access))

    def found(self, access: Access) -> Traits:
        return self._facts.traits(access.source, access.model) or Traits()

    def learn(self, access: Access, traits: Traits) -> None:
        found = remedies.overlay(self.found(access), traits)
        self._facts.put_traits(access.source, access.model, found)

    def is_doubted(self, access: Access) -> bool:
        """Whether it has refused a request without saying why."""
        return (access.source, access.model) in self._doubted

    async def start_over(self, access: Access) -> None:
        """Forgets what was found, so that the next request finds it anew."""
        self._facts.put_traits(access.source, access.model, Traits())
        self._doubted.add((access.source, access.model))
        self._asked.pop((access.source, access.model), None)
        await self._ask_server(access)

    def _ask_server(self, access: Access) -> asyncio.Task[None]:
        """At most once in a while. A server that is restarted may have another window."""
        key, now = (access.source, access.model), self._clock.time()
        if key not in self._asked or now - self._asked[key][0] > _FRESH_SECONDS:
            self._asked[key] = now, self._background.start(self._describe(access))
        return self._asked[key][1]

    async def _describe(self, access: Access) -> None:
        if access.provider:
            said = await in_thread(
                catalog.describe, access.provider, access.model, _LOADING_SECONDS
            )
            # What the model has done counts for more than what its server claims.
            claims = Traits(tools=said.tools, vision=said.vision)
            self.learn(
                access, remedies.overlay(claims, self.found(access), Traits(window=said.window))
            )


def _identity(access: Access) -> Hashable:
    return access.provider, access.github_token, access.model
