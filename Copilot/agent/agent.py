"""The agent's event loop, and the conversations on it."""

import asyncio
import contextlib
import inspect
import logging
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from queue import SimpleQueue
from typing import Any

from ..core.i18n import _
from ..core.request import ConversationId, Person, Request, Route
from ..core.settings import RuntimeAddress
from ..runtime import signin
from ..runtime.connection import capture_sdk_log
from . import models
from .conversation import Conversation
from .doctor import Doctor
from .runner import Order
from .services import Services
from .shared import Shared

IDLE_SECONDS = 600.0
# Each connected session costs the runtime a thread, four descriptors and some memory.
MOST_SESSIONS = 48
TIDY_SECONDS = 60.0
_CLOSING_SECONDS = 1.0


class Agent:
    def __init__(self, services: Services) -> None:
        self.shared = Shared(services)
        self._conversations: dict[ConversationId, Conversation] = {}
        # Those that may have a session connected, least recently used first.
        self._warm: OrderedDict[Conversation, float] = OrderedDict()

    def conversation(self, place: ConversationId) -> Conversation:
        if place not in self._conversations:
            self._conversations[place] = Conversation(place, self.shared, self._rested)
        return self._conversations[place]

    def submit(self, request: Request) -> None:
        self.conversation(request.conversation).submit(request)

    def dismiss(self, where: Callable[[ConversationId], bool]) -> None:
        for place in filter(where, self._conversations):
            self._conversations[place].dismiss()

    def withdraw(self, person: Person) -> None:
        """Ends all that this person has asked for."""
        for conversation in self._conversations.values():
            conversation.stop(replace(person, op=False))

    async def show_models(self, request: Request, configured: list[str]) -> None:
        await models.show(self.shared, request, configured)

    async def choose_model(
        self, request: Request, name: str, switch: Callable[[str], None]
    ) -> None:
        await models.choose(self.shared, request, name, switch)

    async def examine(self, request: Request, route: Route, failures: int) -> None:
        await Doctor(self.shared, request, route).examine(failures)

    async def login(self, address: RuntimeAddress, route: Route, caveat: str) -> None:
        say = partial(self.shared.bridge.say, route)
        user = await signin.login(
            await self.shared.runtimes.get(address, say),
            lambda code, url: say(_("Open %s and enter the code %s") % (url, code)),
        )
        self._cool_all()
        say(f"{_('Signed in to GitHub as %s.') % user} {caveat}")

    async def logout(self, address: RuntimeAddress, route: Route) -> None:
        was_in = await signin.logout(await self.shared.runtimes.get(address))
        self._cool_all()
        self.shared.bridge.say(
            route, _("Signed out of GitHub.") if was_in else _("Nobody was signed in.")
        )

    def _cool_all(self) -> None:
        """So that each conversation's next request takes up a change of sign-in."""
        for conversation in self._conversations.values():
            conversation.cool()

    def run(self, order: Order) -> None:
        job, route = order
        try:
            work = job(self)
        except Exception as error:
            self._report(error, route)
        else:
            if inspect.isawaitable(work):
                self.shared.jobs.start(self._finish(work, route))

    async def _finish(self, work: Awaitable[None], route: Route | None) -> None:
        try:
            await work
        except Exception as error:
            self._report(error, route)

    def _report(self, error: Exception, route: Route | None) -> None:
        line = self.shared.services.explain(error)
        if route:
            self.shared.bridge.say(route, line)

    def _rested(self, conversation: Conversation, *, warm: bool) -> None:
        self._warm.pop(conversation, None)
        if warm:
            self._warm[conversation] = time.monotonic()
            while len(self._warm) > MOST_SESSIONS:
                self._warm.popitem(last=False)[0].cool()
        # A channel's is kept: it knows which lines the model has seen, and any plan that waits.
        elif not (conversation.place.channel or conversation.plan):
            self._conversations.pop(conversation.place, None)

    async def tidy(self) -> None:
        while True:
            self.shared.store.prune()
            await asyncio.sleep(TIDY_SECONDS)
            for conversation, used in list(self._warm.items()):
                if time.monotonic() - used > IDLE_SECONDS:
                    del self._warm[conversation]
                    conversation.cool()
            await self.shared.runtimes.retire_unused(IDLE_SECONDS)

    async def close(self, concluded: Callable[[], None]) -> None:
        workers = [worker for each in self._conversations.values() if (worker := each.close())]
        # One turn of the loop lets each worker say how its task ended.
        await asyncio.sleep(0)
        concluded()
        if workers:
            await asyncio.wait(workers, timeout=_CLOSING_SECONDS)
        self.shared.supervisor.close()
        await self.shared.runtimes.close()


def serve(
    services: Services,
    orders: SimpleQueue[Order | None],
    set_wake: Callable[[Callable[[], None]], None],
    concluded: Callable[[], None],
) -> None:
    """Runs orders until it meets None. `set_wake` is given the way to announce one."""

    def log_loop_error(_loop: object, context: dict[str, Any]) -> None:
        # Not the whole context, which quotes the arguments of a callback: people's words.
        services.log.write(logging.WARNING, f"In the event loop: {context.get('exception')!r}")

    async def main() -> None:
        loop, arrived = asyncio.get_running_loop(), asyncio.Event()
        loop.set_exception_handler(log_loop_error)

        def wake() -> None:
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(arrived.set)

        set_wake(wake)
        agent = Agent(services)
        agent.shared.jobs.start(agent.tidy())
        while True:
            while not orders.empty():
                if (order := orders.get()) is None:
                    await agent.close(concluded)
                    return
                agent.run(order)
            await arrived.wait()
            arrived.clear()

    release_log = capture_sdk_log(services.log)
    try:
        asyncio.run(main())
    except Exception as error:
        services.log.bug(error)
    finally:
        release_log()
