"""What a GitHub account offers and has left, kept fresh without holding up an answer."""

import asyncio
import calendar
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import replace
from typing import Generic, TypeVar

from ..core.clock import Clock
from ..core.errors import Trouble
from ..core.failures import Cause, Failure
from ..core.settings import Access
from ..policy import budget
from ..providers.github import FALLBACK_CREDITS, Model, cheap_model, daily_credits
from ..runtime import github
from ..runtime.pool import Runtimes
from ..store.usage import Usage, today

_FRESH_SECONDS = 900.0
_DIAGNOSIS_SECONDS = 5.0

T = TypeVar("T")


class _Known(Generic[T]):
    """By account. Only the first asker waits; later ones get what is known while it is renewed."""

    def __init__(self, fetch: Callable[[Access], Awaitable[T]], clock: Clock) -> None:
        self._fetch = fetch
        self._clock = clock
        self._values: dict[Hashable, T] = {}
        self._fetches: dict[Hashable, tuple[float, asyncio.Task[T]]] = {}

    def peek(self, access: Access) -> T | None:
        return self._values.get(_account(access))

    async def get(self, access: Access) -> T:
        fetching, known = self.renew(access), self.peek(access)
        return await asyncio.shield(fetching) if known is None else known

    def renew(self, access: Access, *, older_than: float = _FRESH_SECONDS) -> asyncio.Task[T]:
        key, now = _account(access), self._clock.time()

        async def fetch() -> T:
            try:
                self._values[key] = await self._fetch(access)
            except BaseException:
                if key not in self._values:
                    self._fetches.pop(key, None)
                raise
            return self._values[key]

        if key not in self._fetches or now - self._fetches[key][0] >= older_than:
            task = asyncio.create_task(fetch())
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
            self._fetches[key] = now, task
        return self._fetches[key][1]


class Subscription:
    def __init__(self, runtimes: Runtimes, usage: Usage, clock: Clock) -> None:
        self._runtimes = runtimes
        self._usage = usage
        self._offers = _Known(self._fetch_offers, clock)
        self._allowances = _Known(self._fetch_allowance, clock)

    async def with_cheap_model(self, access: Access) -> Access:
        """Unchanged if GitHub lists none, which leaves the choice to GitHub."""
        offers = await self._offers.get(access)
        cheap = cheap_model(each for each in offers if access.effort in ("", *each.efforts))
        return replace(access, model=cheap.id) if cheap else access

    def offer(self, access: Access) -> Model | None:
        """What is known of the model, without waiting."""
        self._offers.renew(access)
        offers = self._offers.peek(access) or ()
        named = (
            each
            for each in offers
            if each.id == access.model or (each.default and not access.model)
        )
        return next(named, None)

    async def allowance(self, access: Access) -> float:
        """Today's credits for all but approvers."""
        self._allowances.renew(access)
        # A day's first request need not wait: it is admitted whatever the share is.
        if not self._usage.credits(budget.GUESTS):
            return FALLBACK_CREDITS
        try:
            return await self._allowances.get(access)
        except Trouble:
            return FALLBACK_CREDITS

    async def diagnose(self, failure: Failure, access: Access) -> Failure:
        """A failed model call leaves out GitHub's reason, and when the quota is renewed."""
        try:
            async with asyncio.timeout(_DIAGNOSIS_SECONDS):
                if failure.cause is Cause.OUT_OF_QUOTA:
                    runtime = await self._runtimes.get(access.runtime)
                    if reset := (await github.account(runtime, access)).reset:
                        failure.resets = calendar.timegm(reset.timetuple())
                elif failure.cause in (Cause.BAD_CREDENTIALS, Cause.UNKNOWN_MODEL):
                    offers = await asyncio.shield(self._offers.renew(access, older_than=0))
                    if any(each.id == access.model and not each.enabled for each in offers):
                        failure.cause = Cause.POLICY
        except Failure as reason:
            return reason if reason.status else failure
        except (Trouble, TimeoutError):
            pass
        return failure

    async def _fetch_offers(self, access: Access) -> list[Model]:
        return await github.models(await self._runtimes.get(access.runtime), access)

    async def _fetch_allowance(self, access: Access) -> float:
        spent = self._usage.credits(budget.TOTAL)
        account = await github.account(await self._runtimes.get(access.runtime), access)
        return daily_credits(account.credits_left, account.reset, spent, today())


def _account(access: Access) -> Hashable:
    return access.runtime, access.github_token
