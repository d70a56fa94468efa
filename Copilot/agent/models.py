"""Which model answers, and what it can do."""

import time
from collections.abc import Hashable
from dataclasses import replace

from ..core.background import Background
from ..core.clock import Clock
from ..core.failures import Failure
from ..core.request import Request
from ..core.settings import Access, Traits
from ..core.status import Board
from ..providers import remedies
from ..providers.outages import Outages
from ..store.models import ModelFacts


class Models:
    def __init__(
        self, facts: ModelFacts, board: Board, clock: Clock, background: Background
    ) -> None:
        self._facts = facts
        self._board = board
        self._clock = clock
        self._background = background
        self._outages = Outages()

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

    def publish(self, request: Request, name: str, *, fallback: bool) -> None:
        conversation = request.conversation
        self._board.models[conversation.network, conversation.channel] = (
            request.access.model,
            name if fallback or not request.access.model else request.access.model,
        )

    async def resolve(self, access: Access, *, coding: bool) -> Access:
        return access

    async def for_judging(self, access: Access, named: str) -> Access:
        return replace(access, model=named or access.model)

    async def traits(self, access: Access) -> Traits:
        return remedies.in_force(access, self.found(access))

    def found(self, access: Access) -> Traits:
        return self._facts.traits(access.source, access.model) or Traits()

    def learn(self, access: Access, traits: Traits) -> None:
        found = remedies.overlay(self.found(access), traits)
        self._facts.put_traits(access.source, access.model, found)

    def forget(self, access: Access) -> None:
        self._facts.put_traits(access.source, access.model, Traits())


def _identity(access: Access) -> Hashable:
    return access.provider, access.github_token, access.model
