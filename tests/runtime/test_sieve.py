"""What the runtime sends, on its way past the SDK or to it."""

import asyncio
import io
import logging
import types

import pytest
from harness import Call, Gate, Say
from limnoria_copilot.core import events
from limnoria_copilot.core.background import Background
from limnoria_copilot.core.blueprint import Blueprint, ToolSpec
from limnoria_copilot.core.log import Log
from limnoria_copilot.core.settings import Access, RuntimeAddress
from limnoria_copilot.providers import presets
from limnoria_copilot.runtime.oneshot import Observer, scratch_session
from limnoria_copilot.runtime.pool import Runtimes
from limnoria_copilot.runtime.sieve import PROMPT_CHARACTERS, Sieve

START = "x" * PROMPT_CHARACTERS
REPLY = {"id": 1, "result": {}}


def event(kind, session="s", agent=None, **data):
    inner = {"type": kind, "data": data, "agentId": agent}
    return {"method": "session.event", "params": {"sessionId": session, "event": inner}}


def delta(text, message="m", **options):
    return event("assistant.message_delta", messageId=message, deltaContent=text, **options)


def said(text, message="m", session="s"):
    return session, events.Delta(message, text)


IDLE = event("session.idle")


@pytest.mark.parametrize(
    ("sent", "heard"),
    [
        ([delta("a"), delta("b")], [said("a"), said("b")]),
        ([delta(START), delta("a"), delta("b"), IDLE], [said(START), said("ab"), IDLE]),
        ([delta(START), delta("a"), REPLY], [said(START), said("a"), REPLY]),
        (
            [delta(START), delta("a"), delta("b", "next"), IDLE],
            [said(START), said("a"), said("b", "next"), IDLE],
        ),
        ([delta(START), IDLE, delta("a"), delta("b")], [said(START), IDLE, said("a"), said("b")]),
        (
            [delta(START), delta("a"), delta("b", session="t"), delta("c", session="t")],
            [said(START), said("a"), said("b", session="t"), said("c", session="t")],
        ),
        ([delta("secret", agent="sub"), IDLE], [("s", events.Thinking()), IDLE]),
        ([*[event("assistant.reasoning_delta")] * 3, IDLE], [("s", events.Thinking()), IDLE]),
        ([event("assistant.tool_call_delta"), IDLE], [("s", events.Calling()), IDLE]),
        ([event("assistant.tool_call_delta", agent="sub"), IDLE], [("s", events.Thinking()), IDLE]),
        ([event("hook.start"), {"method": "session.lifecycle"}, event("new")], [event("new")]),
    ],
)
def test_what_is_heard_at_once_and_in_which_order(sent, heard):
    async def scenario():
        got, loop = [], asyncio.get_running_loop()
        connection = types.SimpleNamespace(
            process=types.SimpleNamespace(stdout=io.BytesIO()),
            _handle_message=lambda message: loop.call_soon(got.append, message),
        )
        sieve = Sieve(lambda *pair: got.append(pair))
        sieve.attach(connection)
        for message in sent:
            connection._handle_message(message)
        await asyncio.sleep(0)
        assert (got, sieve.count) == (heard, len(sent))

    asyncio.run(scenario())


def test_the_real_runtimes_deltas_come_whole_and_the_sdk_types_only_what_is_used(
    tmp_path, runtime_path, model, monkeypatch
):
    monkeypatch.setenv("COPILOT_OFFLINE", "true")
    provider = presets.resolve(presets.ProviderSettings("custom", model.base_url), {})
    access = Access(RuntimeAddress(str(runtime_path)), provider, "m")
    blueprint = Blueprint(access, "Hi.", tools=(ToolSpec("look", "Looks.", {"type": "object"}),))
    words, gate = [f"wörd{number} " for number in range(1000)], Gate()
    model.script(Call("look"), Say([*words, gate]))
    heard, typed = [], set()

    def text():
        return "".join(each.text for each in heard if isinstance(each, events.Delta))

    async def until(condition):
        while not condition():
            await asyncio.sleep(0.005)

    async def scenario():
        log = Log(logging.getLogger("test"))
        runtimes = Runtimes(tmp_path, log, Background(log))
        try:
            async with asyncio.timeout(20), scratch_session(runtimes, blueprint) as session:
                assert isinstance(session.runtime.client._process.stdout, io.BufferedReader)
                session.handler = Observer(heard.append)
                session._sdk.on(lambda each: typed.add(each.raw_type or each.type.value))
                await session.send("Go.")
                # While the model stalls, nothing stays gathered.
                await until(lambda: text() == "".join(words))
                gate.open()
                await until(lambda: events.Idle() in heard)
        finally:
            await runtimes.close()

    asyncio.run(scenario())
    assert events.Calling() in heard
    assert {"assistant.message", "assistant.usage", "session.idle"} <= typed
    assert not [kind for kind in typed if "delta" in kind or kind.startswith(("model.", "hook."))]
