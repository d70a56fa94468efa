"""The private parts of the SDK that the plugin relies on, against the real runtime."""

import asyncio
import gc
import logging
import os
import weakref

import pytest
from harness.processes import command_line, descendants
from limnoria_copilot.core.background import Background
from limnoria_copilot.core.blueprint import Blueprint
from limnoria_copilot.core.failures import Cause, Failure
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
        runtimes = Runtimes(tmp_path, log, Background(log))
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


def test_a_runtime_that_was_stopped_does_not_come_back_for_a_late_session(
    tmp_path, runtime_path, model, monkeypatch
):
    monkeypatch.setenv("COPILOT_OFFLINE", "true")
    address = RuntimeAddress(str(runtime_path))
    provider = presets.resolve(presets.ProviderSettings("custom", model.base_url), {})
    blueprint = Blueprint(Access(address, provider, "m"), "Hi.")

    async def errand(runtime):
        async with runtime.errand():
            pass

    async def scenario():
        log = Log(logging.getLogger("test"))
        runtimes = Runtimes(tmp_path, log, Background(log))
        runtime = await runtimes.get(address)
        await runtimes.close()
        try:
            for late in (
                lambda: Session.open(runtime, blueprint),
                lambda: Session.open(runtime, blueprint, "resumed"),
                lambda: errand(runtime),
            ):
                with pytest.raises(Failure) as failure:
                    await late()
                assert failure.value.cause is Cause.RUNTIME_GONE
                assert not [
                    pid for pid in descendants(os.getpid()) if "--stdio" in command_line(pid)
                ]
        finally:
            await runtime.stop()

    asyncio.run(scenario())
