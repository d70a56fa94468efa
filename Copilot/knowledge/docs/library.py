"""Keeps the index in step with the sources that the settings name."""

import asyncio
import json
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

from ...core import late
from ...core.background import Background, in_thread
from ...core.clock import Clock, Timer
from ...core.errors import Trouble
from ...core.i18n import _
from ...core.log import Log
from .directory import Directory
from .limits import Limits
from .parser import Parser, Stopped
from .progress import Progress, State
from .shelf import Index, Shelf
from .sources import check, is_url

# In this collection each source is a document without passages, whose version is its Progress.
_SOURCES = "docs"
_CLOSE_SECONDS = 0.8


@dataclass
class _Source:
    name: str
    wanted: bool = True
    progress: Progress = field(default_factory=Progress)
    timer: Timer | None = None
    # These belong to the thread that is at work on it, if one is.
    shelf: Shelf | None = None
    task: asyncio.Task[None] | None = None
    abort: Callable[[], None] | None = None

    def interrupt(self) -> None:
        if self.timer:
            self.timer.cancel()
        if self.shelf:
            self.shelf.stop.set()
        if abort := self.abort:
            abort()


class Docs:
    """For the agent's event loop. `private` is the real paths of the bot's own files."""

    def __init__(
        self,
        index: Index,
        clock: Clock,
        log: Log,
        private: tuple[Path, ...],
        *,
        limits: Limits | None = None,
        now: Callable[[], float] = time.time,
    ) -> None:
        self._index = index
        self._clock = clock
        self._log = log
        self._private = private
        self._limits = limits or Limits()
        self._now = now
        self._parser = Parser(self._limits)
        self._background = Background(log)
        self._sources: dict[str, _Source] = {}
        self._sweep: asyncio.Task[None] | None = None
        self._closed = False

    @staticmethod
    def collection(source: str) -> str:
        return f"{_SOURCES}:{check(source)}"

    def want(self, sources: Iterable[str]) -> None:
        """Any other source leaves the index, even one from before a restart."""
        names = set(map(check, sources))
        if self._closed:
            return
        for source in self._sources.values():
            if source.wanted != (source.name in names):
                source.wanted, source.progress = not source.wanted, Progress()
                source.interrupt()
                self._start(source)
        for name in names - self._sources.keys():
            self._start(self._sources.setdefault(name, _Source(name)))
        self._sweep = self._sweep or self._background.start(self._drop_forgotten())

    def progress(self, source: str) -> Progress:
        known = self._sources.get(check(source))
        if known and known.shelf and known.progress.state is State.INDEXING:
            return known.shelf.progress()
        return known.progress if known else Progress()

    async def close(self) -> None:
        self._closed = True
        self._parser.close()
        for source in self._sources.values():
            source.interrupt()
        tasks = {self._sweep, *(source.task for source in self._sources.values())}
        # A thread may hang on a dead mount or a name server. It writes nothing once it returns.
        if running := {task for task in tasks if task}:
            for task in (await asyncio.wait(running, timeout=_CLOSE_SECONDS))[1]:
                task.cancel()

    async def _drop_forgotten(self) -> None:
        try:
            names = await in_thread(self._index.versions, _SOURCES)
        except Trouble as trouble:
            self._log.explain(trouble)
            self._sweep = None
            return
        for name in names:
            if name not in self._sources:
                self._start(self._sources.setdefault(name, _Source(name, wanted=False)))

    def _start(self, source: _Source) -> None:
        if not source.shelf and not self._closed:
            source.shelf = Shelf(self._index, self.collection(source.name))
            source.task = self._background.start(self._work(source, source.shelf))

    async def _work(self, source: _Source, shelf: Shelf) -> None:
        progress = source.progress
        try:
            progress = await in_thread(self._in_thread, source, shelf, source.wanted)
        except Stopped:
            pass
        except Exception as error:
            # Once, not every few minutes.
            is_news = str(error) != progress.trouble
            trouble = self._log.explain(error) if is_news else progress.trouble
            if is_news:
                self._log.warning(f"The docs at {source.name} are not up to date. {trouble}")
            progress = replace(
                shelf.progress(), state=State.FAILED, trouble=trouble, checked=progress.checked
            )
        source.shelf = source.task = source.abort = None
        if shelf.stop.is_set():
            self._start(source)
        elif source.wanted or progress.state is State.FAILED:
            source.progress = progress
            due = self._clock.time() + self._wait(source.name, progress)
            source.timer = self._clock.call_at(due, partial(self._start, source))
        else:
            del self._sources[source.name]

    def _wait(self, name: str, progress: Progress) -> float:
        if not is_url(name):
            return self._limits.directory_interval
        if progress.state is not State.READY:
            return self._limits.retry_interval
        # The system's clock may have been set back.
        return max(self._limits.site_interval - abs(self._now() - progress.checked), 0)

    def _in_thread(self, source: _Source, shelf: Shelf, wanted: bool) -> Progress:
        name = source.name
        saved = self._index.versions(_SOURCES).get(name)
        last = _restore(saved) if saved else Progress()
        is_new = source.progress.state is State.INDEXING
        if wanted and is_new and is_url(name) and last.checked and self._wait(name, last):
            return last
        shelf.load()
        shelf.go_on()
        # First, so that a restart neither takes half of a source for all of it nor forgets it.
        if not saved or last.checked:
            self._save(name, Progress())
        if not wanted:
            shelf.remove(shelf.records)
            self._index.remove(_SOURCES, name)
            return Progress()
        with self._parser:
            self._refresh(source, shelf)
        shelf.go_on()
        progress = replace(shelf.progress(), state=State.READY, checked=self._now())
        if not (progress.documents or progress.unreadable or progress.limit):
            raise Trouble(_("It has no Markdown, reStructuredText, text, HTML or PDF to read."))
        if is_url(name):
            self._save(name, progress)
        return progress

    def _refresh(self, source: _Source, shelf: Shelf) -> None:
        if not is_url(source.name):
            Directory(source.name, shelf, self._parser, self._limits, self._private).refresh()
            return
        # Late, and off the event loop, because it imports requests.
        with late.importing():
            from .site import Site

        site = Site(source.name, shelf, self._parser, self._limits)
        source.abort = site.abort
        site.refresh()

    def _save(self, name: str, progress: Progress) -> None:
        self._index.replace(_SOURCES, name, json.dumps(asdict(progress)), [])


def _restore(saved: str) -> Progress:
    fields = json.loads(saved)
    fields["state"] = State(fields["state"])
    fields["unreadable"] = tuple(map(tuple, fields["unreadable"]))
    return Progress(**fields)
