"""What the main thread can have the agent do."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from pathlib import Path

from ..core.background import Background
from ..core.clock import Clock
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.protocols import Commands, Output, View
from ..core.request import ConversationId, Request, Route, ThreadId
from ..core.settings import RuntimeAddress, Webhook
from ..core.status import Board, Decision
from ..knowledge.library import Library
from ..runtime.pool import Runtimes
from ..store.state import Store
from ..supervision.supervisor import Supervisor
from ..text import passages
from .assembly import Assembly
from .conversation import Conversation
from .doctor import Doctor
from .listing import Listing
from .login import Login
from .models import Models
from .subscription import Subscription
from .sweeper import Sweeper
from .thread import Thread

# After so long without a request a session is disconnected, and a thread in a channel ends.
IDLE_SECONDS = 600.0
THREAD_SECONDS = 1800.0
# Each connected session costs the runtime a thread, four descriptors and some memory.
MOST_SESSIONS = 48
TIDY_SECONDS = 60.0
_CLOSING_SECONDS = 1.0


class Agent:
    def __init__(
        self,
        *,
        directory: Path,
        private: tuple[Path, ...],
        semantic: bool,
        store: Store,
        board: Board,
        output: Output,
        view: View,
        commands: Commands,
        probe_webhook: Callable[[Webhook], None],
        clock: Clock,
        log: Log,
    ) -> None:
        self._log = log
        self._background = background = Background(log)
        self._store = store
        self._output = output
        self._clock = clock
        self._runtimes = runtimes = Runtimes(directory, log, background)
        self._supervisor = Supervisor(log.logger)
        self.library = Library(directory, store, private, clock, background, log, semantic=semantic)
        self._sweeper = Sweeper(store.threads, runtimes, log)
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
            library=self.library,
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
            library=self.library,
            probe_webhook=probe_webhook,
            log=log,
        )
        self._conversations: dict[ConversationId, Conversation] = {}
        # The threads that have a session connected, least recently used first.
        self._warm: OrderedDict[Thread, float] = OrderedDict()
        self._tidy()

    def submit(self, request: Request) -> None:
        self._conversation(request.conversation).submit(request)

    def amend(self, request: Request, addition: Request) -> None:
        self._thread(request.thread).amend(request, addition)

    def resume(self, request: Request) -> None:
        """A person has said to go on with a held task or a plan."""
        self._thread(request.thread).resume(request)

    def stop(self, conversation: ConversationId, which: Callable[[Request], bool]) -> None:
        for thread in self._threads_of(conversation.__eq__):
            thread.stop(running=which, queued=which)

    def withdraw_opted_out(self) -> None:
        def opted_out(request: Request) -> bool:
            return self._store.optouts.covers(request.keys)

        for thread in self._threads_of(lambda conversation: True):
            thread.stop(running=opted_out, queued=opted_out)
        self.library.follow()

    def dismiss(self, where: Callable[[ConversationId], bool]) -> None:
        for thread in self._threads_of(where):
            thread.stop(running=lambda request: True, queued=lambda request: True)

    def decide(self, conversation: ConversationId, id_: str, decision: Decision) -> None:
        if not any(each.decide(id_, decision) for each in self._threads_of(conversation.__eq__)):
            raise Trouble(_("That is no longer waiting for a decision."))

    def note(self, thread: ThreadId, text: str) -> None:
        """For a thread that is still at hand. A later one has no use for it."""
        conversation = self._conversations.get(thread.conversation)
        if conversation and thread in conversation.threads:
            conversation.threads[thread].note(text)

    def compact(self, request: Request, *, announce: bool = True) -> None:
        id_, route = request.conversation, request.route
        conversation = self._conversation(id_)

        def report(done: bool) -> None:
            line = _("The history is now a summary.") if done else _("There is nothing to compact.")
            self._output.say(route, line if announce else "")

        async def compact_channel() -> None:
            try:
                done = await self._assembly.sum_up(request)
            finally:
                conversation.compacting = None
            if done:
                self._end_threads(0, id_)
                for thread in list(conversation.threads.values()):
                    thread.end()
            report(done)

        if not id_.channel:
            conversation.thread(request.thread).compact(request, report)
        elif conversation.compacting is None:
            conversation.compacting = self.start(compact_channel(), route)

    def clear(self, route: Route, runtime: RuntimeAddress, *, announce: bool = True) -> None:
        conversation = route.conversation

        async def erase() -> None:
            self._store.eraser.erase(conversation)
            swept = await self._sweeper.sweep(runtime, conversation)
            if await self.library.catch_up() or not swept:
                raise Trouble(
                    _(
                        "I have forgotten this conversation, but its files are not all erased yet. "
                        "I will keep trying."
                    )
                )
            if announce:
                self._output.say(route, _erased(len(self._store.notes.of(conversation))))

        self.start(self._conversation(conversation).erase(erase), route)

    def start(self, work: Awaitable[None], route: Route | None) -> asyncio.Task[None]:
        """In the background. If it fails, `route` is told why."""

        async def run() -> None:
            try:
                await work
            except Exception as error:
                self.report(error, route)

        return self._background.start(run())

    def report(self, error: Exception, route: Route | None) -> None:
        line = self._log.explain(error)
        if route:
            self._output.say(route, line)

    async def show_models(self, request: Request, configured: list[str]) -> None:
        self._output.tell(request.route, await self._listing.lines(request.access, configured))

    async def show_passages(self, request: Request) -> None:
        route = request.route
        found = (await self.library.search(request, request.text))[: route.max_lines]
        lines = [passages.summary(each, route.width - route.opening) for each in found]
        if lines:
            self._output.tell(route, lines)
        elif self.library.is_reading(request):
            self._output.say(route, _("I found nothing on that, but I am still reading the docs."))
        else:
            self._output.say(route, _("I found nothing on that."))

    async def choose_model(
        self, request: Request, name: str, switch: Callable[[str], None]
    ) -> None:
        switch(await self._listing.spelling(request.access, name))

    async def examine(self, request: Request, failures: int) -> None:
        await self._doctor(request, partial(self._output.say, request.route)).examine(failures)

    async def close(self, concluded: Callable[[], None]) -> None:
        self._next_tidy.cancel()
        workers = [
            worker
            for each in self._threads_of(lambda conversation: True)
            if (worker := each.close())
        ]
        # Two turns of the loop let each task start, if it has not, and say how it ended.
        for _turn in range(2):
            await asyncio.sleep(0)
        concluded()
        if workers:
            await asyncio.wait(workers, timeout=_CLOSING_SECONDS)
        self._supervisor.close()
        await asyncio.gather(self.library.close(_CLOSING_SECONDS), self._runtimes.close())

    def _conversation(self, id_: ConversationId) -> Conversation:
        if id_ not in self._conversations:
            self._conversations[id_] = self._assembly.conversation(
                rested=self._rested, afterwards=self._afterwards
            )
        return self._conversations[id_]

    def _thread(self, id_: ThreadId) -> Thread:
        return self._conversation(id_.conversation).thread(id_)

    def _threads_of(self, where: Callable[[ConversationId], bool]) -> list[Thread]:
        chosen = (each for id_, each in self._conversations.items() if where(id_))
        return [thread for each in chosen for thread in each.threads.values()]

    def _afterwards(self, request: Request, chores: Collection[str]) -> None:
        if "clear" in chores:
            self.clear(request.route, request.access.runtime, announce=False)
        else:
            self.compact(request, announce=False)

    def _rested(self, id_: ThreadId) -> None:
        threads = self._conversations[id_.conversation].threads
        thread = threads[id_]
        self._warm.pop(thread, None)
        if thread.connected:
            self._warm[thread] = self._clock.time()
            while len(self._warm) > MOST_SESSIONS:
                self._warm.popitem(last=False)[0].cool()
        else:
            threads.pop(id_).leave()

    def _end_threads(self, idle_seconds: float, conversation: ConversationId | None = None) -> None:
        """Those in channels that are not at hand."""
        for id_ in self._store.threads.idle(idle_seconds, conversation):
            present = self._conversations.get(id_.conversation)
            if not (present and id_ in present.threads):
                self._store.threads.end(id_)

    def _tidy(self) -> None:
        now = self._clock.time()
        self._next_tidy = self._clock.call_at(now + TIDY_SECONDS, self._tidy)
        for thread, used in list(self._warm.items()):
            if now - used > IDLE_SECONDS:
                del self._warm[thread]
                thread.cool()
        self._conversations = {
            id_: each for id_, each in self._conversations.items() if not each.is_idle
        }
        self._end_threads(THREAD_SECONDS)
        self._store.prune()
        self.library.follow()
        self._background.start(self._sweeper.sweep())
        self._background.start(self._runtimes.retire_unused(IDLE_SECONDS))


def _erased(notes: int) -> str:
    if not notes:
        return _("This conversation is erased.")
    return _("This conversation is erased, except for its notes. To see them: copilot notes")
