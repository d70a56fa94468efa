"""What the main thread can have the agent do."""

import asyncio
from collections.abc import Callable, Collection, Coroutine
from functools import partial
from pathlib import Path
from typing import Any

from ..core.audience import Audience
from ..core.background import Background
from ..core.clock import Clock
from ..core.errors import Trouble
from ..core.i18n import _
from ..core.log import Log
from ..core.plugins import Plugins
from ..core.protocols import Commands, Output, View
from ..core.request import ConversationId, Request, Route, ThreadId
from ..core.settings import RuntimeAddress, Webhook
from ..core.status import Board, Decision
from ..knowledge.library import Library
from ..runtime.pool import Runtimes
from ..store.state import Store
from ..supervision.supervisor import Supervisor
from ..text import passages
from ..tools.plugins import PluginTools
from ..tools.toolbox import TOOLS
from ..workspace.copies import Copies
from .assembly import Assembly
from .conversations import IDLE_SECONDS, Conversations
from .doctor import Doctor
from .handover import Handover
from .job_reports import JobReports
from .jobs import Jobs
from .listing import Listing
from .login import Login
from .models import Models
from .subscription import Subscription
from .sweeper import Sweeper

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
        plugins: Plugins,
        probe_webhook: Callable[[Webhook], None],
        clock: Clock,
        log: Log,
    ) -> None:
        self._log = log
        self._background = background = Background(log)
        self._errands: dict[asyncio.Task[None], Route] = {}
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
        reports = JobReports(store, output)
        self.jobs = Jobs(
            store=store,
            board=board,
            copies=Copies(directory, lambda: {job.copy for job in store.jobs.all()}, background),
            reports=reports,
            runtimes=runtimes,
            thread_of=lambda id_: self._conversations.open(id_.conversation).thread(id_),
            background=background,
            log=log,
        )
        self.plugins = PluginTools(plugins, TOOLS, log)
        self._assembly = Assembly(
            directory=directory,
            store=store,
            board=board,
            output=output,
            view=view,
            commands=commands,
            plugins=self.plugins,
            library=self.library,
            runtimes=runtimes,
            models=models,
            subscription=subscription,
            sweeper=self._sweeper,
            supervisor=self._supervisor,
            delegate=self.jobs.start,
            clock=clock,
            background=background,
            log=log,
        )
        self.handover = Handover(
            store=store, jobs=self.jobs, reports=reports, locks=self._assembly.locks, output=output
        )
        self.volunteer = self._assembly.volunteer
        self.changes = self._assembly.changes
        self._doctor = partial(
            Doctor,
            rehearse=self._assembly.rehearse,
            runtimes=runtimes,
            models=models,
            listing=self._listing,
            library=self.library,
            jobs=self.jobs,
            plugins=self.plugins,
            probe_webhook=probe_webhook,
            log=log,
        )
        new = partial(self._assembly.conversation, afterwards=self._afterwards)
        self._conversations = Conversations(new, store.threads, clock)
        self._tidy()

    def submit(self, request: Request) -> None:
        self._conversations.open(request.conversation).submit(request)
        self.jobs.anticipate(request)

    async def delegate(self, request: Request) -> None:
        await self.jobs.start(request)

    def amend(self, request: Request, addition: Request) -> None:
        self._conversations.open(request.conversation).amend(request, addition)

    def resume(self, request: Request) -> None:
        """A person has said to go on with a held task or a plan."""
        self._conversations.open(request.conversation).thread(request.thread).resume(request)

    def stop(self, conversation: ConversationId, which: Callable[[Request], bool]) -> None:
        self._stop(conversation.__eq__, which)

    def withdraw_opted_out(self) -> None:
        def opted_out(request: Request) -> bool:
            return self._store.optouts.covers(request.keys)

        self._stop(lambda conversation: True, opted_out)
        self._conversations.end_holding(self.library.recall.any_opted_out)
        self.library.follow()

    def dismiss(self, where: Callable[[ConversationId], bool]) -> None:
        self._stop(where, lambda request: True)

    def decide(self, conversation: ConversationId, id_: str, decision: Decision) -> None:
        threads = self._conversations.threads(conversation.__eq__)
        if not any(each.decide(id_, decision) for each in threads):
            raise Trouble(_("That is no longer waiting for a decision."))

    def note(self, thread: ThreadId, text: str, audience: Audience) -> None:
        """For a thread that is still at hand. A later one has no use for it."""
        if at_hand := self._conversations.find(thread):
            at_hand.note(text, audience)

    def compact(self, request: Request, *, announce: bool = True) -> None:
        id_, route = request.conversation, request.route
        conversation = self._conversations.open(id_)

        def report(done: bool) -> None:
            line = _("The history is now a summary.") if done else _("There is nothing to compact.")
            self._output.say(route, line if announce else "")

        async def compact_channel() -> None:
            if done := await self._assembly.sum_up(request):
                self._conversations.end_threads(id_)
            report(done)

        if not id_.channel:
            conversation.thread(request.thread).compact(request, report)
        elif conversation.is_compacting:
            self._output.say(route, _("I am already making a summary.") if announce else "")
        else:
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
                self._output.say(route, _erased(self._store, conversation))

        self.jobs.stop(conversation.__eq__, lambda request: True)
        self.start(self._conversations.open(conversation).erase(erase), route)

    def start(self, work: Coroutine[Any, Any, None], route: Route | None) -> asyncio.Task[None]:
        """In the background. If it fails, `route` is told why."""

        async def run() -> None:
            try:
                await work
            except Exception as error:
                self.report(error, route)

        task = self._background.start(run())
        if route:
            self._errands[task] = route
            task.add_done_callback(self._errands.pop)
        # If it is cancelled before it has started, nothing else would close `work`.
        task.add_done_callback(lambda _task: work.close())
        return task

    def report(self, error: Exception, route: Route | None) -> None:
        line = self._log.explain(error)
        if route:
            self._output.say(route, line)

    async def show_models(self, request: Request, configured: list[str]) -> None:
        self._output.tell(request.route, await self._listing.lines(request.access, configured))

    async def show_passages(self, request: Request) -> None:
        route = request.route
        found = (await self.library.search(request, request.text))[: route.max_lines]
        lines = [passages.summary(each, route, request.nicks) for each in found]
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
        self.jobs.close()
        workers = [worker for each in self._conversations.threads() if (worker := each.close())]
        # Two turns of the loop let each task start, if it has not, and say how it ended.
        for _turn in range(2):
            await asyncio.sleep(0)
        for errand, route in self._errands.items():
            if not errand.done():
                errand.cancel()
                line = _("I was reloaded before that command was done. Please give it again.")
                self._output.say(route, line)
        concluded()
        if workers:
            await asyncio.wait(workers, timeout=_CLOSING_SECONDS)
        self._supervisor.close()
        await asyncio.gather(self.library.close(_CLOSING_SECONDS), self._runtimes.close())

    def _stop(
        self, where: Callable[[ConversationId], bool], which: Callable[[Request], bool]
    ) -> None:
        self.jobs.stop(where, which)
        for thread in self._conversations.threads(where):
            thread.stop(running=which, queued=which)

    def _afterwards(self, request: Request, chores: Collection[str]) -> None:
        if "clear" in chores:
            self.clear(request.route, request.access.runtime, announce=False)
        else:
            self.compact(request, announce=False)

    def _tidy(self) -> None:
        self._next_tidy = self._clock.call_at(self._clock.time() + TIDY_SECONDS, self._tidy)
        self._conversations.tidy()
        self._store.prune()
        self.library.follow()
        self._background.start(self._sweeper.sweep())
        self._background.start(self.jobs.copies.sweep())
        self._background.start(self._runtimes.retire_unused(IDLE_SECONDS))


def _erased(store: Store, conversation: ConversationId) -> str:
    stores = {"notes": store.notes.of, "reminders": store.reminders.of, "jobs": store.jobs.of}
    if not (kept := [name for name, of in stores.items() if of(conversation)]):
        return _("This conversation is erased.")
    return _("This conversation is erased, except for its %s. To see them: %s") % (
        _(" and ").join(map(_, kept)),
        ", ".join(f"copilot {name}" for name in kept),
    )
