"""Takes over a channel's history from when all of its askers shared one session.

Its requests and answers become the conversation's exchanges, and the session itself goes on as the
thread of whoever asks first.
"""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace

from ..core.errors import Trouble
from ..core.events import Said
from ..core.exchange import Exchange
from ..core.failures import Cause, Failure
from ..core.request import Request, ThreadId
from ..store.exchanges import Exchanges
from ..store.threads import Record, Threads
from .memory import Memory, assumed_audience

_REQUEST = re.compile(r"^Request from (\S+), .*:\n((?:>.*\n?)+)", re.MULTILINE)
_SUMMARY = re.compile(r"\ASummary of the conversation so far:\n((?:\|.*\n?)+)")
_MARK = re.compile(r"^(?:> ?|\| {0,3})", re.MULTILINE)
_PLAN = "The plan is approved."


class Inheritance:
    def __init__(self, threads: Threads, exchanges: Exchanges) -> None:
        self._threads = threads
        self._exchanges = exchanges
        self._lock = asyncio.Lock()

    async def claim(
        self, request: Request, memory: Memory, read: Callable[[Record], Awaitable[list[Said]]]
    ) -> None:
        """Does nothing unless there is such a history. If it is out of reach, it waits."""
        shared = ThreadId(request.conversation)
        if (
            memory.record.session
            or request.job
            or shared == request.thread
            or self._threads.get(shared) == Record()
        ):
            return
        async with self._lock:
            if (old := self._threads.get(shared)) == Record():
                return
            try:
                transcript = await read(old) if old.session else []
            except (Trouble, TimeoutError) as error:
                damaged = (Cause.SESSION_MISSING, Cause.SESSION_DAMAGED)
                if not (isinstance(error, Failure) and error.cause in damaged):
                    return
                transcript = []
            old = replace(old, audience=assumed_audience(old, request))

            def add_exchanges() -> None:
                for exchange in _exchanges(old, transcript):
                    self._exchanges.add(request.conversation, exchange)

            # A summary that the session has not had is now among the exchanges.
            if self._threads.hand_over(request.thread, replace(old, summary=""), add_exchanges):
                memory.reload()


def _exchanges(record: Record, transcript: Sequence[Said]) -> Iterator[Exchange]:
    blank = Exchange(
        time.time(),
        "",
        "",
        "",
        "",
        "",
        record.session,
        record.guests,
        audience=record.audience or frozenset(),
    )
    if record.summary:
        yield replace(blank, answer=record.summary, session="")
    starts = [index for index, said in enumerate(transcript) if not said.by_model]
    for start, end in zip(starts, [*starts[1:], len(transcript)], strict=True):
        prompt, *replies = transcript[start:end]
        then = replace(blank, at=prompt.at)
        if summary := _SUMMARY.match(prompt.text):
            yield replace(then, answer=_MARK.sub("", summary[1]).strip())
        if asked := _REQUEST.search(prompt.text):
            text, answer = _MARK.sub("", asked[2]).strip(), "\n".join(each.text for each in replies)
            words = "" if _PLAN in text else text
            yield replace(then, nick=asked[1], request=text, words=words, answer=answer)
