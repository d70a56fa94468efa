"""What becomes of a request when the runtime or the bot dies in the middle of its answer."""

import asyncio
import os
import signal

import pytest
from harness import Call, Gate, Hang, Say
from harness.processes import command_line, descendants
from limnoria_copilot.core.background import Background
from limnoria_copilot.core.errors import Trouble
from limnoria_copilot.runtime.pool import Runtimes

CUT = "The Copilot runtime stopped, which cut this task off."


@pytest.mark.parametrize(
    ("begun", "answers"), [("It is the usual port, which is 7100.\n\nAnd then", 0), ("", 1)]
)
async def test_it_is_put_again_only_if_its_answer_had_not_begun(rig, model, begun, answers):
    gate, rig.access = Gate(), rig.access_to(model, opens_in_reasoning=False)
    model.script(
        [Say([gate]), Call("irc_channels")], Hang(begun.splitlines(keepends=True)), "Once more."
    )
    rig.submit("look around")
    await rig.until(gate.reached.is_set)
    rig.submit("and which port?")
    gate.open()
    await rig.until(lambda: len(model.requests) == 2 and (rig.irc.lines or not begun))
    assert "which port" in model.requests[1].last_user
    (runtime,) = (
        pid
        for pid in descendants(os.getpid())
        if "--stdio" in command_line(pid) and str(rig.directory) in os.readlink(f"/proc/{pid}/cwd")
    )
    os.kill(runtime, signal.SIGKILL)
    await rig.hear(CUT)
    await rig.idle()
    assert rig.irc.lines.count("Once more.") == answers
    assert rig.store.database.read("SELECT state FROM tasks") == [("held",)]


async def test_an_answer_is_on_record_as_soon_as_it_is_whole(rig):
    states = []

    def look():
        states.extend(rig.store.database.read("SELECT state FROM tasks"))

    rig.irc.extend = lambda *_, complete: complete and asyncio.get_running_loop().call_soon(look)
    await rig.ask("hello")
    assert states == [("answered",)]


async def test_a_runtime_that_starts_as_the_plugin_goes_is_stopped(tmp_path, rig):
    runtimes = Runtimes(tmp_path, rig.log, Background(rig.log))
    before = set(descendants(os.getpid()))
    starting = asyncio.ensure_future(runtimes.get(rig.access.runtime))
    await asyncio.sleep(0)
    await runtimes.close()
    with pytest.raises(Trouble):
        await starting
    await rig.until(lambda: set(descendants(os.getpid())) <= before)
