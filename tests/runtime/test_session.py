"""The private parts of the SDK that the plugin relies on, against the real runtime."""

import asyncio
import gc
import logging
import uuid
import weakref

from copilot.session_events import SessionEvent
from limnoria_copilot.core.background import Jobs
from limnoria_copilot.core.blueprint import Blueprint
from limnoria_copilot.core.log import Log
from limnoria_copilot.core.settings import Access, RuntimeAddress
from limnoria_copilot.providers import presets
from limnoria_copilot.runtime.pool import Runtimes
from limnoria_copilot.runtime.session import Session


def test_raw_calls_work_and_a_closed_session_is_freed(tmp_path, runtime_path, model, monkeypatch):
    monkeypatch.setenv("COPILOT_OFFLINE", "true")
    address = RuntimeAddress(str(runtime_path))
    provider = presets.resolve(presets.ProviderSettings("custom", model.base_url), {})

    async def scenario():
        log = Log(logging.getLogger("test"))
        runtimes = Runtimes(tmp_path, log, Jobs(log))
        try:
            runtime = await runtimes.get(address)
            assert (await runtime.version()).startswith("1.")
            session = await Session.open(runtime, Blueprint(Access(address, provider, "m"), "Hi."))
            await session.close()
            sdk_session = weakref.ref(session._sdk)
            del session
            await runtime.version()
            gc.collect()
            assert sdk_session() is None
        finally:
            await runtimes.close()

    asyncio.run(scenario())


def test_events_are_dated_without_the_slow_parser(monkeypatch):
    monkeypatch.setattr("dateutil.parser.parse", None)
    event = {"type": "session.idle", "data": {}, "id": str(uuid.uuid4()), "parentId": None}
    parsed = SessionEvent.from_dict(event | {"timestamp": "2027-01-02T03:04:05.678Z"})
    assert parsed.timestamp.isoformat() == "2027-01-02T03:04:05.678000+00:00"
