"""What the main thread can have the agent do."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..core.audience import Audience
from ..core.background import Background
from ..core.clock import Clock
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.protocols import Commands, Output, View
from ..core.request import ConversationId, Person, Request, Route, ThreadId
from ..core.settings import RuntimeAddress, Webhook
from ..core.status import Board, Decision
from ..runtime.pool import Runtimes
from ..store.state import Store
from ..supervision.supervisor import Supervisor
from .assembly import Assembly
from .doctor import Doctor
from .listing import Listing
from .login import Login
from .models import Models
from .subscription import Subscription
from .sweeper import Sweeper
from .thread import Thread

IDLE_SECONDS = 600.0
# Each connected session costs the runtime a thread, four descriptors and some memory.
MOST_SESSIONS = 48
TIDY_SECONDS = 60.0
_CLOSING_SECONDS = 1.0


class Agent:
    def __init__(
        self,
        *,
        directory: Path,
        store: Store,
        board: Board,
        output: Output,
        view: View,
        commands: Commands,
        probe_webhook: Callable[[Webhook], None],
        clock: Clock,
        log: Log,
    ) -> None:
        self.background = background = Background(log)
        self._store = store
        self._output = output
        self._clock = clock
        self._runtimes = runtimes = Runtimes(directory, log, background)
        self._supervisor = Supervisor(log.logger)
        self._sweeper = Sweeper(store.conversations, runtimes, log)
        self._listing = Listing(runtimes, store.models, clock, log)
        self.login = Login(runtimes, output.say)
        subscription = Subscription(runtimes, store.usage, clock)
        models = Models(store.models, subscription, board, clock, background)
        self._assembly = Assembly(
            directory=directory,
            store=store,
            board=board,
            output=output,
            view=view,
            commands=commands,
            runtimes=runtimes,
            models=models,
            subscription=subscription,
            sweeper=self._sweeper,
            supervisor=self._supervisor,
            clock=clock,
            background=background,
            log=log,
        )
        self._doctor = partial(
            Doctor,
            rehearse=self._assembly.rehearse,
            runtimes=runtimes,
            models=models,
            listing=self._listing,
            probe_webhook=probe_webhook,
            log=log,
        )
        self._threads: dict[ThreadId, Thread] = {}
        # Those that have a session connected, least recently used first.
        self._warm: OrderedDict[Thread, float] = OrderedDict()
        self._tidy()

    def submit(self, request: Request) -> None:
        self._thread(request.thread).submit(request)

    def resume(self, request: Request) -> None:
        """A person has said to go on with a held task or a plan."""
        self._thread(request.thread).resume(request)

    def stop(self, conversation: ConversationId, person: Person) -> None:
        """Withdraws this person's requests. An op also ends the others' that are running."""
        for thread in self._threads_of(conversation.__eq__):
            thread.stop(
                running=lambda request: person.op or request.belongs_to(person),
                queued=lambda request: request.belongs_to(person),
            )

    def withdraw_opted_out(self) -> None:
        def opted_out(request: Request) -> bool:
            return self._store.optouts.covers(request.asker.keys)

        for thread in list(self._threads.values()):
            thread.stop(running=opted_out, queued=opted_out)

    def dismiss(self, where: Callable[[ConversationId], bool]) -> None:
        for thread in self._threads_of(where):
            thread.stop(running=lambda request: True, queued=lambda request: True)

    def decide(self, conversation: ConversationId, id_: str, decision: Decision) -> None:
        if not any(each.decide(id_, decision) for each in self._threads_of(conversation.__eq__)):
            raise Trouble(_("That is no longer waiting for a decision."))

    def note(self, thread: ThreadId, text: str, audience: Audience) -> None:
        self._thread(thread).note(text, audience)

    def compact(self, request: Request) -> None:
        self._thread(request.thread).compact(request)

    def clear(self, route: Route, runtime: RuntimeAddress, *, announce: bool = True) -> None:
        conversation = route.conversation

        async def erase() -> None:
            self._store.eraser.erase(conversation)
            if not await self._sweeper.sweep(runtime, conversation):
                raise Trouble(
                    _(
                        "I have forgotten this conversation, but its files are not all erased yet. "
                        "I will keep trying."
                    )
                )
            if announce:
                self._output.say(route, _("This conversation is erased."))

        self._thread(ThreadId(conversation)).clear(erase, route)

    async def show_models(self, request: Request, configured: list[str]) -> None:
        self._output.tell(request.route, await self._listing.lines(request.access, configured))

    async def choose_model(
        self, request: Request, name: str, switch: Callable[[str], None]
    ) -> None:
        switch(await self._listing.spelling(request.access, name))

    async def examine(self, request: Request, failures: int) -> None:
        await self._doctor(request, partial(self._output.say, request.route)).examine(failures)

    async def close(self, concluded: Callable[[], None]) -> None:
        self._next_tidy.cancel()
        workers = [worker for each in list(self._threads.values()) if (worker := each.close())]
        # Two turns of the loop let each task start, if it has not, and say how it ended.
        for _turn in range(2):
            await asyncio.sleep(0)
        concluded()
        if workers:
            await asyncio.wait(workers, timeout=_CLOSING_SECONDS)
        self._supervisor.close()
        await self._runtimes.close()

    def _thread(self, id_: ThreadId) -> Thread:
        if id_ not in self._threads:
            self._threads[id_] = self._assembly.thread(
                id_,
                rested=partial(self._rested, id_),
                erase=lambda request: self.clear(
                    request.route, request.access.runtime, announce=False
                ),
            )
        return self._threads[id_]

    def _threads_of(self, where: Callable[[ConversationId], bool]) -> list[Thread]:
        return [thread for id_, thread in self._threads.items() if where(id_.conversation)]

    def _rested(self, id_: ThreadId) -> None:
        thread = self._threads[id_]
        self._warm.pop(thread, None)
        if thread.connected:
            self._warm[thread] = self._clock.time()
            while len(self._warm) > MOST_SESSIONS:
                self._warm.popitem(last=False)[0].cool()
        # A channel's is kept, as it knows which lines the model has seen.
        elif not id_.conversation.channel:
            del self._threads[id_]

    def _tidy(self) -> None:
        now = self._clock.time()
        self._next_tidy = self._clock.call_at(now + TIDY_SECONDS, self._tidy)
        for thread, used in list(self._warm.items()):
            if now - used > IDLE_SECONDS:
                del self._warm[thread]
                thread.cool()
        self._store.prune()
        self.background.start(self._sweeper.sweep())
        self.background.start(self._runtimes.retire_unused(IDLE_SECONDS))
