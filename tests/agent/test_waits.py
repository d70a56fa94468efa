"""What happens as time passes, and when a task is cut off at an awkward moment."""

import asyncio
import gc
import os
import signal
import socket

import psutil
from copilot import CopilotSession
from harness import Call, Gate, Hang, Say
from limnoria_copilot.agent import agent, conversations, workbench
from limnoria_copilot.agent.lifecycle import Lifecycle
from limnoria_copilot.agent.progress import Progress
from limnoria_copilot.agent.task import Task
from limnoria_copilot.core.status import Decision
from limnoria_copilot.runtime import connection, pool

OPEN = Call("read_url", url="http://127.0.0.1:1/")


def kill_runtime():
    (runtime,) = [each for each in psutil.Process().children() if "--stdio" in each.cmdline()]
    os.kill(runtime.pid, signal.SIGKILL)


async def test_a_task_is_freed_without_the_garbage_collector(rig, model):
    def parts():
        return sum(type(each) in (Task, Lifecycle, Progress) for each in gc.get_objects())

    await rig.ask("warm up")
    gc.collect()
    before = parts()
    gc.disable()
    try:
        for number in range(3):
            model.script(Call("irc_channels"), "Done.")
            await rig.ask(f"question {number}")
        await rig.until(lambda: parts() <= before)
    finally:
        gc.enable()


async def test_a_long_task_shows_life_and_chat_does_not(rig, model):
    chat, work = Gate(), Gate()
    model.script(Say([chat, "Slow chat."]), Call("irc_channels"), Say([work, "Done."]))
    for gate in (chat, work):
        rig.submit("go")
        await rig.until(gate.reached.is_set)
        await rig.until(
            lambda gate=gate: gate is chat or rig.board.busy()[0].activity == "thinking"
        )
        rig.clock.advance(35)
        gate.open()
        await rig.idle()
    assert rig.irc.lines == ["Slow chat.", "* is thinking (step 1)", "Done."]
    assert rig.irc.alerts == [("agent_complete", "A long task is done.")]


async def test_an_action_that_nobody_decides_on_is_denied(rig, model):
    model.script(OPEN, "Done.")
    rig.submit("go")
    await rig.hear("needs @copilot approve")
    rig.clock.advance(300)
    await rig.hear("in time, so it is denied")
    await rig.hear("Done")
    assert "No approver answered" in model.requests[-1].tool_results[0]
    assert not rig.board.pending(rig.request("").conversation)


async def test_a_stop_just_after_an_approval_with_no_slot_free_is_audited(rig, model):
    model.script(OPEN, Hang())
    first = rig.submit("go", limits={"concurrent": 1})
    await rig.hear("needs @copilot approve")
    rig.submit("hog the slot", "bob", "#other", limits={"concurrent": 1})
    await rig.until(lambda: len(model.requests) == 2)
    (pending,) = rig.board.pending(first.conversation)
    rig.agent.decide(first.conversation, pending.id, Decision(True, "dev"))
    await rig.until(lambda: not rig.board.pending(first.conversation))
    await asyncio.sleep(0)
    rig.stop(first)
    (entry,) = await rig.until(lambda: rig.store.audit.latest(5))
    assert (entry.decider, entry.allowed) == ("dev", True)


async def test_an_idle_session_is_disconnected_and_resumed(rig, model):
    await rig.ask("remember pineapple")
    assert rig.open_sessions()
    rig.clock.advance(conversations.IDLE_SECONDS + agent.TIDY_SECONDS)
    await rig.until(lambda: not rig.open_sessions())
    await rig.ask("what fruit?")
    assert "pineapple" in model.requests[-1].text


async def test_stopping_while_a_session_opens_leaks_none(rig):
    await rig.ask("warm up")
    for turns in range(8):
        request = rig.submit("hello", channel=f"#chan{turns}")
        for _turn in range(turns * 3):
            await asyncio.sleep(0)
        rig.stop(request)
        await rig.idle()
    assert rig.open_sessions()
    rig.clock.advance(conversations.IDLE_SECONDS + agent.TIDY_SECONDS)
    await rig.until(lambda: not rig.open_sessions())


async def test_an_exception_in_a_tasks_clean_up_still_ends_it(rig, monkeypatch):
    async def broken(self):
        raise OSError("no such process")

    monkeypatch.setattr(workbench.Workbench, "close", broken)
    assert await rig.ask("one") == await rig.ask("two") == ["OK."]
    assert not rig.store.database.read("SELECT * FROM tasks")


async def test_steering_that_the_model_never_saw_is_answered_next(rig, model):
    gate = Gate()
    model.script([Say([gate]), Call("irc_channels")], Hang(), "Blue then.")
    rig.submit("paint it")
    await rig.until(gate.reached.is_set)
    rig.submit("make it blue")
    gate.open()
    await rig.until(lambda: len(model.requests) == 2)
    kill_runtime()
    await rig.hear("runtime stopped")
    await rig.hear("Blue then")
    assert model.requests[-1].last_user.endswith("> make it blue")


async def test_steering_outlasts_a_runtime_that_dies_as_it_is_sent(rig, model, monkeypatch):
    gate, send = Gate(), CopilotSession.send

    async def die_first(session, text, **options):
        if options.get("mode") == "immediate":
            kill_runtime()
        return await send(session, text, **options)

    monkeypatch.setattr(CopilotSession, "send", die_first)
    model.script([Say([gate]), Call("irc_channels")], "Blue then.")
    rig.submit("paint it")
    await rig.until(gate.reached.is_set)
    rig.submit("make it blue")
    gate.open()
    await rig.hear("Blue then")
    assert model.requests[-1].last_user.endswith("> make it blue")


async def test_a_stop_after_clear_context_leaves_the_history(rig, model):
    await rig.ask("remember pineapple")
    request = rig.request("wipe it")
    object.__setattr__(request.asker, "op", True)
    model.script(Call("clear_context"), Hang())
    rig.agent.submit(request)
    await rig.until(lambda: len(model.requests) == 3)
    assert "will be erased" in model.requests[-1].tool_results[0]
    rig.stop(request)
    await rig.ask("what fruit?")
    assert "pineapple" in model.requests[-1].text


async def test_a_slow_list_gives_way_to_the_last_known_one(rig, model):
    request = rig.request("")
    await rig.agent.show_models(request, [])
    model.stop()
    with socket.create_server(("127.0.0.1", model.port)):
        showing = asyncio.create_task(rig.agent.show_models(request, ["other"]))
        await asyncio.sleep(0)
        rig.clock.advance(3)
        await showing
    assert rig.irc.lines == [
        "Models: scripted",
        "The list of models took over 3 seconds.",
        "Last known: scripted",
        "Configured: other",
    ]


async def test_repeated_crashes_open_a_breaker_that_closes_by_itself(rig, monkeypatch, caplog):
    monkeypatch.setattr(pool, "BACKOFF_SECONDS", (0,))
    monkeypatch.setattr(pool, "BREAKER_SECONDS", 2)
    for crashes in (1, 2):
        assert await rig.ask("still there?") == ["OK."]
        kill_runtime()
        await rig.until(lambda n=crashes: caplog.text.count("Lost the Copilot runtime") == n)
    assert "keeps failing" in (await rig.ask("hello?"))[0]
    await rig.until(lambda: any("--stdio" in p.cmdline() for p in psutil.Process().children()))
    assert await rig.ask("hello again") == ["OK."]
    assert "keeps failing" in rig.irc.alerts[0][1]


async def test_a_runtime_that_sends_events_is_not_taken_for_frozen(rig, model, monkeypatch):
    await rig.ask("warm up")
    model.script(Say(["word "] * 150 + ["The end."], rate=50))
    rig.submit("go on and on")
    await rig.until(lambda: len(model.requests) == 2)
    monkeypatch.setattr(connection, "FROZEN_SECONDS", 1)
    monkeypatch.setattr(connection.Client, "ping", lambda self: asyncio.Event().wait())
    await rig.hear("The end")
