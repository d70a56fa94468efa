import asyncio
import logging
import threading
from dataclasses import replace

import pytest
from harness import wait_for
from harness.clock import ManualClock
from limnoria_copilot.core.log import Log
from limnoria_copilot.knowledge.docs.library import Docs
from limnoria_copilot.knowledge.docs.limits import Limits

DAY = 86400


class MemoryIndex:
    def __init__(self):
        self.documents = {}
        self.written = []

    def replace(self, collection, name, version, passages):
        self.documents[collection, name] = (version, list(passages))
        if passages:
            self.written.append(name)

    def versions(self, collection):
        documents = self.documents.copy().items()
        return {name: kept[0] for (where, name), kept in documents if where == collection}

    def remove(self, collection, name):
        self.documents.pop((collection, name), None)


class Library:
    """A Docs on an event loop of its own, with a clock that the test moves."""

    def __init__(self):
        self.index = MemoryIndex()
        self.clock = ManualClock()
        self.docs = None
        self.loop = asyncio.new_event_loop()
        self.thread = threading.Thread(target=self.loop.run_forever)
        self.thread.start()

    def call(self, function, *arguments):
        async def call():
            result = function(*arguments)
            return await result if asyncio.iscoroutine(result) else result

        return asyncio.run_coroutine_threadsafe(call(), self.loop).result()

    def restart(self, private=(), **limits):
        if self.docs:
            self.call(self.docs.close)
        self.docs = Docs(
            self.index,
            self.clock,
            Log(logging.getLogger("docs")),
            private,
            limits=replace(Limits(pause_seconds=0), **limits),
            now=lambda: 1e9 + self.clock.time(),
        )

    def want(self, *sources):
        self.call(self.docs.want, list(map(str, sources)))

    def progress(self, source):
        return self.call(self.docs.progress, str(source))

    def settle(self, timeout=30):
        wait_for(lambda: self.call(lambda: len(asyncio.all_tasks()) == 1), timeout=timeout)

    def read(self, source):
        self.want(source)
        self.settle()
        return self.progress(source)

    def later(self, source, seconds=DAY):
        self.index.written.clear()
        self.call(self.clock.advance, seconds)
        self.settle()
        return self.progress(source)

    def passages(self, source):
        collection = Docs.collection(str(source))
        documents = sorted(self.index.documents.copy().items())
        return [each for (where, _), kept in documents if where == collection for each in kept[1]]

    def texts(self, source):
        return sorted(passage.text for passage in self.passages(source))

    def close(self):
        self.call(self.docs.close)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()


@pytest.fixture
def library():
    library = Library()
    library.restart()
    yield library
    library.close()


@pytest.fixture
def write(tmp_path):
    """Writes files under `tmp_path`/docs, and returns that directory."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / "docs" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "docs"

    return write
